"""The tagging server's OpenAPI schema."""

from typing import Any

from models_ml.serving.requests import MOST_BYTES, MOST_CHARACTERS, MOST_REQUESTS, MOST_TEXTS

Schema = dict[str, Any]
_STRING, _INTEGER = {"type": "string"}, {"type": "integer"}
_CHANCE = {"type": "number", "minimum": 0, "maximum": 1}


def _list(items: Schema, **more: Any) -> Schema:
    return {"type": "array", "items": items, **more}


def _object(required: Schema, optional: Schema | None = None, **more: Any) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required), **more}


def _map(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _json(description: str, name: str) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": _named(name)}}}


_RANGE = _list(_INTEGER, minItems=2, maxItems=2, description="A start and an end, in code points.")
_END = {"oneOf": [_RANGE, _STRING], "description": "A span, or for the whole document a concept or an entity."}
_TEXT = _STRING | {"maxLength": MOST_CHARACTERS}
_SHAPES = {
    "Texts": {
        "oneOf": [
            _object({"text": _TEXT}, additionalProperties=False),
            _object({"texts": _list(_TEXT, maxItems=MOST_TEXTS)}, additionalProperties=False),
        ]
    },
    "Span": _object(
        {"start": _INTEGER, "end": _INTEGER, "label": {"type": ["string", "null"]}},
        {
            "role": _STRING | {"description": "F for a full name, A for an abbreviation, S for any other."},
            "full_name": _STRING,
            "confidence": _CHANCE,
            "entity": _STRING | {"description": "The same on every mention of one thing in this reply."},
            "concept": _STRING,
            "attributes": _map({"type": ["string", "boolean"]}),
            "attribute_confidences": _map(_CHANCE),
        },
    ),
    "Pair": _object({"full": _RANGE, "abbreviation": _RANGE}),
    "Relation": _object(
        {"head": _END, "tail": _END, "label": _STRING},
        {"head_label": _STRING, "tail_label": _STRING, "confidence": _CHANCE},
    ),
    "Record": _object(
        {"text": _STRING, "spans": _list(_named("Span")), "pairs": _list(_named("Pair"))},
        {"relations": _list(_named("Relation")), "meta": {"type": "object"}},
    ),
    "Records": _object({"records": _list(_named("Record"))}),
    "Health": _object({"status": {"const": "ok"}, "labels": _list(_STRING)}),
    "Error": _object({"detail": _STRING}),
}
_TAG = {
    "operationId": "tag",
    "summary": "Tag one text or several",
    "requestBody": {"required": True, **_json("One text, or a list of them.", "Texts")},
    "responses": {
        "200": _json("A record for each text, in order.", "Records"),
        "400": _json("The body is not as described.", "Error"),
        "413": _json(f"Over {MOST_TEXTS:,} texts, {MOST_CHARACTERS:,} characters or {MOST_BYTES >> 20} MB.", "Error"),
        "500": _json("The model failed on one of these texts.", "Error"),
        "503": _json(f"{MOST_REQUESTS} requests are waiting already.", "Error"),
    },
}
_HEALTH = {"operationId": "health", "responses": {"200": _json("The model is loaded, and has tagged.", "Health")}}
OPENAPI = {
    "openapi": "3.1.0",
    "info": {"title": "A Byname model", "version": "1"},
    "paths": {"/tag": {"post": _TAG}, "/healthz": {"get": _HEALTH}},
    "components": {"schemas": _SHAPES},
}
