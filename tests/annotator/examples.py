"""Steps that the tests of examples and of practice share."""

from tests.samples import marked


def add(caller, *written):
    """Imports each text as a document, and gives their first passages."""
    known = len(caller.export())
    records = [marked(text, id=f"d{known + number}") for number, text in enumerate(written)]
    caller.add(*(record if record.spans else {"id": record.id, "text": record.text} for record in records))
    return [passages_of(caller, record.id)[0] for record in records]


def passages_of(caller, key):
    document = caller.get(f"{caller.base}/documents/{key}/").json()["document_id"]
    return caller.get(f"/api/v1/documents/{document}/passages/").json()


def span(passage, words, label, **more):
    start = passage["start"] + passage["text"].index(words)
    return {"start": start, "end": start + len(words), "label": label, **more}


def make(caller, passage, **body):
    reply = caller.post(f"/api/v1/passages/{passage['id']}/examples/", body)
    assert reply.status_code == 201, reply.content
    return reply.json()


def forbid(caller, passage, words, label):
    return make(caller, passage, kind="counter", spans=[span(passage, words, label)])


def examples(caller):
    return caller.get(f"{caller.base}/examples/").json()


def contradictions(caller):
    """Where each is, with its messages."""
    found, after = [], 0
    while after is not None:
        reply = caller.get(f"{caller.base}/contradictions/", {"after": after}).json()
        found, after = found + reply["results"], reply["next"]
    return [(one["where"], difference["message"]) for one in found for difference in one["differences"]]


def label_id(caller, name):
    return next(label["id"] for label in caller.get(f"{caller.base}/labels/").json() if label["name"] == name)
