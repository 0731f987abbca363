import logging

import pytest
from django.apps import apps
from django.core import serializers

from annotator.models import Job, Passage
from annotator.models.language_model import PaidAnswer
from annotator.models.suggesters import Edition
from annotator.services import language_model
from annotator.services.jobs import cancel_all
from annotator.services.outside import SlowFinder, status_of
from models_ml.records import Record
from models_ml.suggesters import chat
from tests.annotator.outside import add, offered, request
from tests.language_server import KEY, MODEL, LanguageServer, completion, entities, error
from tests.samples import marked

TEXTS = ["We left Lima.", "Acme is in Lima.", "It rained."]
FOUND = [[("Lima", "LOC")], [("Acme", "ORG"), ("Lima", "LOC")], []]


@pytest.fixture
def server(settings, monkeypatch):
    monkeypatch.setattr(chat, "FIRST_WAIT", 0)
    with LanguageServer({"Lima": "LOC", "Acme": "ORG"}) as running:
        settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY = running.url, MODEL, KEY
        yield running


@pytest.fixture
def ada(ada):
    ada.add(*map(Record, TEXTS))
    return ada


def edition():
    return Edition.objects.get(suggester__isnull=False)


def import_more(ada, text="Acme grew."):
    ada.add(Record(text, text))
    ada.next()
    return ada.run_waiting()


def test_it_is_off_until_an_administrator_sets_an_address(ada):
    reply = request(ada, "llm")
    assert (reply.status_code, "BYNAME_LLM_URL" in reply.text) == (400, True)


def test_its_answers_are_suggested_and_what_it_got_wrong_is_counted(ada, server):
    wrong = completion(entities(("lima", "LOC"), ("Oslo", "LOC"), ("We", "PER")))
    server.script = [lambda request: wrong if "We left" in request["messages"][-1]["content"] else None] * 3
    report = add(ada, "llm")["report"]
    assert offered(ada) == FOUND
    assert report["notes"] == {
        "answers whose text could not be placed in the passage, left out": 1,
        "answers with a label that was not asked for, left out": 1,
    }
    assert status_of(edition()) == ["The project has used 3 of 500 requests, with 300 tokens."]


def test_examples_are_accepted_work_and_never_held_out(caller, server):
    bo = caller("bo").start(holdout=0.5, guidelines="Ships are not places.")
    bo.add(*(marked(f"Ship {number} left [Lima|LOC].") for number in range(4)))
    bo.add(Record("Ship 9 left Lima."))
    add(bo, "llm")
    held_out = set(Passage.objects.filter(held_out=True).values_list("text", flat=True))
    assert set(server.asked) == held_out | {"Ship 9 left Lima."}
    for asked in server.requests:
        system, *examples, _ = (message["content"] for message in asked["messages"])
        assert "Ships are not places." in system
        assert sorted(examples[::2]) == [f'{{"passage": "Ship {number} left Lima."}}' for number in (0, 2)]
        assert examples[1::2] == [entities(("Lima", "LOC"))] * 2


def test_the_budget_holds_across_retries_imports_and_replacement(ada, server):
    server.script = [error(429, Retry_After="0"), error(502)]
    assert "The budget of 4 requests is used up" in add(ada, "llm", budget=4)["report"]["stopped"]
    import_more(ada)
    add(ada, "llm")
    assert (len(server.requests), offered(ada).count(None)) == (4, 2)
    assert "stopped" not in add(ada, "llm", budget=6)["report"]
    assert (len(server.requests), offered(ada)) == (6, [*FOUND, [("Acme", "ORG")]])
    import_more(ada, "Lima grew.")
    assert len(server.requests) == 6


def test_an_administrator_limits_every_budget(ada, server, settings):
    settings.LLM_BUDGET = 4
    assert request(ada, "llm", budget=5).status_code == 400
    add(ada, "llm")
    settings.LLM_BUDGET = 3
    import_more(ada)
    assert len(server.requests) == 3


def test_later_imports_are_read_with_what_was_learned_of_the_server(ada, server):
    server.script = [error(400, "response_format is not supported")]
    add(ada, "llm")
    import_more(ada)
    assert offered(ada) == [*FOUND, [("Acme", "ORG")]]
    assert ["response_format" in asked for asked in server.requests] == [True, False, False, False, False]


def test_an_answer_that_arrives_after_a_cancel_is_not_bought_again(ada, server, monkeypatch):
    def ask_and_cancel(*arguments):
        answer = ask(*arguments)
        if len(server.requests) == 2:
            cancel_all(Job.objects.all())
        return answer

    ask = language_model.ask
    monkeypatch.setattr(language_model, "ask", ask_and_cancel)
    assert add(ada, "llm")["state"] == "cancelled"
    assert offered(ada) == [None] * 3
    add(ada, "llm")
    assert (sorted(server.asked), offered(ada)) == (sorted(TEXTS), FOUND)


def test_new_guidelines_or_asking_again_buy_new_answers(ada, server):
    add(ada, "llm")
    ada.patch(f"{ada.base}/", {"guidelines": "Firms too."})
    add(ada, "llm")
    assert len(server.requests) == 6
    server.names = {}
    add(ada, "llm", ask_again=True)
    add(ada, "llm")
    assert (len(server.requests), offered(ada)) == (9, [[], [], []])


