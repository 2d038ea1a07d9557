"""A placeholder's value as a text, or as a part of a ClassAd expression."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import guarded, inside_string


def as_text(value: str) -> str:
    """An open expression can be copied, but it has no text yet."""
    if getattr(value, "is_open", False):
        raise Unsure(reasons.NO_VALUE_YET, key=getattr(value, "key", ""))
    return value


def in_expression(value: str, before: str, stands_alone: bool = False) -> str:
    """Inside a string a value is part of it; outside, it is one operand of its own type."""
    if before.replace('\\"', "").count('"') % 2:
        return guarded(inside_string(as_text(value)))
    expression: str | None = getattr(value, "expression", None)
    if not expression:
        return f'"{guarded(inside_string(value))}"'
    return guarded(expression if stands_alone else as_operand(expression))


def as_operand(expression: str) -> str:
    is_constant = expression.replace(".", "").isalnum() or expression.startswith("{")
    return expression if is_constant else f"({expression})"


def in_unit(value: str, unit: int) -> str:
    """For a key with this unit, or with none. However the user wrote a size, it stays as large."""
    own: int = getattr(value, "unit", 0)
    expression: str | None = getattr(value, "expression", None)
    if not (own and expression):
        return value
    if unit in (0, own):
        return expression
    if expression.isdigit():
        return expression + ("MB" if own > unit else "KB")
    return f"({expression}) {'*' if own > unit else '/'} 1024"
