"""The relations and attributes among pushed predictions, as the project stores them. What it cannot use is counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext_noop

from annotator.store.declared import Declared
from models_ml.records import Range, Relation, Span
from models_ml.suggesters.trust import FIRST_PRECISION

UNKNOWN_ATTRIBUTE = gettext_noop("attributes or choices that the project lacks, left out")
UNKNOWN_TYPE = gettext_noop("relations of a type that the project lacks, left out")
OF_DOCUMENT = gettext_noop("relations of a whole document, left out: import the file as suggestions to have those")
LOOSE = gettext_noop("relations with an end that is not among the predicted spans, left out")


class PushedStructure:
    def __init__(self, declared: Declared, notes: Counter[str]) -> None:
        self._declared, self._notes = declared, notes

    def keyed(self, span: Span) -> Span:
        """A value that comes with no confidence is trusted as a new suggester is."""
        if not span.attributes and not span.attribute_confidences:
            return span
        given = dict(span.attribute_confidences)
        values, confidences = {}, {}
        for name, value in (dict.fromkeys(given, False) | dict(span.attributes)).items():
            key = self._declared.attribute_key(name, {})
            stored = self._declared.attributes[key].stored_value(value) if key else None
            if key is None or stored is None:
                self._notes[UNKNOWN_ATTRIBUTE] += 1
            else:
                values[key], confidences[key] = stored, given.get(name, FIRST_PRECISION)
        return replace(
            span, attributes=tuple(sorted(values.items())), attribute_confidences=tuple(sorted(confidences.items()))
        )

    def between(self, spans: Sequence[tuple[Range, Span]], relations: Sequence[Relation]) -> list[Relation]:
        """Each span comes with its borders less white space, and the relations get those."""
        trimmed = {span.range: part for part, span in spans} if relations else {}
        kept = []
        for relation in relations:
            key = self._declared.type_key(relation.label, {})
            if len(relation.ranges) < 2 or (key and self._declared.types[key].of_document):
                self._notes[OF_DOCUMENT] += 1
            elif key is None:
                self._notes[UNKNOWN_TYPE] += 1
            elif not all(end in trimmed for end in relation.ranges):
                self._notes[LOOSE] += 1
            else:
                head, tail = (trimmed[end] for end in relation.ranges)
                kept.append(replace(relation, head=head, tail=tail, label=key))
        return kept
