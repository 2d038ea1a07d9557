"""What else has to change when a rule changes a command."""

from __future__ import annotations

from ..classad.quoting import quote, unquote
from ..job import accounting
from ..job.changes import Change
from ..job.known import requested
from ..language.words import list_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Protocol

    from ..job.job import Job
    from ..language.commands import Command
    from .draft import Draft

    class Editor(Protocol):
        job: Job
        edited: Job
        draft: Draft

        def write(self, key: str, value: str, public: str | None) -> None: ...
        def check_veto(self, key: str) -> None: ...


def write_command(editor: Editor, command: Command, change: Change) -> None:
    draft, job, value = editor.draft, editor.job, change.value
    is_accounting = value and command.name in accounting.HALVES
    following = _accounting_after(editor, command, value) if is_accounting else {}
    for key, text in _making_way(editor, command, value):
        draft.store(Change(key, text))
    if value and command.name == "require_gpus":
        change.value = _with_gpu_limits(editor.edited, command, value)
    draft.store(change)
    # An attribute beats the command that would set it, so it has to follow. Where only
    # HTCondor can tell its value, the hand-over asks.
    for attribute in command.attributes:
        if was_changed := draft.change(attribute):
            draft.withdraw(attribute)
        expression = (
            command.as_expression(value) if value and (was_changed or job.spelling(attribute)) else None
        )
        if expression:
            public = change.public and (command.as_expression(change.public) or None)
            editor.write(attribute, expression, public)
    for attribute, text in following.items():
        editor.write(attribute, quote(text), quote(text) if change.public == value else None)


def _accounting_after(editor: Editor, command: Command, value: str) -> dict[str, str]:
    """The attributes that must follow one of `accounting.HALVES`."""
    job = editor.edited
    if command.name == "accounting_group":
        *halves, whole = map(editor.draft.change, accounting.ATTRIBUTES)
        if not (whole and any(halves)):  # spelled out by an `accounting` rule; the job's own gives way
            return {}
        user = unquote(job.text(accounting.USER)) or job.text("accounting_group_user")
        return {accounting.SUBMITTER: f"{value}.{user or job.submission.submitter.user}"}
    if not (job.gives(accounting.SUBMITTER) or job.gives(accounting.GROUP)):
        return {}
    if group := requested(job)[0] or unquote(job.text(accounting.GROUP)):
        return {accounting.GROUP: group, accounting.SUBMITTER: f"{group}.{value}"}
    return {accounting.SUBMITTER: value}


def _making_way(editor: Editor, command: Command, value: str) -> Iterator[tuple[str, str]]:
    """The keys and values that take away the job's other commands for the same value."""
    job = editor.job
    # Past an empty command, the real binary may go on to another of its spellings.
    for spelling in command.spellings if not value else ():
        if spelling != command.name and job.spelling(spelling):
            yield spelling, ""
    for rival in command.rivals:
        if editor.draft.change(rival) or job.gives(rival):
            yield rival, ""
    if command.name in ("executable", "arguments") and job.uses_shell and not editor.draft.change("shell"):
        yield "arguments", f'"-c {list_word(job.text("shell"))}"'
        yield "shell", ""
        if command.name == "arguments":
            yield "executable", "/bin/sh"
            yield "transfer_executable", "false"


def _with_gpu_limits(job: Job, command: Command, value: str) -> str:
    """HTCondor drops the clause of gpus_minimum_memory and its like if require_gpus names their property."""
    theirs, clauses = job.text(command.name).lower(), []
    for limit in filter(None, map(job.command, filter(job.uses, command.listed("feeds")))):
        name, operator = limit.listed("clause")
        if name.lower() in value.lower() and name.lower() not in theirs:
            clauses.append(f"{name} {operator} {limit.attributes[0].removeprefix('MY.')}")
    return " && ".join([f"({value})", *clauses]) if clauses else value
