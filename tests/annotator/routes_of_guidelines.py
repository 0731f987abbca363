"""The routes of guidelines, examples and practice, for the tests that visit every route."""

from tests.samples import jsonl, marked

_SUBJECTS = ("project", "labels/_", "relation-types/_", "attributes/_")
RULES = {  # as in `test_permissions`, by whole route
    "api/v1/projects/_/guidelines/": "get=a",
    **{f"api/v1/projects/_/guidelines/{subject}/": "put=m" for subject in _SUBJECTS},
    "api/v1/passages/_/examples/": "post=r",
    "api/v1/projects/_/examples/": "get=a",
    "api/v1/projects/_/examples/_/": "patch=r delete=r",
    "api/v1/projects/_/examples/_/exceptions/": "post=r",
    "api/v1/projects/_/contradictions/": "get=r",
    "api/v1/projects/_/models/_/examples/": "get=r post=m",
    "api/v1/projects/_/practices/": "get=m post=m patch=m",
    "api/v1/projects/_/practices/_/": "delete=m",
    "api/v1/projects/_/practice/": "get=a",
    "api/v1/projects/_/practice/attempts/": "post=a",
    "projects/_/guidelines/": "get=a",
    "projects/_/guidelines/panel/": "get=a",
    **{f"projects/_/guidelines/{subject}/": "any=m" for subject in _SUBJECTS},
    "projects/_/guidelines/examples/_/": "any=r",
    "projects/_/guidelines/contradictions/": "get=r",
    "projects/_/guidelines/models/_/": "any=r post=m",
    "projects/_/guidelines/practices/": "post=m",
    "projects/_/guidelines/practices/_/": "get=m",  # and its own member
    "projects/_/practice/": "get=a",
    "projects/_/practice/feedback/": "get=a",
}


def furnish(owner):
    """The ids that its routes need, by the word before each."""
    document = owner.get(f"{owner.base}/documents/d/").json()["document_id"]
    passage = owner.get(f"/api/v1/documents/{document}/passages/").json()[0]["id"]
    example = owner.post(f"/api/v1/passages/{passage}/examples/", {}).json()["id"]
    practice = owner.post(f"{owner.base}/practices/", {"username": owner.user.username}).json()["id"]
    owner.delete(f"{owner.base}/practices/{practice}/")
    return {"examples": example, "practices": practice}


def operate(api):
    """Its part of the tour in `test_schema`."""
    api.ids["subject_id"] = label = api("GET projects/{id}/labels/")[0]["id"]
    relation_type = api("POST projects/{id}/relation-types/", {"name": "lies in"})["id"]
    attribute = api("POST projects/{id}/attributes/", {"name": "old"})["id"]
    api("PUT projects/{id}/guidelines/project/", {"text": "Ports are *places*."})
    for subjects, pk in ("labels", label), ("relation-types", relation_type), ("attributes", attribute):
        api(f"PUT projects/{{id}}/guidelines/{subjects}/{{subject_id}}/", {"text": "Only so."}, subject_id=pk)
    records = marked("[Turin|ORG] won.", id="example"), marked("We saw [Turin|LOC].")
    api.finish(api("POST projects/{id}/imports/", files={"file": ("e.jsonl", jsonl(*records))}))
    document = api("GET projects/{id}/documents/{key}/", key="example")["document_id"]
    (passage,) = api("GET documents/{id}/passages/", id=document)
    api.ids["example_id"] = api("POST passages/{id}/examples/", {}, id=passage["id"])["id"]
    api("PATCH projects/{id}/examples/{example_id}/", {"note": "The club."})
    (found,) = api("GET projects/{id}/contradictions/")["results"]
    api("POST projects/{id}/examples/{example_id}/exceptions/", {key: found[key] for key in ("document_id", "place")})
    api.finish(api("POST projects/{id}/models/{model_id}/examples/"))
    api("PATCH projects/{id}/practices/", {"practice_first": False})
    api.ids["practice_id"] = api("POST projects/{id}/practices/", {"username": "ada"})["id"]
    question = api("GET projects/{id}/practice/")["question"]["id"]
    assert api("POST projects/{id}/practice/attempts/", {"question": question, "spans": []})["differences"]
    api("DELETE projects/{id}/practices/{practice_id}/")
    api("DELETE projects/{id}/examples/{example_id}/")
    api("PATCH projects/{id}/examples/{example_id}/", {"removed": False})


def pages(server, project):
    """Its addresses in the tour of every page."""
    base, page = f"projects/{project}", f"/projects/{project}/guidelines"
    text = "# Names\nLabel **every** name.\n\n- in full\n\n| Text | Label |\n|---|---|\n| Lima | LOC |"
    server.api("PUT", f"{base}/guidelines/project/", {"text": text})
    passage = server.api("GET", f"{base}/search/?q=lima&label=LOC")["results"][0]
    passage = server.api("GET", f"passages/{passage['passage']}/")
    span = next(span for span in passage["spans"] if span["label"] == "LOC")
    example = server.api("POST", f"passages/{passage['id']}/examples/", {"kind": "counter", "spans": [span]})["id"]
    model = server.api("GET", f"{base}/models/")[0]["id"]
    return [f"{page}/{tail}" for tail in ("", "project/", f"examples/{example}/", f"models/{model}/")]
