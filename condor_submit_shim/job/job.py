"""One job: which keys it gives, and under which of their names."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import unquote
from ..language.commands import command_for, is_attribute, shown, spellings
from ..language.lines import SPACE
from ..language.macros import find_reference
from . import marks
from .changes import with_clause
from .expansion import STATEMENT, Expansion, JobId

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..language.commands import Command
    from ..submission.submission import Submission
    from .changes import Change

CHANGE_TO = "="  # in `reads`, before a key: the answer depends on whether a rule has changed it
_SHELL = {"executable": "/bin/sh", "transfer_executable": "false"}  # what `shell` stands for
_UNCHANGED: Mapping[str, Change] = {}


class Job:
    """A key is a submit command or `MY.Attribute`. Any answer may raise Unsure instead."""

    def __init__(self, submission: Submission, id: JobId, reads: set[str] | None = None) -> None:
        self.submission = submission
        self.statement = submission.description.statements[id.statement]
        self.expansion = Expansion(self.statement, id, set() if reads is None else reads)
        self.changes = _UNCHANGED  # by key, in lower case

    def edited(self, changes: Mapping[str, Change]) -> Job:
        """The job as these changes leave it. A reference to a macro still sees the user's own text."""
        job = Job.__new__(Job)
        job.submission, job.statement, job.expansion = self.submission, self.statement, self.expansion
        job.changes = {**self.changes, **changes} if self.changes else changes
        return job

    @property
    def is_edited(self) -> bool:
        return self.changes is not _UNCHANGED

    def command(self, key: str) -> Command | None:
        return command_for(key, self.submission.extended)

    def has(self, key: str) -> bool:
        """Whether it gives `key` a value, in any of the ways that come to the same."""
        command = self.command(key)
        if not command:
            return self.gives(key)
        if command.name.startswith("request_") and self._is_undefined(command):
            return False
        for each in (command, *filter(None, map(self.command, command.rivals))):
            if self.gives(each.name) or any(map(self.gives, each.attributes)):
                return True
        if command.name == "request_memory":
            return self.uses_vm_memory
        if command.name == "accounting_group_user" and self.gives("MY.AccountingGroup"):
            whole_name = unquote(self.text("MY.AccountingGroup"))  # GROUP.USER, unless it is an expression
            return whole_name is None or "." in self.exact(marks.with_zeros(whole_name))
        return command.name in ("executable", "arguments") and self.uses_shell

    def gives(self, key: str) -> bool:
        """Whether it gives this very key a value. Its row is read only if the rows differ in that."""
        name = self.spelling(key)
        if name is None:
            return False
        if name not in self.changes and self._is_plainly_given(name):
            return True
        text = self.text(key, rows=False)
        if marks.is_all_marks(text):
            text = marks.with_zeros(self.text(key))
            is_never_empty = "$RANDOM_" in marks.with_references(text)
            if marks.is_all_marks(text) and not is_never_empty:
                text = self.exact(text).strip(SPACE)
        return bool(text) and not (is_attribute(key) and text.lower() == "undefined")

    def text(self, key: str, rows: bool = True) -> str:
        """This very key's text, expanded as by `Expansion.outline`; empty if there is none."""
        name = self.spelling(key)
        if name is None:
            return ""
        change = self.changes.get(name)
        if change and not change.is_clause:
            return change.value
        if name not in self.statement.queue.variables:
            own = self.statement.macros.values.get(name, "")
        else:
            own = self.expansion.field(name) if rows else f"$({name})"
        own = self.expansion.outline(own, rows).strip(SPACE)
        return with_clause(own, change.value) if change else own

    def exact(self, text: str) -> str:
        """One of its texts without marks."""
        return self.expansion.exact(text) if marks.START in text else text

    def value(self, key: str) -> str:
        """Exact, and without a string's quotes. A command and its attribute are one value."""
        command = self.command(key)
        if attribute := self.winning_attribute(key):
            expression = self.exact(self.text(attribute))
            string = unquote(expression)
            if string is None and command and command.is_text:
                raise Unsure(reasons.NOT_A_STRING, key=shown(attribute))
            return expression if string is None else string
        if command or not is_attribute(key):
            return self.exact(self.command_text(command.name if command else key))
        return ""

    def command_text(self, name: str) -> str:
        """As `text`, and with what `shell` and `vm_memory` stand for."""
        if name == "request_memory" and self.uses_vm_memory:
            return self.text(name) or self.text("vm_memory")
        if name in (*_SHELL, "arguments") and self.uses_shell:
            return _SHELL.get(name) or f"-c {self.text('shell')}"
        return self.text(name)

    def is_true(self, command: str) -> bool:
        """A boolean command, which is false if it is not given."""
        text = self.value(command).lower()
        if text in ("", "false", "true"):
            return text == "true"
        from ..language.functions import integer  # it needs the ClassAd evaluator

        if (number := integer(text)) is None:
            raise Unsure(reasons.NOT_A_BOOLEAN, key=command)
        return bool(number)

    def winning_attribute(self, key: str) -> str | None:
        """The attribute that gives `key` its value, if one does. It beats the command."""
        command = self.command(key)
        for attribute in command.attributes if command else [key] if is_attribute(key) else ():
            if self.gives(attribute):
                return attribute
        return None

    def spelling(self, key: str) -> str | None:
        """The macro or the change that holds `key`, even an empty one."""
        statement, reads = self.statement, self.expansion.reads
        if self.changes is not _UNCHANGED:
            reads.add(CHANGE_TO + (name := key.lower()))
            if name in self.changes:
                return name
            if name[:3] == "my." and (command := self.command(key)):
                reads.add(CHANGE_TO + command.name)
                if command.name in self.changes and not self.changes[command.name].is_clause:
                    return None  # a change to the command replaces the job's own attribute
        if statement.description.is_unread:
            raise Unsure(reasons.DESCRIPTION)
        for name in spellings(key):
            if name in statement.description.names:
                if name in statement.queue.variables:
                    reads.add(STATEMENT)
                    return name
                reads.add(name)
                if name in statement.macros.values:
                    return name
        return None

    def names(self) -> list[str]:
        """All its macros, queue variables and changes."""
        if self.statement.description.is_unread:
            raise Unsure(reasons.DESCRIPTION)
        self.expansion.reads.add(STATEMENT)
        return list(
            dict.fromkeys([*self.statement.macros.values, *self.statement.queue.variables, *self.changes])
        )

    def place(self, key: str) -> str:
        """`FILE:LINE` of the line that sets `key`."""
        return self.statement.place(*spellings(key))

    def may_have(self, names: list[str]) -> bool:
        """A quick way to rule out macros, given in lower case, that no job of the submission has."""
        description = self.statement.description
        if description.is_unread or not description.names.isdisjoint(names):
            return True
        if self.is_edited:
            self.expansion.reads.update([CHANGE_TO + name for name in names])
        return not self.changes.keys().isdisjoint(names)

    def uses(self, command: str) -> bool:
        """Whether this host's HTCondor has the command, and the job gives it."""
        row = self.command(command)
        return row is not None and self.gives(command) and not self.submission.host.is_before(*row.since)

    @property
    def uses_shell(self) -> bool:
        """Whether `shell` stands in for its executable and arguments."""
        return self.uses("shell") and not self.submission.arguments.interactive

    @property
    def uses_vm_memory(self) -> bool:
        """Whether HTCondor would take that for a request_memory that the job lacks."""
        return self.gives("vm_memory") and self.gives("vm_type")

    @property
    def transfers_executable(self) -> bool:
        return self.value("transfer_executable")[:1] not in ("f", "F")

    def _is_undefined(self, request: Command) -> bool:
        """As in `request_memory = undefined`, which leaves the job without that attribute."""
        name = self.spelling(request.name)
        if name is None or (name not in self.changes and self._is_plainly_given(name)):
            return False
        return self.text(name).lower() == "undefined" and not self.winning_attribute(request.name)

    def _is_plainly_given(self, name: str) -> bool:
        """Whether its text begins with a character of its own, or with a queue variable that no row lacks."""
        statement = self.statement
        if name not in statement.queue.variables:
            text = statement.macros.values[name].lstrip(SPACE)
            if text[:1] not in "$uU":  # which may begin `undefined`
                return True
            reference = find_reference(text) if text[:2] == "$(" and statement.queue.variables else None
            if not reference or (name := reference[3].lower()) not in statement.queue.variables:
                return False
        self.expansion.reads.add(STATEMENT)
        return statement.always_gives(name)
