"""A project's relation types of whole documents."""

from annotator.store.vocabulary import Vocabulary
from models_ml.scheme import RelationType


def document_types(vocabulary: Vocabulary) -> dict[str, RelationType]:
    """Those in use, by key, under present names."""
    declared = vocabulary.declared
    every = zip(declared.types, declared.scheme.relation_types, strict=True)
    return {key: relation_type for key, relation_type in every if relation_type.of_document}
