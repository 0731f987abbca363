"""What the home page, the Models page and the admin say of models, with a real worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import log_in
from tests.browser.tabs import open_tab
from tests.samples import corpus, jsonl, marked
from tests.servers import Server

pytestmark = pytest.mark.slow
LONG = {"timeout": 180_000}  # milliseconds, for a worker that trains
POOL = [{"text": record.text} for record in corpus(4, seed=1)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    environment = {"DJANGO_SETTINGS_MODULE": "tests.held_trainings", "HF_HUB_OFFLINE": "1"}
    with Server.with_user(tmp_path_factory.mktemp("figures"), **environment) as server:
        server.spawn("worker")
        yield server.start("web")


@pytest.fixture(scope="module")
def login(browser, server):
    page = browser.new_page()
    log_in(page, server)
    return page.context.storage_state()


@pytest.fixture
def hold(server):
    """Holds a project's trainings at their last step, and gives the function that lets them go."""
    orders = []

    def hold_trainings(pk):
        orders.append(server.folder / "data" / f"hold-{pk}")
        orders[-1].touch()
        return orders[-1].unlink

    yield hold_trainings
    for order in orders:
        order.unlink(missing_ok=True)


def ask(server, pk, **options):
    return server.api("POST", f"projects/{pk}/trainings/", {"epochs": 2, **options})


def train(server, pk, **options):
    assert server.finished(ask(server, pk, **options))["state"] == "done"


def accept(server, pk, seconds):
    """The next four passages, with what is suggested. `seconds` goes by whether one is held out."""
    for _ in range(4):
        passage = server.api("POST", f"projects/{pk}/next/")
        work = {"status": "accepted", "seconds": seconds[passage["held_out"]]}
        server.api("PUT", f"passages/{passage['id']}/annotation/", passage | work)


def act(page, action, *rows):
    for row in rows:
        page.get_by_role("row").filter(has=page.get_by_role("link", name=row, exact=True)).locator("input").check()
    page.get_by_label("Action:").select_option(label=action)
    page.get_by_role("button", name="Go").click()


def test_a_training_that_is_cancelled_late_changes_no_figure_and_no_option(page, server, hold):
    pk = server.project(jsonl(*corpus(20), *POOL), holdout=0.5)
    train(server, pk, epochs=8)
    accept(server, pk, {False: 9, True: 9})
    train(server, pk, epochs=8)
    page.goto(f"/projects/{pk}/")
    expect(page.locator(".chart").first.locator("circle")).to_have_count(2)
    before = page.locator("#curve").inner_html()

    hold(pk)
    page.goto(f"/projects/{pk}/models/")
    page.get_by_label("What the model builds on").select_option("none")
    page.get_by_role("button", name="Train").click()
    expect(page.locator(".job")).to_contain_text("Suggesting", **LONG)
    page.get_by_role("button", name="Cancel").click(delay=900)  # the progress is drawn anew during the click
    expect(page.locator(".job")).to_contain_text("cancelled")
    expect(page.get_by_role("checkbox", name=re.compile("Model"))).to_have_count(2)
    expect(page.get_by_label("What the model builds on")).to_have_value("")
    page.get_by_role("link", name="Home").click()
    assert page.locator("#curve").inner_html() == before


def test_a_model_that_was_tried_on_one_span_has_no_score(page, server):
    pk = server.project(jsonl(*corpus(8)))
    server.api("PATCH", f"projects/{pk}/", {"holdout": 0.9})
    server.finished(server.upload(pk, jsonl({"text": "Unread."}, marked("We left [Lima|LOC] today."))))
    train(server, pk, epochs=20)
    server.api("PATCH", f"projects/{pk}/", {"holdout": 0})
    server.finished(server.upload(pk, jsonl(*corpus(2, seed=2))))
    train(server, pk, epochs=20)
    scores = [version["scores"] for version in server.api("GET", f"projects/{pk}/models/")]
    assert [(own["f1"], own["support"]) for own in scores] == [(100, 1)] * 2

    page.goto(f"/projects/{pk}/")
    expect(page.get_by_role("row", name="All labels")).to_contain_text("1 found, 0 wrong guesses")
    expect(page.locator(".chart")).to_have_count(0)
    expect(page.locator("#model")).not_to_contain_text("100")
    open_tab(page, "Suggestions", "Models")
    expect(page.get_by_role("cell", name="only 1 span", exact=True)).to_have_count(2)
    expect(page.locator("main")).not_to_contain_text("100")


def test_the_hours_chart_leaves_out_held_out_work(page, server):
    pk = server.project(jsonl(*corpus(20), *POOL), holdout=0.5)
    for _ in range(2):
        accept(server, pk, {False: 90, True: 3600})
        train(server, pk)
    page.goto(f"/projects/{pk}/")
    hours = page.get_by_role("img", name="F1 by hours of labelling").locator("text[text-anchor=middle]")
    expect(hours).to_have_text(["0", "0.02", "0.04", "0.06", "0.08", "0.1", "hours of labelling"])


