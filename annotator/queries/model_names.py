"""From the names that a model version has to the project's keys, so that renaming changes nothing that it suggests."""

from dataclasses import replace

from annotator.models import ModelVersion
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content
from models_ml.formats.files import relabelled
from models_ml.records import Record, Span
from models_ml.renaming import Renaming
from models_ml.scheme import Scheme


class ModelNames:
    def __init__(self, version: ModelVersion) -> None:
        self._version, self._vocabulary = version, vocabulary_now(version.project_id)
        self._label_keys = {name: str(pk) for name, pk in version.label_ids.items()}
        renaming = self._vocabulary.declared.from_names(version.relation_ids or {}, version.attribute_ids or {})
        self._renaming = replace(renaming, values={**renaming.values, **version.report.get("choice_codes", {})})

    @property
    def type_keys(self) -> dict[str, str]:
        """By the model's names. A type that has been deleted is left out."""
        return dict(self._renaming.types)

    def stored(self, content: Content) -> Content:
        """A prediction, as a suggestion's row holds it."""
        spelled_out = replace(content, spans=tuple(map(with_false_flags, content.spans)))
        return self._renaming.content(spelled_out).relabel(self._label_keys)

    def present(self, record: Record) -> Record:
        """A tagged record under present names, less whatever has been deleted."""
        label_ids, vocabulary = self._version.label_ids, self._vocabulary
        record = relabelled(record, dict.fromkeys(label_ids) | vocabulary.present_names(label_ids))
        record.spans = record.spans and list(map(with_false_flags, record.spans))
        return renamed_record(renamed_record(record, self._renaming), vocabulary.declared.to_names)


def choice_codes(to_names: Renaming) -> dict[str, dict[str, str]]:
    """What versions and snapshots keep, by attribute and choice, since another choice may take a former name."""
    choices = {
        name: to_names.values[key] for key, name in to_names.attributes.items() if True not in to_names.values[key]
    }
    return {name: {str(choice): str(code) for code, choice in own.items()} for name, own in choices.items()}


def names_in(scheme: Scheme) -> list[str]:
    return [kind.name for kind in scheme.relation_types] + [attribute.name for attribute in scheme.attributes]


def with_false_flags(span: Span) -> Span:
    """A model leaves out a flag that it takes for false, where a project would show the flag's default."""
    if len(span.attributes) >= len(span.attribute_confidences):
        return span
    values = dict.fromkeys(dict(span.attribute_confidences), False) | dict(span.attributes)
    return replace(span, attributes=tuple(sorted(values.items())))


def renamed_record(record: Record, renaming: Renaming) -> Record:
    """Its own spans and relations, and what is unknown of them."""
    types, attributes = renaming.types, renaming.attributes
    return replace(
        record,
        spans=record.spans and renaming.spans(record.spans),
        relations=record.relations and renaming.relations(record.relations),
        unknown_relations={types[name]: parts for name, parts in record.unknown_relations.items() if name in types},
        unknown_attributes={
            attributes[name]: parts for name, parts in record.unknown_attributes.items() if name in attributes
        },
    )