def test_it_is_told_each_labels_guidelines_and_a_long_one_crowds_out_no_other(ada, server, monkeypatch):
    monkeypatch.setattr("models_ml.suggesters.language_model.MAX_GUIDELINES", 20)
    add(ada, "llm")
    for label in ada.get(f"{ada.base}/labels/").json():
        text = {"ORG": "Firms, clubs and banks.", "LOC": "Ports."}.get(label["name"], "")
        ada.put(f"{ada.base}/guidelines/labels/{label['id']}/", {"text": text})
    add(ada, "llm")
    system = server.requests[-1]["messages"][0]["content"]
    assert len(server.requests) == 6
    assert system.endswith('for "ORG":\nFirms, clubs a\n\nThe guidelines for "LOC":\nPorts.')


def test_it_is_asked_in_the_labels_present_names(ada, server):
    add(ada, "llm")
    org = next(label for label in ada.get(f"{ada.base}/labels/").json() if label["name"] == "ORG")
    ada.patch(f"{ada.base}/labels/{org['id']}/", {"name": "Firm"})
    server.names = {"Acme": "Firm"}
    import_more(ada)
    add(ada, "llm")
    assert offered(ada)[1::2] == [[("Acme", "Firm"), ("Lima", "LOC")], [("Acme", "Firm")]]
    assert len(server.requests) == 4


def test_an_unusable_reply_leaves_its_passage_unread_and_is_not_bought_again(ada, server):
    server.script = [completion("Sorry.")]
    assert add(ada, "llm")["report"]["notes"] == {"passages whose reply held no answer, not read": 1}
    ada.queue()
    assert not [job for job in ada.run_waiting() if job.kind == "suggesting"]
    assert (len(server.requests), offered(ada).count(None)) == (3, 1)


def test_a_model_that_never_answers_does_not_use_up_the_budget(ada, server):
    ada.add(*(Record(f"Text {number}.") for number in range(20)))
    server.script = [completion("Sorry.")] * 30
    assert "10 replies in a row could not be used" in add(ada, "llm")["error"]
    assert len(server.requests) == 10


def test_a_server_that_goes_away_pauses_it_and_keeps_its_answers(ada, server):
    server.script = [None, *[error(503)] * chat.TRIES]
    job = add(ada, "llm")
    assert (job["state"], offered(ada).count(None)) == ("done", 2)
    assert "failed (HTTP 503), 4 times in a row" in job["report"]["paused"]
    import_more(ada)
    assert len(server.requests) == 5
    Edition.objects.update(report=edition().report | {"paused_until": "2001-01-01T00:00:00+00:00"})
    import_more(ada, "Lima grew.")
    assert None not in offered(ada)
    assert "paused" not in edition().report


def test_one_passage_that_the_server_fails_on_does_not_hold_up_the_rest(ada, server):
    server.script = [error(500)] * chat.TRIES
    assert add(ada, "llm")["report"]["notes"] == {"passages on which the server failed at every try, not read": 1}
    assert offered(ada).count(None) == 1
    add(ada, "llm")
    assert offered(ada) == FOUND


def test_a_server_that_fails_slowly_on_everything_is_not_asked_about_everything(ada, server, monkeypatch):
    monkeypatch.setattr(SlowFinder, "seconds", 0)
    server.script = [error(504)] * 100
    add(ada, "llm")
    ada.run_waiting()
    assert ("paused" in edition().report, len(server.requests)) == (True, 2 * chat.TRIES)


def test_a_replacement_keeps_the_answers_about_passages_that_have_left_the_queue(ada, server):
    add(ada, "llm")
    for passage in ada.queue():
        ada.save(passage)
    report = add(ada, "llm", budget=0)["report"]
    assert (report["passages"], report["spans"], offered(ada), len(server.requests)) == (3, 3, FOUND, 3)


def test_a_job_that_runs_out_of_time_shows_what_it_has_and_queues_the_rest(ada, server, monkeypatch):
    monkeypatch.setattr(SlowFinder, "seconds", 0)
    add(ada, "llm")
    assert offered(ada).count(None) == 2
    ada.run_waiting()
    assert offered(ada) == FOUND


def test_text_goes_only_to_the_host_that_was_agreed_to(ada, server, settings):
    add(ada, "llm", host=server.host)
    with LanguageServer() as other:
        settings.LLM_URL = other.url
        assert request(ada, "llm", host=server.host).status_code == 400
        import_more(ada)
        assert not other.requests
    assert f"now set to {MODEL} at {other.host}" in edition().report["stopped"]


def test_the_key_is_in_no_row_reply_page_or_log(ada, server, page, caplog):
    caplog.set_level(logging.DEBUG)
    echoes = [
        error(401, KEY),
        error(404, f"Bad {KEY}"),
        completion(entities((KEY, KEY), (KEY, "LOC"))),
        completion(KEY),
    ]
    server.script = list(echoes)
    jobs = [add(ada, "llm") for _ in range(3)]
    assert [job["state"] for job in jobs] == ["failed", "failed", "done"]
    rows = [
        serializers.serialize("json", model.objects.all()) for model in apps.get_app_config("annotator").get_models()
    ]
    pages = [page.get(f"/projects/{ada.project}/suggesters/"), ada.get(f"{ada.base}/suggesters/")]
    assert [reply.status_code for reply in pages] == [200, 200]
    assert KEY[-8:] not in str([jobs, rows, [reply.text for reply in pages], caplog.text])


def test_erasing_a_document_erases_its_answers_and_not_the_count(ada, server):
    add(ada, "llm")
    key = Passage.objects.get(text=TEXTS[0]).document.key
    assert ada.delete(f"{ada.base}/documents/{key}/").status_code == 200
    assert PaidAnswer.objects.count() == 2
    assert "used 3 of" in status_of(edition())[0]
