"""The routes of relations of whole documents, for the tests that visit every route."""

from tests.annotator.document_relations import TEXT, record
from tests.samples import jsonl

RULES = {  # as in `test_permissions`, by whole route
    "api/v1/documents/_/relations/": "get=a put=a",
    "api/v1/documents/_/relations/history/": "get=a",
}
_RECORD = record(TEXT.replace("Tarn|LOC", "Tarn|LOC|Q1"), ("Q9", "near", "Q1"), id="related")


def furnish(owner):
    """The ids that its routes need, by the word before each."""
    return {}


def operate(api):
    """Its part of the tour in `test_schema`."""
    api("POST projects/{id}/relation-types/", {"name": "founded in", "of_document": True})
    api.finish(api("POST projects/{id}/imports/", files={"file": ("related.jsonl", jsonl(record(id="related")))}))
    document = api("GET projects/{id}/documents/{key}/", key="related")["document_id"]
    head, tail, _ = api("GET documents/{id}/relations/", id=document)["entities"]
    relations = [{"head": head["id"], "tail": tail["id"], "label": "founded in"}]
    saved = api("PUT documents/{id}/relations/", {"revision": 0, "relations": relations}, id=document)
    assert saved["relations"] == relations
    assert api("GET documents/{id}/relations/history/", id=document)["revisions"]


def pages(server, project):
    """Its addresses in the tour of every page. They are in a project of its own, so that the others have no panel."""
    own = server.project(jsonl(_RECORD))
    (row,) = server.api("GET", f"projects/{own}/documents/")["results"]
    return [f"/documents/{row['document_id']}/", f"/projects/{own}/documents/?relations=unreviewed"]
