"""Expands the macros of one job, and notes which it has read. That is how jobs are told apart."""

from __future__ import annotations

from ..base import limits, reasons
from ..base.errors import OverLimit, Unsure
from ..base.plain_data import PlainData
from ..language.macro_set import COUNTERS, DIGITS, JOB_COUNTERS, NUMBERED_LATER, ROW_COUNTERS
from ..language.macros import expand, find_reference, simplify, with_dollars
from . import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from ..language.description import Statement
    from ..language.macros import Lookup

    T = TypeVar("T")

STATEMENT = "<statement>"  # in `reads`: the answer holds for this queue statement alone
# In place of a number that is not known yet, such as $(Cluster). They have every digit but the 1.
_STAND_INS = dict.fromkeys(("cluster", "clusterid"), "830527946")
_STAND_INS |= {"submit_time": "830527964", "year": "830524796", "month": "830524769", "day": "830529746"}
_OTHER_STAND_INS = dict.fromkeys(_STAND_INS, "1")


class JobId(PlainData):
    """The `step`th job of the `nth` selected row of the queue statement with this index."""

    __slots__ = ("nth", "statement", "step")

    def __init__(self, statement: int, nth: int = 0, step: int = 0) -> None:
        self.statement = statement
        self.nth = nth
        self.step = step