def test_a_search_says_what_it_found_and_a_dismissed_doubt_does_not_come_back(page, server):
    def search():
        page.goto(f"/projects/{pk}/models/")
        page.get_by_role("button", name="Look for mistakes").click()
        expect(page.locator(".job")).to_have_count(1)
        expect(page.locator(".job")).to_have_count(0, **LONG)

    def dismiss_one():
        page.get_by_role("link", name="Go through them").click()
        expect(page.locator("#passage mark").first).to_be_visible()
        text = page.locator("#passage").text_content()
        with page.expect_response(lambda reply: reply.request.method == "PUT"):
            page.keyboard.press("Enter")
        expect(page.locator("#pending")).to_have_text("All saved")
        open_tab(page, "Suggestions", "Models")
        return text

    pk = server.project(jsonl(*corpus(10)))
    server.api("PATCH", f"projects/{pk}/", {"holdout": 0.5})
    wrong, held_out = marked("We left [Lima|ORG] again."), marked("We left [Oslo|ORG] again.")
    server.finished(server.upload(pk, jsonl(wrong, held_out)))
    result = page.locator("#mistakes").get_by_role("status")
    search()
    found = server.api("GET", f"projects/{pk}/jobs/")[0]["report"]["mistakes"]
    expect(result).to_contain_text(re.compile(rf"found {found} likely mistakes? in 31 passages.\s+{found} \w+ left"))

    served = [dismiss_one() for _ in range(found)]
    assert [text for text in served if "again" in text] == [wrong.text]
    expect(result).to_contain_text("None is left to decide.")
    search()
    expect(result).to_contain_text(f"found no likely mistakes in 31 passages. It left out {found} that a reviewer")
    expect(page.get_by_role("link", name="Go through them")).to_have_count(0)


def test_a_running_training_is_shown_beside_one_that_waits(page, server, hold):
    release = hold(pk := server.project(jsonl(*corpus(4), *POOL)))
    ask(server, pk)
    ask(server, pk, seed=1)
    for tail in "models/", "":
        page.goto(f"/projects/{pk}/{tail}")
        expect(page.locator(".job")).to_contain_text(["Suggesting", "Waiting for its turn"], **LONG)
    page.locator(".job[data-state=queued]").get_by_role("button", name="Cancel").click()
    expect(page.locator(".job")).to_contain_text(["running", "cancelled"])
    release()
    expect(page.locator("#model h2")).to_have_text("Model 1")
    expect(page.locator(".job")).to_have_count(0)


def test_training_again_keeps_the_encoder_and_the_use_of_pairs(page, server, tiny_encoder):
    def settings():
        assert server.finished(server.api("GET", f"projects/{pk}/jobs/")[0])["state"] == "done"
        versions = server.api("GET", f"projects/{pk}/models/")
        return [(version["settings"]["encoder"], version["settings"]["wide"]) for version in versions]

    pk = server.project(jsonl(*corpus(2)), name="Encoded")
    train(server, pk, encoder=tiny_encoder, wide=False)
    page.goto("/admin/annotator/project/")
    act(page, "Retrain TANER for the selected projects", "Encoded")
    expect(page.locator(".messagelist")).to_contain_text("has been queued")
    assert settings() == [(tiny_encoder, False)] * 2

    page.context.add_cookies(server.colleague(pk, "bo", "manager").cookies)
    page.goto(f"/projects/{pk}/")
    with page.expect_navigation():
        page.get_by_role("button", name="Train").click()
    assert settings() == [(tiny_encoder, False)] * 3


def test_the_admin_shows_scores_as_a_table(page, server):
    pk = server.project(jsonl(*corpus(20)), holdout=0.5)
    job = server.finished(ask(server, pk, epochs=6))
    version = server.api("GET", f"projects/{pk}/models/")[0]
    figures = [f"{version['scores'][name] + 1e-6:.1f}" for name in ("precision", "recall", "f1")]  # halves go up
    for address in f"job/{job['id']}", f"modelversion/{version['id']}":
        page.goto(f"/admin/annotator/{address}/change/")
        expect(page.get_by_role("row", name="All labels").get_by_role("cell")).to_have_text([*figures, "50"])
        expect(page.locator("#content")).not_to_contain_text("{")


def test_the_admins_job_list_keeps_up_and_confirms_a_cancel(page, server, hold):
    def state(job):
        return page.locator(f"#job-{job['id']}-state")

    release = hold(pk := server.project(jsonl(*corpus(4), *POOL)))
    page.goto("/admin/annotator/job/")
    first, second = ask(server, pk), ask(server, pk, seed=1)
    expect(state(first)).to_have_text("Running", **LONG)
    expect(state(second)).to_have_text("Queued")

    ticked = page.locator(f".action-select[value='{first['id']}']")
    ticked.check()
    third = ask(server, pk, seed=2)  # a new row waits, since to show it would clear the tick
    server.api("POST", f"jobs/{second['id']}/cancel/")
    expect(state(second)).to_have_text("Cancelled")
    expect(ticked).to_be_checked()
    act(page, "Cancel the selected jobs", f"Training {second['id']}")
    expect(page.locator(".messagelist li")).to_have_text(
        [f"Cancelled Training {first['id']}.", f"Training {second['id']} had already ended."]
    )
    release()
    expect(state(third)).to_have_text("Done", **LONG)


def test_attach_with_no_file_gives_the_starter_graph(page, server):
    page.goto(f"/projects/{server.project()}/models/")
    page.get_by_role("button", name="Attach").click()
    expect(page.get_by_text("Places and countries", exact=True)).to_be_visible(**LONG)


def test_pasted_text_is_imported_with_no_file(page, server):
    page.goto(f"/projects/{server.project()}/import/")
    page.get_by_text("Or paste text").click()
    page.get_by_label("Pasted text").fill("We left Lima today.")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".job")).to_contain_text("Added 1 document")
