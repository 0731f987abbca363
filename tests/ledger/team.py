"""Four people who do each step twice, through REST and in the model, and then compare the two.

A place is a document's key and one of its words, and stands for the passage that now holds that word. A span is its
first word, the word after its last, and its label's name. A relation is two such, whose names may be None, and a type.
"""

from collections import Counter
from functools import wraps
from itertools import accumulate, pairwise
from unittest import mock

from annotator.models import Activity, ChangeSet, Revision, Suggestion, Verdict
from annotator.services import annotations
from tests.annotator.conftest import Caller
from tests.ledger import model_moves, model_relations, model_verdicts, offsets
from tests.ledger.comparing import compare
from tests.ledger.model import ROLES, Project, Save
from tests.ledger.model_changes import Bulk, DeclarationDeletion, DeclarationEdit, Deletion, Merge, Rename, Terms
from tests.ledger.model_documents import spans_in
from tests.ledger.model_imports import Import, Record
from tests.ledger.model_labels import Refused
from tests.ledger.model_scheme import ATTRIBUTE, TYPE, UNSAID
from tests.ledger.model_statements import NOBODY, Span, shown


def step(act):
    """Gives the act's outcome, or the reason for its refusal, once the product and the model are seen to agree."""

    @wraps(act)
    def checked(team, *args, **kwargs):
        arguments = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
        team.script.append(f"team.{act.__name__}({', '.join(arguments)})")
        rows = _count_rows()
        try:
            outcome = act(team, *args, **kwargs) or "done"
            assert team.reply.status_code < 300, f"refused: {team.reply.content}"
        except Refused as refusal:
            assert team.reply.status_code == refusal.status, f"{refusal}, but the reply is {team.reply.content}"
            assert _count_rows() == rows, "a refusal left something behind"
            outcome = f"refused: {refusal.reason}"
        team.outcomes[act.__name__, outcome] += 1
        team.outcomes.update(("seen", situation) for situation in _situations(team.model))
        compare(team.model, team.callers, len(team.script))
        return outcome

    return checked


def _count_rows():
    return [table.objects.count() for table in (Activity, ChangeSet, Revision, Suggestion, Verdict)]


def _situations(model):
    """The states that the comparisons would mean little without."""
    present = set()
    for passage in model.passages:
        document = passage.document
        gold = passage.words & set(document.gold())
        work = model_relations.work_in(document, document.gold(), with_others=True)
        own = work.about(passage.words).relations
        checks = {
            "a relation into another passage": any(not end.words <= passage.words for one in own for end in one.ends),
            "a relation that names its end's label": any(end.label for one in own for end in one.ends),
            "a relation that has lost an end": any(not shown([one], work.spans) for one in own),
            "a relation that follows a span elsewhere": model_moves.followed(own, work.spans, work.moved) != own,
            "a span that nobody was asked about": any(UNSAID in dict(one.attributes).values() for one in work.spans),
            "nested spans": any(inner.words < outer.words for inner in work.spans for outer in work.spans),
            "a conflict over a relation or an attribute alone": passage in document.conflicts()
            and len({one.claims_on(passage.words) for one in document.in_use(passage.words)}) == 1,
            "a verdict that stands": any(one.words <= passage.words for one in model_verdicts.standing(document)),
            "a conflict": passage in document.conflicts(),
            "an agreement": any(len(document.acceptances(word)) > 1 and not document.ruling(word) for word in gold),
            "a passage that is gold in part": set() < gold < passage.words,
            "a span that would be gold in part": document.has_a_cut_span(),
            "a passage that everyone has left": model.is_left_by_everyone(passage),
        }
        present |= {situation for situation, holds in checks.items() if holds}
    return present


