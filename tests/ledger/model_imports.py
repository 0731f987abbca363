"""The model's imports, each of one record."""

from dataclasses import replace
from typing import NamedTuple

from tests.ledger import model_relations
from tests.ledger.model_changes import Bulk, Change, passages_at
from tests.ledger.model_documents import Document, Passage
from tests.ledger.model_labels import Refused
from tests.ledger.model_scheme import ATTRIBUTE, TYPE
from tests.ledger.model_statements import NOBODY, Pair, Statement, agree, plainly


class Record(NamedTuple):
    sentences: list  # each a string of words
    work: dict  # the spans of each annotator, and under `NOBODY` the record's own
    pairs: list | None  # in all of that work
    suggestions: list
    relations: dict  # of those annotators who looked for any
    attributes: dict  # by annotator, the values of some of their spans


class Import(Change):
    def __init__(self, project, key, record):
        self.document = document = project.documents[key] = Document(key, " ".join(record.sentences).split())
        for sentence in record.sentences:
            start = document.passages[-1].end if document.passages else 0
            document.passages.append(Passage(document, start, start + len(sentence.split())))
        names = {name for spans in (*record.work.values(), record.suggestions) for _, _, name in spans}
        self.added = [project.labels.add(name) for name in sorted(names - set(project.labels.live))]
        labels = project.labels.live
        document.labels_ever_used |= {labels[name] for _, _, name in record.suggestions}
        self.declared = _declare(project.declarations, record)
        types, attributes = (project.declarations.live(kind) for kind in (TYPE, ATTRIBUTE))
        asked = {
            *(attributes[name] for name in _attribute_names(record)),
            *(types.values() if record.relations else ()),
        }
        pairs = None if record.pairs is None else frozenset(Pair(*pair) for pair in record.pairs)
        everywhere = frozenset(range(len(document.text)))
        for passage in document.passages:
            statements = {}
            for who, given in record.work.items():
                spans = model_relations.spans_from(given, record.attributes.get(who, {}), labels.get, attributes.get)
                now = project.tick()
                whole = Statement(
                    who, "accepted", False, passage.words, spans, pairs, frozenset(labels.values()), now, now
                )
                if who in record.relations:
                    relations = model_relations.relations_from(record.relations[who], labels.get, types.get)
                    relations = tuple(plainly(relation, spans) for relation in relations)
                    whole = replace(whole, relations=relations, related=everywhere)
                own = whole.about(passage.words).asked_about(asked)
                statements[who] = replace(own, relations=tuple(map(model_relations.as_stored, own.relations)))
            if NOBODY in statements and len(statements) > 1:  # its own spans settle whatever they do not just repeat
                statements[NOBODY].is_ruling = True
                if _only_repeats(statements[NOBODY], [one for one in statements.values() if one.who != NOBODY]):
                    del statements[NOBODY]
            for statement in statements.values():
                document.add(statement)

    def _revert(self, project):
        if self.document.is_worked_on:
            raise Refused(409, "people have worked on the import")
        del project.documents[self.document.key]
        used = {label.now for label in project.labels.all if label.merged_into}
        used = used.union(*(document.labels_ever_used for document in project.documents.values()))
        for change in project.changes:
            if change.in_force and isinstance(change, Bulk) and passages_at(project, change.suggested):
                used.add(change.to)
        for label in self.added:
            label.deleted |= label.is_live and label not in used
        for declaration in self.declared:
            declaration.deleted |= not any(
                declaration in one.declarations_ever_used for one in project.documents.values()
            )
        return len(self.document.passages), 0


def _attribute_names(record):
    return {name for own in record.attributes.values() for values in own.values() for name in values}


def _declare(declarations, record):
    """Those that are new. An attribute that is new is a flag."""
    met = {TYPE: {name for own in record.relations.values() for *_, name in own}, ATTRIBUTE: _attribute_names(record)}
    return [declarations.add(kind, name) for kind in met for name in sorted(met[kind] - declarations.live(kind).keys())]


def _only_repeats(own, others):
    if not agree(others, own.words) or own.claims_on(own.words) != others[0].claims_on(own.words):
        return False
    agreed = model_relations.completed(others[-1], others[:-1][::-1])
    without_attributes = own.asked_about({one for _, one in own.asked if one.kind == TYPE})
    own_says, others_say = (
        (one.spans, one.related, {relation[:3] for relation in one.relations})
        for one in (model_relations.completed(without_attributes, [agreed]), agreed)
    )
    return own_says == others_say
