"""Managing webhooks, and delivering to receivers on loopback."""

from datetime import timedelta

import pytest
from django.utils import timezone
from standardwebhooks import WebhookVerificationError

from annotator.models.webhooks import Delivery
from annotator.services import deliveries
from annotator.services.posting import Outcome, new_secret
from annotator.services.sweeper import keep_house
from annotator.services.webhooks import MAX_WEBHOOKS
from tests.annotator.webhooks import Hook, deliver
from tests.receiver import Receiver, hang
from worker.delivering import Courier


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOWED_HOSTS = "127.0.0.1"
    with Receiver() as listening:
        yield listening


@pytest.fixture
def hook(ada, receiver):
    return Hook(ada, receiver.url, ["job.finished"])


@pytest.fixture
def later(monkeypatch):
    """Moves Django's clock on."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda **time: now.__setitem__(0, now[0] + timedelta(**time))


def cause_events(manager, count=1):
    for _ in range(count):
        job = manager.post(f"{manager.base}/exports/", {"format": "jsonl"}).json()
        manager.post(f"/api/v1/jobs/{job['id']}/cancel/")


def states(hook):
    return [row["state"] for row in hook.log()]


def test_messages_come_in_order_and_the_standard_library_verifies_them(ada, receiver):
    ada.add({"id": "Zürich 北京", "text": "Lima grew."})
    hook = Hook(ada, receiver.url)
    ada.save(ada.next())
    deliver()
    payloads = [message.verified(hook.secret) for message in receiver.received]
    assert [payload["type"] for payload in payloads] == ["passage.accepted", "document.finished"]
    assert payloads[1]["data"]["document"] == "Zürich 北京"
    logged = [(row["payload"], row["message_id"], row["state"]) for row in hook.log()]
    assert logged == [(message.payload, message.id, "delivered") for message in receiver.received]
    with pytest.raises(WebhookVerificationError):
        receiver.received[0].verified(new_secret())


def test_the_secret_is_given_once_and_the_old_one_signs_for_a_day(ada, hook, receiver, later):
    replies = (
        ada.get(f"{ada.base}/webhooks/"),
        ada.patch(hook.path, {"enabled": True}),
        ada.get(f"{ada.base}/activity/"),
    )
    assert not any(b"whsec_" in reply.content for reply in replies)
    new = hook.post("secret/").json()["secret"]
    for hours in 23, 2:
        later(hours=hours)
        hook.post("test/")
        deliver()
    during, after = receiver.received
    assert during.verified(hook.secret) and during.verified(new) and after.verified(new)
    with pytest.raises(WebhookVerificationError):
        after.verified(hook.secret)


def test_a_refused_message_backs_off_keeps_its_id_and_holds_no_other_back(ada, hook, receiver, later):
    receiver.script = [500, 204, *[500] * len(deliveries.BACK_OFF)]
    cause_events(ada, 2)
    deliver()
    assert states(hook) == ["pending", "delivered"]
    for seconds in deliveries.BACK_OFF:
        sent = len(receiver.received)
        for step, more in (seconds - 1, 0), (1, 1):
            later(seconds=step)
            deliver()
            assert len(receiver.received) == sent + more
    assert (states(hook), hook.get()["failed"]) == (["failed", "delivered"], 1)
    assert hook.post("redeliver/").json() == {"deliveries": 1}
    deliver()
    first, _, *repeats = receiver.received
    assert {(message.id, message.body) for message in repeats} == {(first.id, first.body)}
    assert [attempt["status"] for attempt in hook.log()[0]["attempts"]] == [500] * 12 + [204]


def test_a_busy_receiver_gets_a_rest_and_then_everything(ada, hook, receiver, later):
    receiver.script = [(429, {"Retry-After": "120"})]
    cause_events(ada, 3)
    for seconds, sent in (0, 1), (119, 1), (1, 4):
        later(seconds=seconds)
        deliver()
        assert len(receiver.received) == sent
    assert states(hook) == ["delivered"] * 3


def test_a_receiver_that_hangs_holds_up_no_other(ada, hook, receiver):
    with Receiver(hang) as slow:
        stuck = Hook(ada, slow.url)
        cause_events(ada, 3)
        courier = Courier()
        while hook.get()["pending"]:
            courier.start_what_is_due()
            courier.note_outcomes(patience=5)
        assert (len(receiver.received), courier.under_way, stuck.get()["pending"]) == (3, {stuck.id}, 3)


def test_a_held_webhook_passes_to_another_worker_once_the_hold_runs_out(ada, hook, receiver, later):
    cause_events(ada)
    stalled = deliveries.take(hook.id)
    deliver()
    assert (receiver.received, deliveries.take(hook.id)) == ([], None)
    later(minutes=1)
    deliver()
    deliveries.note_outcome(stalled, Outcome(60, 500, "Late."))
    (row,) = hook.log()
    assert (row["state"], [attempt["error"] for attempt in row["attempts"]]) == (
        "delivered",
        [deliveries.INTERRUPTED, ""],
    )


def test_gone_switches_it_off_and_what_waited_is_sent_when_it_is_on_again(ada, hook, receiver):
    receiver.script = [410]
    cause_events(ada, 2)
    deliver()
    cause_events(ada)
    assert ("410" in hook.get()["why_off"], states(hook), hook.post("test/").status_code) == (
        True,
        ["pending"] * 2,
        400,
    )
    ada.patch(hook.path, {"enabled": True})
    deliver()
    assert states(hook) == ["delivered"] * 2


def test_a_mended_address_gets_what_waited_whatever_the_old_one_then_says(ada, hook, receiver):
    cause_events(ada)
    under_way = deliveries.take(hook.id)
    assert ada.patch(hook.path, {"url": f"{receiver.url}/new"}).json()["events"] == ["job.finished"]
    deliveries.note_outcome(under_way, Outcome(1, 410, "Gone."))
    deliver()
    assert ([message.path for message in receiver.received], hook.get()["enabled"]) == (["/hook/new"], True)


def test_a_test_goes_first_and_is_tried_once(ada, hook, receiver):
    receiver.script = [503]
    cause_events(ada)
    test = hook.post("test/").json()
    deliver()
    assert [message.payload["type"] for message in receiver.received] == ["webhook.test", "job.finished"]
    result = ada.get(f"{hook.path}deliveries/{test['id']}/").json()
    assert (result["state"], result["attempts"][0]["error"]) == (
        "failed",
        "The receiver answered 503 Service Unavailable.",
    )


def test_an_allowance_that_is_withdrawn_holds_for_webhooks_that_exist(ada, hook, receiver, settings):
    settings.WEBHOOK_ALLOWED_HOSTS = ""
    cause_events(ada)
    deliver()
    assert (receiver.received, "BYNAME_WEBHOOK_ALLOWED_HOSTS" in hook.log()[0]["attempts"][0]["error"]) == ([], True)
    assert ada.patch(hook.path, {"enabled": False}).status_code == 200


def test_a_deleted_project_sends_nothing_until_it_is_restored(ada, hook, receiver):
    cause_events(ada)
    ada.delete(f"{ada.base}/")
    deliver()
    assert receiver.received == []
    ada.post(f"{ada.base}/restore/")
    deliver()
    assert len(receiver.received) == 1


def test_a_webhook_can_be_deleted_during_an_attempt(ada, hook):
    cause_events(ada)
    under_way = deliveries.take(hook.id)
    assert ada.delete(hook.path).status_code == 204
    deliveries.note_outcome(under_way, Outcome(1, 204))
    assert not Delivery.objects.exists()


def test_the_log_keeps_thirty_days(ada, hook, later):
    for _ in range(2):
        cause_events(ada)
        later(days=16)
    keep_house()
    assert len(hook.log()) == 1


def test_bad_requests_are_refused_with_the_cause(ada, hook, receiver):
    def refusal(**body):
        reply = ada.post(f"{ada.base}/webhooks/", {"url": receiver.url, "events": ["job.finished"]} | body)
        assert reply.status_code == 400
        return reply.content.decode()

    assert "passage.accepted" in refusal(events=["annotation.created"])
    assert "at least one" in refusal(events=[])
    assert "public address" in refusal(url="http://10.0.0.1/")
    assert ada.patch(hook.path, {"url": "http://10.0.0.1/"}).status_code == 400
    for _ in range(MAX_WEBHOOKS - 1):
        Hook(ada)
    assert "at most 10" in refusal()


def test_the_page_adds_one_however_often_it_is_sent_and_shows_its_secret_once(ada, page, receiver):
    address, form = f"/projects/{ada.project}/webhooks/", {"url": receiver.url, "events": "job.finished", "once": "a"}
    refused = page.post(address, form | {"url": "http://10.0.0.1/typed"}).content.decode()
    assert "public address" in refused and "10.0.0.1/typed" in refused
    (own_page,) = {page.post(address, form).url for _ in range(2)}
    assert [b"whsec_" in page.get(own_page).content for _ in range(2)] == [True, False]
    assert len(ada.get(f"{ada.base}/webhooks/").json()) == 1
