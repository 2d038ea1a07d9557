"""Pieces of JSON Schema, for options.py and for the top of the policy."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Schema = dict[str, Any]

TEXT: Schema = {"$ref": "#/definitions/text"}
SCALAR: Schema = {"type": ["string", "number", "boolean"]}
BOOLEAN: Schema = {"type": "boolean"}


def one_or_more(item: Schema) -> Schema:
    """What `Field.each` reads."""
    return {"anyOf": [item, {"type": "array", "minItems": 1, "items": item}]}


def fields(properties: Schema, *required: str) -> Schema:
    """What `Field.fields` reads: known keys, and free ones that begin with x-."""
    return {
        "type": "object",
        **({"required": list(required)} if required else {}),
        "properties": properties,
        "patternProperties": {"^x-": True},
        "additionalProperties": False,
    }


def pairs(value: Schema) -> Schema:
    """What `Field.pairs` reads: at least one key, of the admin's choosing."""
    return {"type": "object", "minProperties": 1, "additionalProperties": value}
