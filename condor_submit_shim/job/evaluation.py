"""Evaluates expressions in the ad that a job will have.

An expression that names only the job's own constants has its value now. Any other is *open*: what it
comes to today only proves that it can be so much.
"""

from __future__ import annotations

from ..base import limits, reasons
from ..base.errors import Unsure
from ..classad.expression import UNDEFINED, UNKNOWN, evaluate, names_in, number
from ..classad.logic import is_in_brackets, operands_of
from ..language.command_table import UPDATED
from .ad import attribute_of, own_attribute
from .values import Value, constants_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .job import Job

UNLIMITED = 1 << 40
_SCALARS = (bool, int, float, str)
_UPDATED = tuple(UPDATED.lower().split())
# HTCondor's own default requests are open too. They count at today's value, or no plain job could be decided.
ALWAYS_THERE = (
    *("requestcpus", "requestmemory", "requestdisk", "owner", "jobuniverse", "jobprio"),
    *("clusterid", "procid", "iwd", "cmd", "acctgroup", "acctgroupuser", "accountinggroup"),
)


class Scope:
    """An expression, with every attribute that it depends on."""

    def __init__(self, job: Job, expression: str) -> None:
        """Raises Unsure."""
        self.job = job
        self.expression = expression
        self.attributes: dict[str, str | None] = {}
        self._sizes: dict[str, int] = {}
        try:
            self._size_of(expression)
        except RecursionError:
            raise Unsure(reasons.LARGE_EXPRESSION, limit=limits.EXPRESSION_CHARS) from None

    def value(self, assumed: dict[str, str] | None = None, part: str = "") -> Any:
        """Today's: a boolean, a number or a string; UNDEFINED for anything else, `error` included.

        It may be asked for a `part` of the expression, and with other values for some attributes.
        """
        value = self._evaluate(part or self.expression, {**self.attributes, **(assumed or {})})
        return value if type(value) in _SCALARS else UNDEFINED

    def result(self) -> Any:
        """The same, or a list of those. Raises Unsure for `error`, and for what no job can be given."""
        value = self._evaluate(self.expression, self.attributes)
        items = value if isinstance(value, list) else [value]
        if value is UNDEFINED or all(type(item) in _SCALARS and _is_finite(item) for item in items):
            return value
        raise Unsure(reasons.NO_RESULT)

    def _evaluate(self, expression: str, attributes: dict[str, str | None]) -> Any:
        under_way: list[str] = []

        def lookup(token: str) -> Any:
            name = token.lower().removeprefix("my.")
            if name.startswith("target."):
                return UNDEFINED
            if name not in attributes or name in under_way or name == "currenttime":
                return UNKNOWN
            under_way.append(name)
            try:
                text = attributes[name]
                return UNDEFINED if text is None else evaluate(text, lookup)
            finally:
                under_way.pop()

        value = evaluate(expression, lookup)
        return _with_bindings(expression, attributes) if value is UNKNOWN else value

    def is_open(self, expression: str) -> bool:
        """For the expression itself, or one of its attributes'."""
        pending, seen = [expression], set()
        while pending:
            for name, is_call in names_in(pending.pop()):
                if is_call or name in seen:
                    if name in ("time", "random"):
                        return True
                    continue
                seen.add(name)
                own = None if "." in name else own_attribute(self.job, name)
                if name.startswith(_UPDATED) or not (own or name in ALWAYS_THERE):
                    return True
                pending.append(own or "")
        return False

    def _size_of(self, expression: str) -> int:
        """With its attributes written out. Forty that each double the last would never be evaluated."""
        size = len(expression)
        for name, is_call in names_in(expression):
            if is_call and name == "eval":
                raise Unsure(reasons.EVAL)
            name = name.partition(".")[0]
            if not is_call and name not in ("target", "other"):
                if name not in self._sizes:
                    self._sizes[name] = 0
                    self.attributes[name] = attribute_of(self.job, name)
                    self._sizes[name] = self._size_of(self.attributes[name] or "")
                size += self._sizes[name]
        if size > limits.EXPRESSION_CHARS:
            raise Unsure(reasons.LARGE_EXPRESSION, limit=limits.EXPRESSION_CHARS)
        return size


def evaluated(job: Job, value: Value) -> Value:
    """What an expression comes to; or the same value, marked as open."""
    expression = value.expression or ""
    if number(expression) is not None:
        return value
    if expression.startswith("{"):
        value.items = constants_in(expression)
        return value
    if "$$(" not in expression and (result := _constant(job, expression)) is not UNDEFINED:
        known = Value.of(result)
        known.arithmetic = "" if value.strip("0123456789.+-*/() ") else value
        return known
    value.is_open = True
    return value


def _constant(job: Job, expression: str) -> Any:
    """Its value; UNDEFINED if it is open, as `time() - QDate` is. Raises Unsure."""
    try:
        scope = Scope(job, expression)
    except Unsure as reason:
        # A word alone would pass for one that names nothing.
        if reason.code in (reasons.FROM_THE_SCHEDD, reasons.EVAL) and not expression.isidentifier():
            return UNDEFINED
        raise
    return UNDEFINED if scope.is_open(expression) else scope.value()


def range_of(job: Job, expression: str) -> tuple[float, float]:
    """Of an open expression: what it can surely be, and what it cannot pass."""
    try:
        today = None if "$$(" in expression else Scope(job, expression).value()
    except Unsure:
        today = None
    return today if type(today) in (int, float) else 0, _ceiling(job, expression)  # type: ignore[return-value]


def _ceiling(job: Job, expression: str) -> float:
    """As in `min({..., 4096})`."""
    function, bracket, rest = expression.partition("(")
    listed = rest.rstrip().removesuffix(")").strip()
    is_one_call = function.strip().lower() == "min" and is_in_brackets(bracket + rest)
    if not (is_one_call and is_in_brackets(listed, "{")) or "$$(" in expression:
        return UNLIMITED
    ceilings: list[float] = [UNLIMITED]
    for operand in operands_of(listed[1:-1], ","):
        if (value := _constant(job, operand)) is UNDEFINED:
            value = _ceiling(job, operand)
        ceilings += [value] if type(value) in (int, float) else []
    return min(ceilings)


def _with_bindings(expression: str, attributes: dict[str, str | None]) -> Any:
    from ..classad import bindings  # they take longer to load than a whole submission

    try:
        value = bindings.evaluate(expression, {name: text for name, text in attributes.items() if text})
    except (bindings.MissingBindings, ValueError) as error:
        raise Unsure(reasons.EXPRESSION, problem=str(error)) from None
    return UNDEFINED if value is None else value


def _is_finite(value: object) -> bool:
    return not isinstance(value, float) or value - value == 0
