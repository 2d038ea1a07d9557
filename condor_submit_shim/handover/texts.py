"""The text that each job gets for each macro that we set.

A macro that we set stays set for the jobs that follow, and cannot be removed. So once any job has a
change to it, every job gets a text: the change, or what comes to the same as no change. The user's
other macros may refer to it; those are pointed at a copy of the user's own text, `shim.was.*`.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import quote
from ..job import accounting
from ..job.changes import with_clause
from ..job.expansion import JobId
from ..job.job import Job
from ..language.commands import canonical, command_for, is_attribute, spellings
from ..language.macro_set import BUILT_IN
from ..language.macros import macros_in, names_in
from .escaping import spelled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.changes import Change
    from ..language.description import Statement
    from ..submission.submission import Submission

WAS = "shim.was."
_USUAL_RESOURCES = ("cpus", "disk", "gpus", "memory")


class Texts:
    def __init__(self, keys: dict[str, str], submission: Submission) -> None:
        """`keys` has those that some job has a change to, by their name in lower case."""
        self._submission = submission
        names = submission.description.names
        # For each, the macro that we set: itself, or a spelling of the user's that would beat it.
        self.macros = {
            name: next((other for other in spellings(name) if other in names or other == name), name)
            for name in keys
        }
        self._hidden = set(self.macros.values())
        self.copied: set[str] = set()  # those of them whose copy some text refers to
        self._redirected: dict[str, str] = {}

    def of(self, statement: Statement, name: str, change: Change | None) -> str:
        if change and not change.is_clause:
            return spelled(change.value, self.redirected) or when_absent(name)
        own = self.own(statement, name)
        if change:
            expanded = self._job(statement).text(name, rows=False) if "$" in own else own
            return self.redirected(with_clause(own, spelled(change.value), expanded))
        return self.redirected(own or self._derived(statement, name)) or when_absent(name)

    def own(self, statement: Statement, name: str) -> str:
        """The user's text, under whichever spelling they chose."""
        for spelling in spellings(name):
            if spelling in statement.queue.variables:
                return f"$({spelling})"
            if spelling in statement.macros.values:
                return statement.macros.values[spelling]
        return ""

    def still_used(self, statement: Statement, name: str) -> str:
        """An empty text that reads all that the user's own did, or that would be reported as unused."""
        for spelling in spellings(name):
            if spelling in statement.queue.variables or self._uses_a_macro(statement, spelling):
                return self.redirected(f"$SUBSTR({spelling},0,0)")
            if spelling in statement.macros.values:
                break
        return ""

    def copy(self, statement: Statement, macro: str) -> str:
        return self.redirected(statement.macros.values.get(macro, BUILT_IN.get(macro, "")))

    def referring(self) -> list[str]:
        """The user's macros that refer to one of ours. One that no command reaches can stay as it is."""
        references = self._submission.description.references()
        referring = {name for name, text in references if self._hidden & macros_in(text)} - self._hidden
        if not referring:
            return []
        reached = {
            name
            for name, _ in references
            if "_" in name or is_attribute(name) or command_for(canonical(name))
        }
        for _ in references:
            texts = [text for name, text in references if name in reached]
            more = {name for text in texts for name in macros_in(text)} - reached
            if any(_computes_a_name(text) for text in texts):
                return sorted(referring)
            if not more:
                break
            reached |= more
        return sorted(referring & reached)

    def redirected(self, text: str) -> str:
        if "$" not in text:
            return text
        if (known := self._redirected.get(text)) is not None:
            return known
        result = text
        for begin, end in sorted(names_in(text), reverse=True):
            if (name := text[begin:end].lower()) in self._hidden:
                result = result[:begin] + WAS + result[begin:]
                self.copied.add(name)
        if len(self._redirected) < 1000:
            self._redirected[text] = result
        return result

    def _uses_a_macro(self, statement: Statement, macro: str) -> bool:
        text, names = statement.macros.values.get(macro, ""), statement.description.names
        return "$" in text and not names.isdisjoint(macros_in(text))

    def _derived(self, statement: Statement, name: str) -> str:
        """Left empty, an attribute of accounting would beat the commands. See also leaks.py."""
        attribute = next((each for each in accounting.ATTRIBUTES if each.lower() == name), None)
        try:
            text = accounting.from_commands(self._job(statement))[attribute] if attribute else ""
        except Unsure:  # the real binary rejects such a nice_user
            return ""
        return spelled(quote(text)) if text else ""

    def _job(self, statement: Statement) -> Job:
        return Job(self._submission, JobId(statement.index))


def _computes_a_name(text: str) -> bool:
    """As in $(size_$(kind)), or it may."""
    return any("$" in piece.partition(")")[0] for piece in text.split("(")[1:])


def when_absent(key: str) -> str:
    """The real binary crashes on an empty request for a custom resource."""
    is_custom = key.lower().startswith("request_") and key[8:].lower() not in _USUAL_RESOURCES
    return "undefined" if is_custom else ""
