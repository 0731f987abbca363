"""What a client shows on a passage, as the content of an example or of an attempt at one."""

from dataclasses import replace

from django.utils.translation import gettext as _

from annotator.shapes.guidelines import MAX_EXAMPLE_SPANS, Labelling
from annotator.store.examples import essence
from annotator.store.vocabulary import Vocabulary
from models_ml.content import Content
from models_ml.content_checks import check_inside
from models_ml.errors import BynameError
from models_ml.records import Range, Relation, Span, contains
from models_ml.relations import end_labels, loose, renamed
from models_ml.scheme import Scheme


def content_of(labelling: Labelling, place: Range, vocabulary: Vocabulary) -> Content:
    """With each name as its key. It says nothing of a label or a relation type that the client did not know."""
    spans = [keyed_span(span, labelling, vocabulary) for span in labelling.spans if span.label]
    content = Content(tuple(spans), relations=tuple(_keyed_relations(labelling, vocabulary)))
    check_inside(content, place)
    known = frozenset(map(str, labelling.label_ids.values())).intersection(vocabulary.names)
    labels = (known or frozenset(vocabulary.keys.values())) | content.labels
    types = () if labelling.relations is None else vocabulary.declared.stored_scheme.relation_types
    if labelling.relation_ids:
        types = tuple(one for one in types if int(one.name) in labelling.relation_ids.values())
    return check_size(essence(content, place, labels, Scheme(types)))


def check_relations(labelling: Labelling, content: Content, vocabulary: Vocabulary) -> None:
    """Those within the passage must be ones that a person could draw, or nobody could get the example right."""
    for relation in _keyed_relations(labelling, vocabulary):
        if not all(contains(content.extent, end) for end in relation.ranges):
            continue
        declared = vocabulary.declared.rows[relation.label]
        is_loop = (relation.head, relation.head_label) == (relation.tail, relation.tail_label)
        if is_loop or declared.of_document or len(relation.ranges) < 2 or loose([relation], content.spans):
            message = _("In an example, the relation {name} must be of a type for spans, and join two of its spans.")
            raise BynameError(message.format(name=declared.name))


def check_size(content: Content) -> Content:
    if max(len(content.spans), len(content.relations)) > MAX_EXAMPLE_SPANS:
        message = _("An example may have at most {count:,} spans, and as many relations.")
        raise BynameError(message.format(count=MAX_EXAMPLE_SPANS))
    return content


def keyed_span(span: Span, labelling: Labelling, vocabulary: Vocabulary) -> Span:
    declared, values = vocabulary.declared, {}
    for name, value in span.attributes:
        if (key := declared.attribute_key(name, labelling.attribute_ids)) is None:
            raise BynameError(_("The project has no attribute called {name}.").format(name=name))
        if (stored := declared.rows[key].stored_value(value)) is None:
            raise BynameError(_("The attribute {name} has no such value.").format(name=name))
        values[key] = stored
    label = span.label and _label_key(span.label, labelling, vocabulary)
    return Span(*span.range, label, attributes=tuple(sorted(values.items())))


def _label_key(name: str, labelling: Labelling, vocabulary: Vocabulary) -> str:
    if (key := vocabulary.key_for(name, labelling.label_ids)) is None:
        raise BynameError(_("The project has no label called {name}.").format(name=name))
    return key


def _keyed_relations(labelling: Labelling, vocabulary: Vocabulary) -> list[Relation]:
    relations = labelling.relations or ()
    labels = {name: _label_key(name, labelling, vocabulary) for name in end_labels(relations)}
    keyed = []
    for relation in renamed(relations, labels):
        if (key := vocabulary.declared.type_key(relation.label, labelling.relation_ids)) is None:
            raise BynameError(_("The project has no relation type called {name}.").format(name=relation.label))
        keyed.append(replace(relation, label=key))
    return keyed
