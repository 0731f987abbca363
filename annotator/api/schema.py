"""The OpenAPI schema of replies, made from the typed dictionaries in `shapes` that the queries really return."""

import inspect
from collections.abc import Sequence
from dataclasses import is_dataclass
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from django.conf import settings
from django.utils.translation import override
from drf_spectacular.utils import extend_schema_field
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework import serializers
from rest_framework.request import Request

Schema = dict[str, Any]
_PLAIN: dict[object, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    datetime: {"type": "string", "format": "date-time"},
    Any: {},
}
_components: dict[str, Schema] = {}
_shapes: dict[str, object] = {}  # that those were made from
_ERRORS = {
    "400": "Bad input: `detail` says why, or each field lists its faults.",
    "401": "No valid token or login.",
    "403": "Your role does not allow it.",
    "404": "There is no such thing, or it is in a project that you are not part of.",
    "409": "The request was made against a state that has since changed.",
    "503": "The database is busy or away, or the disk is full. `detail` says which. Send it again later.",
}


def reply(shape: object, status: int = 200) -> dict[int, Schema]:
    """For `extend_schema(responses=...)`."""
    return {status: schema_of(shape)}


def shaped(shape: object) -> Any:
    """A serializer's field for a column of JSON that has this shape."""

    @extend_schema_field(schema_of(shape))
    class ShapedField(serializers.JSONField):
        pass

    return ShapedField(read_only=True)


def schema_of(hint: Any) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint) or is_dataclass(hint):
        return _component(hint)
    if origin in (list, Sequence):
        return {"type": "array", "items": schema_of(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1])}
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (Union, UnionType):
        options = [schema_of(option) for option in arguments if option is not NoneType]
        schema = options[0] if len(options) == 1 else {"anyOf": options}
        return _nullable(schema) if NoneType in arguments else schema
    return dict(_PLAIN[hint])


def _nullable(schema: Schema) -> Schema:
    """OpenAPI 3.0 ignores whatever stands beside a reference, and an enumeration must list null itself."""
    if "$ref" in schema:
        return {"allOf": [schema], "nullable": True}
    return schema | {"nullable": True} | ({"enum": [*schema["enum"], None]} if "enum" in schema else {})


def _component(shape: Any) -> Schema:
    name = shape.__name__.removesuffix("Json")
    assert _shapes.setdefault(name, shape) is shape, f"two shapes are called {name}"
    fields = get_type_hints(shape)
    schema: Schema = {"type": "object", "properties": {field: schema_of(hint) for field, hint in fields.items()}}
    if required := [field for field in fields if field in getattr(shape, "__required_keys__", ())]:
        schema["required"] = required
    if is_typeddict(shape) and shape.__doc__:
        schema["description"] = inspect.cleandoc(shape.__doc__)
    _components[name] = schema
    return {"$ref": f"#/components/schemas/{name}"}


def complete(result: Schema, **_: object) -> Schema:
    """A hook that adds the shapes, and the errors that any route may answer with."""
    known = result["components"]["schemas"]
    assert not known.keys() & _components.keys(), "a shape and a serializer have the same name"
    result["components"]["schemas"] = dict(sorted((known | _components).items()))
    errors = {code: {"description": text} for code, text in _ERRORS.items()}
    for operation in (operation for path in result["paths"].values() for operation in path.values()):
        operation["responses"] = errors | operation["responses"]
    return result


class SchemaView(SpectacularJSONAPIView):
    """Programs are generated from the schema, so it is the same in every language."""

    def _get_schema_response(self, request: Request) -> Any:
        with override(settings.LANGUAGE_CODE):
            return super()._get_schema_response(request)  # type: ignore[no-untyped-call]
