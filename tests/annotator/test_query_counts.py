"""The hot paths ask the database a fixed number of times, however much there is."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.samples import corpus

MOST_ROUND_TRIPS = 10  # of a save. Whatever a later feature must do besides belongs in a job
ON_SQLITE = connection.vendor == "sqlite"


def statements(action):
    """What is sent at once counts once. Inside a test, savepoints stand in for BEGIN and COMMIT."""
    with CaptureQueriesContext(connection) as captured:
        assert getattr(action(), "status_code", 200) == 200
    return [query["sql"] for query in captured]


def round_trips(action):
    """PostgreSQL is also asked once a request whether its connection is alive."""
    return len(statements(action)) + (not ON_SQLITE)


def typed(passage):
    return [span | {"label": "ORG"} for span in passage["spans"]]


@pytest.fixture(params=[3, 30])
def ada(ada, request):
    ada.patch(f"{ada.base}/", {"auto_train": True})
    texts = (f"Lima has {number} ships. So it goes." for number in range(request.param))
    ada.add(*({"text": text} for text in texts), *corpus(3))
    ada.save(ada.next())
    return ada


def test_a_save_from_first_to_last(ada):
    passage = ada.next()
    spans = [{"start": passage["start"], "end": passage["start"] + 2, "label": "LOC"}]
    assert round_trips(lambda: ada.save(passage, "draft", spans=spans)) <= MOST_ROUND_TRIPS
    assert round_trips(lambda: ada.save(passage, spans=spans, revision=1)) <= MOST_ROUND_TRIPS
    passage = ada.next()
    assert round_trips(lambda: ada.save(passage, spans=[])) <= MOST_ROUND_TRIPS


@pytest.mark.skipif(ON_SQLITE, reason="SQLite runs in the process, and takes its statements one by one")
def test_a_save_with_pairs_from_a_browser(ada, page):
    ada.add({"text": "The Port Authority (PA) met the Grain Board (GB). PA left."})
    passage = ada.next()
    body = {"revision": 0, "status": "accepted", "spans": typed(passage), "pairs": passage["pairs"]}
    address = f"/api/v1/passages/{passage['id']}/annotation/"
    assert len(body["pairs"]) == 2
    assert round_trips(lambda: page.put(address, body, content_type="application/json")) <= MOST_ROUND_TRIPS


def test_reading(ada, page):
    document = ada.next()["document_id"]
    counts = {
        "next": len(statements(lambda: ada.next(fresh=True))),
        "search": len(statements(lambda: ada.get(f"{ada.base}/search/", {"q": "lima"}))),
        "home": len(statements(lambda: page.get(f"/projects/{ada.project}/"))),
        "document": len(statements(lambda: ada.get(f"/api/v1/documents/{document}/passages/"))),
        "export": len(statements(ada.export)),
    }
    most = {"next": 13, "search": 4, "home": 26, "document": 6, "export": 10}
    assert {name: count for name, count in counts.items() if count > most[name]} == {}
