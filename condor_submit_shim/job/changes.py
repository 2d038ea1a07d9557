"""A change to one key of one job, as plain data."""

from __future__ import annotations

from ..base.plain_data import PlainData
from .marks import with_references

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.model import PolicyLocation

# Whether a change or a note counts now, or would if nothing were in observe mode.
ENFORCED = "enforced"  # both
OBSERVED = "observed"  # only then
INTERIM = "interim"  # only now: something that is being observed would replace it


class Change(PlainData):
    """It gives a command or a `MY.Attribute` a value, takes its value away, or adds a clause to it.

    A value is what HTCondor is to see once macros are expanded. It may hold marks.
    """

    __slots__ = ("is_clause", "is_private", "key", "locations", "mode", "public", "value")

    def __init__(
        self,
        key: str,
        value: str,
        locations: tuple[PolicyLocation, ...] = (),
        public: str | None = None,
        is_clause: bool = False,
        mode: str = ENFORCED,
    ) -> None:
        self.key = key
        self.value = value  # empty to take it away
        self.locations = locations  # several if rules add up; none if it only serves another change
        self.public = public and with_references(public)  # what the audit record may show of it
        self.is_clause = is_clause  # the job's own expression stays, and this is ANDed onto it
        self.is_private = False  # it is built from what the audit record must not show
        self.mode = mode

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Change) and self.value == other.value and super().__eq__(other)
        )

    def __hash__(self) -> int:
        return hash(self.value)

    def in_mode(self, mode: str) -> Change:
        change = Change(self.key, self.value, self.locations, self.public, self.is_clause, mode)
        change.is_private = self.is_private
        return change


def with_clause(expression: str, clause: str, expanded: str = "") -> str:
    """`expanded` is the expression without its macros, if it has any."""
    own = f"({expression})" if _closes_early(expanded or expression) else expression
    return f"({own}) && {clause}"


def _closes_early(text: str) -> bool:
    """As in `A ) || ( B`, which relies on the parentheses that the real binary adds."""
    depth = 0
    for char in "".join(text.replace('\\"', "").split('"')[::2]) if ")" in text else "":
        depth += (char == "(") - (char == ")")
        if depth < 0:
            return True
    return False
