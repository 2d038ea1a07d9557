"""What `user` and `group` take: globs, or `{in: TABLE}`, which is kept as the table's name."""

from __future__ import annotations

from ..base.globs import matches_any
from ..policy.options import TEXT, either, fields, is_mapping, one_or_more, required, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.fields import Field
    from ..policy.model import Policy


def _read_table(field: Field) -> str:
    if (name := field.members(are_users=True)) not in field.findings.tables:
        field.fail("for a user or a group, `in` takes only a table's name")
    return name


NAMES = either(
    is_mapping, fields(required("in", text(_read_table))).then(lambda given: given[0]), one_or_more(TEXT)
)


def is_among(name: str, wanted: list[str] | str, policy: Policy) -> bool:
    if isinstance(wanted, list):
        return matches_any(name, wanted)
    return policy.table(wanted).get(name) is not None


def show(wanted: list[str] | str) -> str:
    return " or ".join(wanted) if isinstance(wanted, list) else f"in {wanted}"


def indexed(wanted: list[str] | str) -> tuple[str, list[str]] | None:
    return ("", wanted) if isinstance(wanted, list) else None
