"""Pieces of JSON Schema, from which each condition and action builds its own."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Schema = dict[str, Any]

TEXT: Schema = {"$ref": "#/definitions/text"}
TEXTS: Schema = {"$ref": "#/definitions/texts"}  # one, or a list of at least one
BOOLEAN: Schema = {"type": "boolean"}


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