class Team:
    def __init__(self, labels="ABC", outcomes=None):
        self.manager = Caller("ada").start(labels)
        self.base = self.manager.base
        self.callers = {
            name: self.manager if name == "ada" else self.manager.colleague(name, role) for name, role in ROLES.items()
        }
        for caller in self.callers.values():
            caller.next()  # so that work which is imported under their name is theirs from the start
        self.model = Project()
        for name in labels:
            self.model.labels.add(name)
        self._learn_label_ids()
        self.pages = []  # each as the model and the product gave it
        self.imports = 0
        self.reply = None  # to the last step
        self.script = []  # the steps so far, as the lines of a test
        self.outcomes = Counter() if outcomes is None else outcomes

    def _learn_label_ids(self):
        for label in self.manager.get(f"{self.base}/labels/").json():
            self.model.labels.live[label["name"]].id = label["id"]

    def _passage(self, place):
        return self.model.documents[place[0]].passage_at(place[1])

    def _succeeded(self):
        assert self.reply.status_code < 300, f"refused: {self.reply.content}"
        return self.reply.json() if self.reply.content else None

    def _keep(self, change, pk=None):
        self._succeeded()
        change.id = pk or self.manager.get(f"{self.base}/activity/", {"limit": 1}).json()[0]["change"]
        self.model.changes.append(change)

    # One person's work

    def _opened(self, who, place):
        passage = self._passage(place)
        view = self.callers[who].view({"id": passage.id})
        verdicts = [offsets.words(verdict["start"], verdict["end"]) for verdict in view.get("verdicts", ())]
        assert verdicts == [verdict.place for verdict in self.model.verdicts_shown(passage, who)]
        return self.model.open(who, passage), view

    def open(self, who, place):
        """Leave a page open, to `submit` later. Gives its number."""
        self.script.append(f"team.open({who!r}, {place!r})")
        self.pages.append(self._opened(who, place))
        return len(self.pages) - 1

    @step
    def save(self, who, place, spans=(), status="accepted", **options):
        return self._send(*self._opened(who, place), spans, status, **options)

    @step
    def submit(self, page, spans=(), status="accepted", **options):
        return self._send(*self.pages[page], spans, status, **options)

    def _send(
        self, page, view, spans, status, pairs=None, final=False, old_client=False, relations=None, attributes=()
    ):
        """An old client names no ids, nor the ruling that it saw."""
        body = {key: view[key] for key in ("revision", "start", "end")}
        body |= {"status": status, "spans": offsets.spans_json(spans, attributes), "final": final}
        if relations is not None:
            body["relations"] = offsets.relations_json(relations)
        if pairs is not None:
            body["pairs"] = offsets.pairs_json(pairs)
        if not old_client:
            body |= {"ruling": view["ruling"]}
        label_ids = {} if old_client else page.label_ids
        if label_ids:
            body |= {"label_ids": label_ids, "reviewed_for": list(label_ids)}
        declared = {} if old_client else page.declared
        for key, kind in (("relation_ids", TYPE), ("attribute_ids", ATTRIBUTE)) if declared else ():
            body[key] = {name: one.id for name, one in declared[kind].items()}
        suggested = self._put(page.who, view["id"], body)
        said = relations, dict(attributes), declared, suggested
        outcome = self.model.save(page, Save(status, spans, pairs, final, label_ids, not old_client, *said))
        if any(name not in self.model.labels.live for _, _, name in spans):
            self.outcomes["seen", "a save under a former name"] += 1
        return outcome

    def _put(self, who, passage, body):
        """It gives the spans that were suggested there, which the model does not work out for itself."""
        with mock.patch.object(annotations, "_with_moves", wraps=annotations._with_moves) as with_moves:
            self.reply = self.callers[who].put(f"/api/v1/passages/{passage}/annotation/", body)
        spans = with_moves.call_args.args[-1].content.spans if with_moves.called else ()
        labels = {str(label.id): label for label in self.model.labels.all}
        return [Span(*offsets.words(*span.range), labels[span.label]) for span in spans if span.label]

    def history(self, who, place):
        return self.callers[who].get(f"/api/v1/passages/{self._passage(place).id}/history/").json()

    @step
    def restore(self, who, place, entry):
        """`entry` counts from the newest."""
        page, view = self._opened(who, place)
        revision = self.history(who, place)[entry]
        spans, own_words = offsets.spans_from(revision["spans"]), offsets.words_in(revision["reviewed"])
        work = [] if view["suggested"] else [span for span in view["spans"] if not span.get("suggested")]
        elsewhere = {span for span in offsets.spans_from(work) if own_words.isdisjoint(range(*span[:2]))}
        assert elsewhere <= set(spans), f"restoring {revision} would wipe {elsewhere}"
        if elsewhere:
            self.outcomes["seen", "a restore beside other work"] += 1
        said = {"relations": offsets.relations_from(revision), "attributes": offsets.attributes_from(revision["spans"])}
        return self._send(page, view, spans, "accepted", offsets.pairs_from(revision["pairs"]), **said)

    @step
    def decide(self, who, key, place, name=None, withdraw=False, unseen=False):
        """Accept a single span with a label, or with none reject it. With `unseen`, they know of no verdict there."""
        document, (start, end) = self.model.documents[key], offsets.characters(*place)
        earlier = Verdict.objects.filter(passage__document=document.id, start=start, end=end).order_by("pk").last()
        given = {
            "document_id": document.id,
            "start": start,
            "end": end,
            "replaces": earlier.pk if earlier and not unseen else 0,
        }
        given |= (
            {"verdict": "withdrawn"}
            if withdraw
            else {"verdict": "accepted", "label": name}
            if name
            else {"verdict": "rejected"}
        )
        self.reply = self.callers[who].post(f"{self.base}/verdicts/", {"verdicts": [given]})
        reason = self.model.decide(document, model_verdicts.Verdict(who, place), name, withdraw, not unseen)
        (outcome,) = self._succeeded()
        assert bool(outcome["refused"]) == bool(reason), f"{outcome}, but the model says: {reason}"
        return f"refused by the line: {reason}" if reason else given["verdict"]

    @step
    def comment(self, who, place):
        passage = self._passage(place)
        self.reply = self.callers[who].post(f"/api/v1/passages/{passage.id}/comments/", {"text": "Why?"})
        passage.document.is_worked_on = True

    # Borders

    @step
    def join(self, place, who="ann"):
        """With the next passage."""
        passage = self._passage(place)
        before = _gold_of(passage.document)
        self.reply = self.callers[who].post(f"/api/v1/passages/{passage.id}/join/", {"side": "after"})
        self.model.join(passage)
        assert _gold_of(passage.document) == before

    @step
    def split(self, place, who="ann"):
        """Before that word. Of a passage in conflict, a half that people agree on becomes gold."""
        passage = self._passage(place)
        before, is_disputed = _gold_of(passage.document), passage in passage.document.conflicts()
        self.reply = self.callers[who].post(f"/api/v1/passages/{passage.id}/split/", {"at": place[1] * offsets.WIDTH})
        second = self.model.split(passage, place[1])
        second.id = self._succeeded()[1]["id"]
        after = _gold_of(passage.document)
        assert after >= before if is_disputed else after == before

    # A manager's changes

    @step
    def add(self, *sentences, work=None, pairs=None, suggestions=(), relations=(), attributes=()):
        """Import a document. The keys are d0, d1 and so on."""
        key, record = (
            f"d{self.imports}",
            Record(sentences, work or {}, pairs, suggestions, dict(relations), dict(attributes)),
        )
        self.imports += 1
        self.reply = self.manager.upload(_record_json(key, record))
        job = self.manager.run(self.reply)
        assert job["state"] == "done", job
        change = Import(self.model, key, record)
        self._keep(change)
        self._learn_label_ids()
        self._allow_any_label(change.declared)
        change.document.id = self.manager.get(f"{self.base}/documents/{key}/").json()["document_id"]
        views = self.manager.get(f"/api/v1/documents/{change.document.id}/passages/").json()
        for passage, view in zip(change.document.passages, views, strict=True):
            passage.id = view["id"]
        return "with new labels" if change.added else "done"

    def _allow_any_label(self, declarations):
        for one in declarations:
            (one.id,) = (
                own["id"] for own in self.manager.get(f"{self.base}/{one.kind}/").json() if own["name"] == one.name
            )
            self.manager.patch(f"{self.base}/{one.kind}/{one.id}/", {"heads": [], "tails": [], "labels": []})

    @step
    def declare(self, kind, name, **fields):
        self.reply = self.manager.post(f"{self.base}/{kind}/", {"name": name, **fields})
        declaration = self.model.declarations.add(kind, name, **fields)
        declaration.id = self._succeeded()["id"]

    @step
    def redeclare(self, kind, name, field, value):
        declaration = self.model.declarations.live(kind)[name]
        self.reply = self.manager.patch(f"{self.base}/{kind}/{declaration.id}/", {field: value})
        if value != getattr(declaration, field):
            self._keep(DeclarationEdit(self.model, declaration, field, value))
        return field

    @step
    def undeclare(self, kind, name, even_if_used=False):
        declaration = self.model.declarations.live(kind)[name]
        self.reply = self.manager.delete(f"{self.base}/{kind}/{declaration.id}/?even_if_used={even_if_used}")
        self._keep(DeclarationDeletion(self.model, declaration, even_if_used))

    @step
    def add_label(self, name):
        self.reply = self.manager.post(f"{self.base}/labels/", {"name": name})
        label = self.model.labels.add(name)
        label.id = self._succeeded()["id"]

    @step
    def rename(self, name, to):
        label = self.model.labels.live[name]
        self.reply = self.manager.patch(f"{self.base}/labels/{label.id}/", {"name": to})
        if to != name:
            self._keep(Rename(self.model, label, to))

    @step
    def merge(self, name, into):
        label, into = self.model.labels.live[name], self.model.labels.live[into]
        self.reply = self.manager.post(f"{self.base}/labels/{label.id}/merge/", {"into": into.id})
        self._keep(Merge(self.model, label, into))

    @step
    def delete(self, name):
        label = self.model.labels.live[name]
        self.reply = self.manager.delete(f"{self.base}/labels/{label.id}/")
        self._keep(Deletion(self.model, label))

    @step
    def bulk(self, action, to="", **terms):
        self.reply = self.manager.post(f"{self.base}/changes/", {"action": action, "to": to, **terms})
        change = Bulk(self.model, action, Terms(**terms), to)
        changed, passages = self._succeeded(), len(change.passages(self.model))
        assert (changed["passages"], changed["suggestions"]) == (passages, len(change.suggested)), changed
        if not passages:
            return "nothing found"
        self._keep(change, changed["change"])
        return action if change.edited else "only suggested"

    @step
    def undo(self, number):
        """Imports, bulk changes and changes to labels and declarations are numbered together, from 0."""
        change = self.model.changes[number]
        self.reply = self.manager.post(f"{self.base}/changes/{change.id}/undo/")
        undone, kept = change.undo(self.model)
        assert self._succeeded() == {"undone": undone, "kept": kept}, f"{self.reply.json()}, not {undone} and {kept}"
        return type(change).__name__.lower() + (", in part" if kept else "")

    def run_jobs(self):
        """Clear away the rows of undone imports."""
        self.script.append("team.run_jobs()")
        assert all(job.state == "done" for job in self.manager.run_waiting())
        compare(self.model, self.callers, len(self.script))

    @step
    def assign(self, key, *names):
        self.reply = self.manager.patch(f"{self.base}/documents/{key}/", {"assignees": names})
        self.model.assign(self.model.documents[key], names)

    @step
    def overlap(self, annotators, share=1):
        """`share` is 0 or 1."""
        self.reply = self.manager.patch(f"{self.base}/", {"annotators_per_passage": annotators, "overlap_share": share})
        self.model.wanted = annotators if share else 1

    def gold(self, key="d0"):
        """As the product exports it."""
        return sorted(offsets.spans_from(self.manager.get(f"{self.base}/documents/{key}/").json().get("spans", [])))


def _gold_of(document):
    """The reviewed words and the spans, in one set."""
    gold = document.gold()
    return {*gold, *spans_in(gold)}


def _record_json(key, record):
    borders = accumulate((len(sentence.split()) for sentence in record.sentences), initial=0)
    pairs = {} if record.pairs is None else {"pairs": offsets.pairs_json(record.pairs)}
    layers = {
        who: {"spans": offsets.spans_json(spans, record.attributes.get(who, ())), **pairs}
        for who, spans in record.work.items()
    }
    for who, relations in record.relations.items():
        layers[who]["relations"] = offsets.relations_json(relations)
    return {
        "id": key,
        "text": " ".join(record.sentences),
        "sentences": [offsets.characters(*sentence) for sentence in pairwise(borders)],
        **layers.pop(NOBODY, {}),
        "annotations": [{"annotator": who, "status": "accepted", **layer} for who, layer in layers.items()],
        "suggestions": offsets.spans_json(record.suggestions),
    }
