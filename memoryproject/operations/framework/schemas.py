"""JSON Schemas that every client accepts: inlined, with one type for each property."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

Schema = dict[str, Any]


def portable_schema(declared: Any, *, with_nulls: bool = False) -> Schema:
    """`with_nulls` is for a reply that holds them, which no reply over MCP may."""
    schema = TypeAdapter(declared).json_schema()
    inlined = _inline(schema, schema.get("$defs", {}), with_nulls)
    inlined.pop("description", None)
    return inlined


def abridged(schema: Schema, descriptions: Mapping[str, str]) -> Schema:
    """Only these properties, without their bounds. It admits the others too."""
    properties = {
        name: _bare(schema["properties"][name]) | ({"description": words} if words else {})
        for name, words in descriptions.items()
    }
    return _bare(schema) | {"properties": properties}


def _bare(schema: Schema) -> Schema:
    bare = {key: schema[key] for key in ("type", "enum", "default", "required") if schema.get(key)}
    if "items" in schema:
        bare["items"] = _bare(schema["items"])
    if "properties" in schema:
        bare["properties"] = {name: _bare(inner) for name, inner in schema["properties"].items()}
    return bare


def _inline(schema: Schema, definitions: dict[str, Schema], with_nulls: bool) -> Schema:
    schema = {
        key: value
        for key, value in schema.items()
        if key not in ("$defs", "title") and not (key == "default" and value in (None, "", []))
    }
    if reference := schema.pop("$ref", None):
        return _inline(definitions[reference.rpartition("/")[2]] | schema, definitions, with_nulls)
    if choices := schema.pop("anyOf", None):
        # Null means omitted, so an optional argument has only its real type.
        (only,) = (choice for choice in choices if choice.get("type") != "null")
        real = _inline(only | schema, definitions, with_nulls)
        return real | {"type": [real["type"], "null"]} if with_nulls else real
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _inline(schema[key], definitions, with_nulls)
    if "properties" in schema:
        properties = schema["properties"].items()
        schema["properties"] = {
            name: _inline(value, definitions, with_nulls) for name, value in properties
        }
    return schema
