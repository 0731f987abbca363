"""What must hold after every step: the product, asked through REST, says what the model says."""

from collections import Counter
from itertools import groupby

from annotator.models import Lease, Project
from annotator.store.checks import check
from tests.ledger import model_moves, model_relations, model_verdicts, offsets
from tests.ledger.model import ROLES
from tests.ledger.model_documents import spans_in
from tests.ledger.model_scheme import ATTRIBUTE, TYPE, UNSAID
from tests.ledger.model_statements import shown


def compare(model, callers, turn):
    manager = callers["ada"]
    _compare_exports(model, manager)
    _compare_progress(model, manager)
    _compare_whole(manager)
    _compare_conflicts(model, manager)
    _compare_revisits(model, manager)
    _compare_queues(model, callers, turn)
    out_of_step = check(Project.objects.get(pk=manager.project))
    assert not out_of_step.passages and not out_of_step.entries, out_of_step


def _same(what, product, model):
    assert product == model, f"{what}:\n  the product has {product}\n  the model has   {model}"


def _take_verdicts(record):
    """Out of the record, in which an accepted span must also be one of the spans, and its range reviewed."""
    marks = set()
    for mark in record.pop("verdicts", ()):
        is_accepted = mark.pop("verdict") == "accepted"
        marks.add((*offsets.spans_from([mark])[0], is_accepted))
        if is_accepted:
            record["spans"].remove(mark)
            record["reviewed"].remove([mark["start"], mark["end"]])
    if record.get("reviewed") == []:
        assert record.pop("spans") == []
    return marks


def _exported(record):
    if "spans" not in record:
        return None
    return {
        "spans": sorted(offsets.spans_from(record["spans"])),
        "pairs": sorted(offsets.pairs_from(record["pairs"])) if "pairs" in record else None,
        "relations": Counter(offsets.relations_from(record)) if "relations" in record else None,
        "attributes": offsets.attributes_from(record["spans"]),
        "reviewed": offsets.words_in(record.get("reviewed", [[0, len(record["text"])]])),
        **{
            key: {name: offsets.words_in(ranges) for name, ranges in record.get(key, {}).items()}
            for key in ("unknown_labels", "unknown_relations", "unknown_attributes")
        },
    }


def _expected(model, document, chosen, pieces):
    """`chosen` gives the statement that is to be exported for each reviewed word, and `pieces` are what they say."""
    if not chosen:
        return None
    work, sentences = model_relations.joined(pieces), list(_sentences(document, pieces))
    relations = shown(model_moves.followed(work.relations, work.spans, work.moved), work.spans)
    types = model.declarations.live(TYPE) if work.related else {}
    pairs = [tuple(pair) for word, one in chosen.items() for pair in one.pairs or () if pair.abbreviation == word]
    unknown = {
        name: {word for word, one in chosen.items() if label not in {reviewed.now for reviewed in one.reviewed_for}}
        for name, label in model.labels.live.items()
    }
    return {
        "spans": sorted({span.shown for span in spans_in(chosen)}),
        "pairs": sorted(pairs) if any(one.pairs is not None for one in chosen.values()) else None,
        "relations": Counter((*ends, kind.name) for *ends, kind in relations if not kind.deleted)
        if work.related
        else None,
        "attributes": model_relations.attributes_shown(work.spans),
        "reviewed": set(chosen),
        "unknown_labels": {name: words for name, words in unknown.items() if words},
        "unknown_relations": _unknown(types, sentences, _has_looked_for),
        "unknown_attributes": _unknown(model.declarations.live(ATTRIBUTE), sentences, _knows),
    }


def _sentences(document, pieces):
    """Neighbours in a passage that were reviewed for the same things are exported as one."""
    by_word = {word: piece for piece in pieces for word in piece.words}

    def reviewed_for(word):
        if piece := by_word.get(word):
            asked = {one for _, one in piece.asked if piece.related or one.kind == ATTRIBUTE}
            return document.passage_at(word), piece.reviewed_for, asked
        return None

    for is_reviewed, words in groupby(range(len(document.text)), reviewed_for):
        if is_reviewed:
            yield {by_word[word] for word in words}


def _unknown(declarations, sentences, is_known):
    unknown = {}
    for name, declaration in declarations.items():
        for pieces in sentences:
            if not all(is_known(piece, declaration) for piece in pieces):
                unknown.setdefault(name, set()).update(*(piece.words for piece in pieces))
    return unknown


