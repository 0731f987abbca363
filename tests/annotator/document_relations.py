"""Relating a document's entities over REST, by their names."""

from annotator.models import Document
from models_ml.formats.fields import to_json
from tests.marked import marked

TEXT = "[Orla Mills|ORG] left [Tarn|LOC]. [Vey Docks|ORG] stayed in [Tarn|LOC]. [Orla Mills|ORG] came back."
LEFT, OWNS = ("Orla Mills", "left", "Tarn"), ("Orla Mills", "owns", "Vey Docks")


def record(written=TEXT, *relations, id="n1", **more):
    """As JSON. Each relation is its head, type and tail."""
    given = {"relations": [{"head": head, "tail": tail, "label": label} for head, label, tail in relations]}
    return to_json(marked(written, id)) | (given if relations else {}) | more


def declare(manager, name, **fields):
    reply = manager.post(f"{manager.base}/relation-types/", {"name": name, "of_document": True, **fields})
    assert reply.status_code == 201, reply.content
    return reply.json()


def exported(manager, **filters):
    """Each relation of the first document, with an end that is an `entity` as the text of its first mention."""
    first = manager.export(**filters)[0]
    names = {span.get("entity"): first["text"][span["start"] : span["end"]] for span in reversed(first["spans"])}
    if "relations" not in first:
        return None
    ends = (one for one in first["relations"] if isinstance(one["head"], str))
    return [(names.get(one["head"], one["head"]), one["label"], names.get(one["tail"], one["tail"])) for one in ends]


def left_out(manager, format="jsonl"):
    return manager.run(manager.post(f"{manager.base}/exports/", {"format": format}))["report"]["left_out"]


def listed(caller, relations, **more):
    reply = caller.get(f"{caller.base}/documents/", {"relations": relations, **more})
    return [row["id"] for row in reply.json()["results"]]


class Panel:
    """One person's view of one document."""

    def __init__(self, caller, key="n1"):
        self.caller, self.document = caller, Document.objects.get(project=caller.project, key=key).pk
        self.url = f"/api/v1/documents/{self.document}/relations/"

    def view(self):
        return self.caller.get(self.url).json()

    def history(self):
        return self.caller.get(f"{self.url}history/").json()["revisions"]

    def states(self):
        return [one["state"] for one in self.view()["types"]]

    def shown(self):
        """An entity with no mention is in brackets."""
        view = self.view()
        names = {one["id"]: one["name"] if one["mentions"] else f"({one['name']})" for one in view["entities"]}
        return [(names[one["head"]], one["label"], names[one["tail"]]) for one in view["relations"]]

    def body(self, *relations, **more):
        view = self.view()
        ids = {one["name"]: one["id"] for one in view["entities"]}
        given = [
            {"head": ids.get(str(head), head), "tail": ids.get(str(tail), tail), "label": label}
            for head, label, tail in relations
        ]
        return {"revision": view["revision"], "ruling": view["ruling"], "relations": given, **more}

    def put(self, body):
        return self.caller.put(self.url, body)

    def save(self, *relations, **more):
        reply = self.put(self.body(*relations, **more))
        assert reply.status_code == 200, reply.content
        return reply.json()

    def relabel(self, written):
        """Save each passage with the spans of that text."""
        spans = record(written)["spans"]
        for passage in self.caller.get(f"/api/v1/documents/{self.document}/passages/").json():
            own = [span for span in spans if passage["start"] <= span["start"] < passage["end"]]
            assert self.caller.save(passage, spans=own).status_code == 200
