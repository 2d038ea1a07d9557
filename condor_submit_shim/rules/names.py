"""What `user` and `group` take: globs, or `{in: TABLE}`, which is kept as the table's name."""

from __future__ import annotations

from ..base.globs import matches_any
from ..policy.schemas import TEXT, TEXTS, fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.fields import Field
    from ..policy.model import Policy

SCHEMA = {"anyOf": [TEXTS, fields({"in": TEXT}, "in")]}


def read(field: Field) -> list[str] | str:
    if not field.is_mapping or field.is_bare_placeholder:
        return field.each(lambda item: item.text())
    table = field.fields("in", required=("in",))["in"]
    if (name := table.members()) not in field.findings.tables:
        table.fail(f"under {field.name}, `in` takes only a table's name")
    return name


def is_among(name: str, wanted: list[str] | str, policy: Policy) -> bool:
    return (
        matches_any(name, wanted) if isinstance(wanted, list) else policy.table(wanted).get(name) is not None
    )


def show(wanted: list[str] | str) -> str:
    return " or ".join(wanted) if isinstance(wanted, list) else f"in {wanted}"


def indexed(wanted: list[str] | str) -> tuple[str, list[str]] | None:
    return ("", wanted) if isinstance(wanted, list) else None