def _has_looked_for(piece, relation_type):
    if not piece.spans:
        return any(piece.has_looked_for(relation_type, word) for word in piece.words)
    return all(piece.has_looked_for(relation_type, span.start) for span in piece.spans)


def _knows(piece, attribute):
    return all(attribute in piece.known_of(span) for span in piece.spans)


def _compare_exports(model, manager):
    people = {one.who for document in model.documents.values() for one in (*document.statements, *document.verdicts)}
    for who in sorted(people | {""}):
        records = {record["id"]: record for record in manager.export(status="all", annotator=who)}
        _same("documents", list(records), list(model.documents))
        for key, document in model.documents.items():
            verdicts = model_verdicts.exported(document, model.labels.live, who)
            _same(f"the verdicts of {who or 'everyone'} in {key}", _take_verdicts(records[key]), verdicts)
            chosen = document.accepted_by(who) if who else document.gold()
            expected = _expected(
                model, document, chosen, model_relations.pieces_in(document, chosen, with_others=not who)
            )
            _same(f"the export of {who or 'the gold'} in {key}", _exported(records[key]), expected)


def _compare_progress(model, manager):
    counts = Counter(
        name
        for document in model.documents.values()
        for _, _, name in {span.shown for span in spans_in(document.gold())}
    )
    expected = {
        "spans": {name: counts[name] for name in model.labels.live},
        "passages": len(model.passages),
        "left": sum(bool(model.places_in(passage)) for passage in model.passages),
    }
    progress = manager.get(f"{manager.base}/progress/").json()
    _same("progress", {key: progress[key] for key in expected}, expected)


def _compare_whole(manager):
    """With the export, which has just been compared with the model."""
    records = manager.export(status="all")
    whole = [record for record in records if "spans" in record and not record.keys() & {"reviewed", "unknown_labels"}]
    _same("the export of whole documents", manager.export(status="whole"), whole)
    _same("the count of whole documents", manager.get(f"{manager.base}/progress/").json()["whole"], len(whole))


def _offered(caller, **body):
    ids = []
    while passage := caller.next(exclude=ids, **body):
        ids.append(passage["id"])
    return sorted(ids)


def _ids(passages):
    return sorted(passage.id for passage in passages)


def _compare_conflicts(model, manager):
    expected = _ids(passage for document in model.documents.values() for passage in document.conflicts())
    _same("conflicts", _offered(manager, queue="conflicts"), expected)


def _compare_revisits(model, manager):
    """Gold waits for a new label anywhere, for an attribute if it has a span, and for a relation type if it has two."""

    def waits(passage):
        gold = {word: one for word, one in passage.document.gold().items() if word in passage.words}
        spans = len({span.shown for span in spans_in(gold)})
        wanted = {*model.labels.live.values()}
        wanted.update(model.declarations.live(ATTRIBUTE).values() if spans else ())
        wanted.update(model.declarations.live(TYPE).values() if spans > 1 else ())
        return any(not wanted <= reviewed_for(statement) for statement in gold.values())

    def reviewed_for(statement):
        unsaid = {one for span in statement.spans for one, value in span.attributes if value == UNSAID}
        return {label.now for label in statement.reviewed_for} | ({one for _, one in statement.asked} - unsaid)

    _same("the queue for what is new", _offered(manager, queue="labels"), _ids(filter(waits, model.passages)))


def _compare_queues(model, callers, turn):
    """The whole queue of the person whose turn it is, and of as many others as it takes to show that none is stuck."""
    manager, names = callers["ada"], list(ROLES)
    waiting = manager.get(f"{manager.base}/waiting/").json()["passages"]
    _same("waiting", waiting, _ids(filter(model.is_left_by_everyone, model.passages)))
    stuck = {passage.id for passage in model.passages if model.places_in(passage)} - set(waiting)
    for index in range(len(names)):
        who = names[(turn + index) % len(names)]
        expected = _ids(passage for passage in model.passages if model.serves(passage, who))
        if not index or stuck.intersection(expected):
            _same(f"the queue of {who}", _offered(callers[who]), expected)
            Lease.objects.all().delete()
            stuck.difference_update(expected)
    assert not stuck, f"stuck: {stuck}"