class Expansion:
    def __init__(self, statement: Statement, id: JobId, reads: set[str]) -> None:
        self.statement = statement
        self.id = id
        self.reads = reads
        self._stand_ins: dict[str, str] | None = None
        self._has_used_stand_in = False
        self._plain: dict[str, tuple[str, list[str]]] = {}  # by text: its outline, and the macros in it

    def outline(self, text: str, rows: bool = True) -> str:
        """Submit language, expanded. Counters become marks, as does what cannot be known.

        Without `rows`, so do queue variables, and the statement's items stay unread.
        """
        if "$" not in text:
            return text
        if rows and (plain := self._plainly(text)) is not None:
            return plain
        text = self._within_limits(simplify, text, self._without_counters if rows else self._without_rows)
        if "$" not in text:
            return text
        spans: list[tuple[int, int]] = []
        blanked, at = text, 0
        while reference := find_reference(blanked, at):
            begin, at, function, body = reference
            if function or body.upper() != "DOLLAR":
                spans = [*(span for span in spans if not begin <= span[0] < at), (begin, at)]
                # It may be part of another reference's name, as in $(size_$(Step)).
                blanked = blanked[:begin] + "_" * (at - begin) + blanked[at:]
                at = 0 if "$" in blanked[:begin] else at
        for begin, end in sorted(spans, reverse=True):
            text = text[:begin] + marks.mark(text[begin:end]) + text[end:]
        return with_dollars(text)

    def exact(self, text: str) -> str:
        """The text without marks. Raises Unsure."""
        return marks.replaced(text, self._expanded)

    def for_any_cluster(self, work: Callable[[], T], agree: Callable[[T, T], T | None] | None = None) -> T:
        """Within `work`, a number that is not known yet is some digits. If it met one, it runs again
        with others. The results must be equal, or `agree` must give what both come to. Raises Unsure."""
        if self._stand_ins:
            return work()
        try:
            self._stand_ins, self._has_used_stand_in = _STAND_INS, False
            first = work()
            if not self._has_used_stand_in:
                return first
            self._stand_ins = _OTHER_STAND_INS
            second = work()
            if (result := agree(first, second) if agree else first if first == second else None) is None:
                raise Unsure(reasons.CLUSTER_NUMBER)
            return result
        finally:
            self._stand_ins = None

    def recording(self, work: Callable[[], T]) -> tuple[T, set[str]]:
        """The result, and what was read for it. That is added to `reads` as well."""
        before = self.reads
        self.reads = own = set[str]()
        try:
            return work(), own
        finally:
            before |= own
            self.reads = before

    def field(self, name: str) -> str:
        """The unexpanded text of a queue variable."""
        self.reads.add(name)
        value = self.statement.rows()[self._row()][self.statement.column_of(name)]
        if value is None:
            raise Unsure(reasons.SHORT_ROW)
        return value

    def _plainly(self, text: str) -> str | None:
        """The usual case of `outline`, done faster: each reference is a name, whose text has no other."""
        if known := self._plain.get(text):  # a condition, an action and the stamp all ask for the same
            self.reads.update(known[1])
            return known[0]
        (result, *pieces), names = text.split("$("), []
        for piece in pieces:
            written, closes, rest = piece.partition(")")
            name = written.lower()
            is_a_name = closes and name.isascii() and name.isidentifier() and name != "dollar"
            if not is_a_name or "$" in result + rest:
                return None
            if name in DIGITS and name not in self.statement.description.names:
                result += marks.mark(f"$({written})") + rest
                continue
            try:
                value = self._without_counters(name) or ""
            except Unsure:
                return None
            result += value + rest
            names.append(name)
        if "$" in result:
            return None
        self._plain[text] = result, names
        return result

    def _expanded(self, reference: str) -> str:
        value = self._exactly(name) if (name := reference[2:-1].lower()) in DIGITS else None
        return value if value and value.isdigit() else self._within_limits(expand, reference, self._exactly)

    def _within_limits(self, how: Callable[[str, Lookup], str], text: str, lookup: Lookup) -> str:
        """A text that grows too large costs only the rules that read it, and is not tried again."""
        overruns = self.statement.description.overruns
        if text not in overruns:
            try:
                return how(text, lookup)
            except OverLimit as problem:
                if len(overruns) >= limits.OVERRUNS:
                    raise
                overruns[text] = Unsure(reasons.PAST_A_LIMIT, problem=str(problem))
        raise overruns[text].again()

    def _without_rows(self, name: str) -> str | None:
        if name in self.statement.queue.variables:
            self.reads.add(STATEMENT)
            raise Unsure(reasons.MACRO, name=name)
        return self._without_counters(name)

    def _without_counters(self, name: str) -> str | None:
        statement = self.statement
        if name in statement.queue.variables:
            return self.field(name)
        if statement.description.is_unread and name not in COUNTERS:
            raise Unsure(reasons.DESCRIPTION)
        if name not in COUNTERS or name in statement.description.names:
            self.reads.add(name)
        is_built_in = name in ("cluster", "process") or (name == "item" and not statement.queue.mode)
        if is_built_in and name in statement.macros.values:
            raise Unsure(reasons.MACRO, name=name)  # versions differ on whose wins
        return statement.macros.lookup(name)

    def _exactly(self, name: str) -> str | None:
        if name not in self.statement.macros.values and name not in self.statement.queue.variables:
            if name in COUNTERS:
                return str(self._counter(name))
            if name == "jobid":
                return "$(Cluster).$(Process)"
            if name in NUMBERED_LATER and self._stand_ins:
                self._has_used_stand_in = True
                return self._stand_ins[name]
        return self._without_counters(name)

    def _row(self) -> int:
        selected = self.statement.selected()
        if not selected:
            raise Unsure(reasons.NO_ITEMS)
        return selected[self.id.nth]

    def _counter(self, name: str) -> int:
        steps = self.statement.steps()  # without it the jobs could not be told apart
        if name in JOB_COUNTERS and steps * len(self.statement.rows()) > limits.NUMBERED_JOBS:
            problem = f"a rule reads the numbers of more than {limits.NUMBERED_JOBS} jobs"
            raise Unsure(reasons.PAST_A_LIMIT, problem=problem)
        self.reads.add(name)
        row = self._row()
        if name in ROW_COUNTERS:
            return row
        if name == "step":
            return self.id.step
        return self.statement.first_process() + self.id.nth * steps + self.id.step


def same_but_for_stand_ins(first: str, second: str) -> str | None:
    """For `for_any_cluster`: one text, with marks, that gives both."""
    checked = first
    for name, digits in _STAND_INS.items():
        if digits in first:
            first = first.replace(digits, marks.mark(f"$({name.title()})"))
            checked = checked.replace(digits, _OTHER_STAND_INS[name])
    return first if checked == second else None
