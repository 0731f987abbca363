"""A document with relations and attributes, and what the tests of those do to it."""

from annotator.models import Document

TEXT = "Orla Mills owns Vey Docks. It left Tarn."
MILLS, DOCKS, TARN = [0, 10], [16, 25], [35, 39]
OWNS = {"head": MILLS, "tail": DOCKS, "label": "owns"}
LEFT = {"head": MILLS, "tail": TARN, "label": "left"}
PRIVATE = {"listed": False, "status": "private"}


def span(place, label, **more):
    return {"start": place[0], "end": place[1], "label": label, **more}


BARE = [span(MILLS, "ORG"), span(DOCKS, "ORG"), span(TARN, "LOC")]
SPANS = [BARE[0], span(DOCKS, "ORG", attributes=PRIVATE), BARE[2]]
UNREVIEWED = {"id": "n1", "text": TEXT}
PLAIN = UNREVIEWED | {"spans": BARE}
RECORD = UNREVIEWED | {"spans": SPANS, "relations": [OWNS, LEFT]}


def layers(**work):
    return UNREVIEWED | {"annotations": [{"annotator": name, **own} for name, own in work.items()]}


def passages(caller, key="n1"):
    document = Document.objects.get(project=caller.project, key=key).pk
    return caller.get(f"/api/v1/documents/{document}/passages/").json()


def exported(caller, **filters):
    (record,) = caller.export(**filters)
    return record.get("spans"), record.get("relations")


def label_id(caller, name):
    (label,) = (one for one in caller.get(f"{caller.base}/labels/").json() if one["name"] == name)
    return label["id"]


def label_url(caller, name):
    return f"{caller.base}/labels/{label_id(caller, name)}/"


def declared(caller):
    """Each relation type and attribute by name, with its address."""
    return {
        one["name"]: one | {"url": f"{caller.base}/{route}/{one['id']}/"}
        for route in ("relation-types", "attributes")
        for one in caller.get(f"{caller.base}/{route}/").json()
    }


def _declare(caller, route, fields):
    ids = {end: [label_id(caller, name) for name in fields[end]] for end in {"heads", "tails", "labels"} & set(fields)}
    reply = caller.post(f"{caller.base}/{route}/", fields | ids)
    assert reply.status_code == 201, reply.content
    return f"{caller.base}/{route}/{reply.json()['id']}/"


def add_type(caller, name, **fields):
    """Labels are given by name. It gives the address."""
    return _declare(caller, "relation-types", {"name": name, **fields})


def add_attribute(caller, name, **fields):
    return _declare(caller, "attributes", {"name": name, **fields})


def in_the_editor(caller, passage, **changes):
    """A save of all that the page shows, which names the relation types and attributes that it knew."""
    said = {key: passage.get(key, {}) for key in ("relation_ids", "attribute_ids")}
    reply = caller.save(passage, **said | {"relations": passage.get("relations", [])} | changes)
    assert reply.status_code == 200, reply.content
    return reply.json()


def as_an_old_client(caller, passage, spans=None, **more):
    """It sends neither relations nor attributes."""
    spans = [span([one["start"], one["end"]], one["label"]) for one in passage["spans"]] if spans is None else spans
    reply = caller.save(passage, spans=spans, **more)
    assert reply.status_code == 200, reply.content
    return reply.json()


def undo_last(caller):
    entries = caller.get(f"{caller.base}/activity/").json()
    return caller.post(f"{caller.base}/changes/{next(one['change'] for one in entries if one['change'])}/undo/")


def refusal(reply):
    assert reply.status_code in (400, 409), reply.content
    return reply.json().get("detail") or reply.content.decode()
