"""The hot paths ask the database a fixed number of times, however much there is."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.samples import corpus


def queries(action):
    with CaptureQueriesContext(connection) as captured:
        action()
    return sum(
        not query["sql"].startswith(("SAVEPOINT", "RELEASE", "SELECT 1 FROM annotator_project")) for query in captured
    )


@pytest.mark.parametrize("size", [3, 30])
def test_the_hot_paths(ada, page, size):
    ada.patch(f"{ada.base}/", {"auto_train": True})
    ada.add(*({"text": f"Lima has {number} ships. So it goes."} for number in range(size)), *corpus(3))
    ada.save(ada.next())
    passage = ada.next()
    spans = [{"start": passage["start"], "end": passage["start"] + 2, "label": "LOC"}]
    counts = {
        "save": queries(lambda: ada.save(passage, spans=spans)),
        "next": queries(ada.next),
        "search": queries(lambda: ada.get(f"{ada.base}/search/", {"q": "lima"})),
        "home": queries(lambda: page.get(f"/projects/{ada.project}/")),
        "document": queries(lambda: ada.get(f"/api/v1/documents/{passage['document_id']}/passages/")),
        "export": queries(ada.export),
    }
    assert counts == {"save": 22, "next": 15, "search": 4, "home": 20, "document": 13, "export": 18}
