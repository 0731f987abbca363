"""The parts that list their own routes."""

from tests.annotator import (
    routes_of_deployment,
    routes_of_document_relations,
    routes_of_entities,
    routes_of_guidelines,
    routes_of_scheme,
    routes_of_suggesters,
    routes_of_verdicts,
    routes_of_webhooks,
)

PARTS = (
    routes_of_suggesters,
    routes_of_entities,
    routes_of_verdicts,
    routes_of_scheme,
    routes_of_document_relations,
    routes_of_deployment,
    routes_of_guidelines,
    routes_of_webhooks,
)
