"""Stores what `rewrite` makes of a job's accounting group, its user, or the two in one."""

from __future__ import annotations

from ...classad.quoting import quote_guarded
from ...job.accounting import GROUP, SUBMITTER, from_commands
from ...job.known import known_value
from ..removing import unset

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...language.commands import Command
    from ..consequences import Editor


def rename(editor: Editor, key: str, command: Command, old: str, new: str) -> None:
    job = editor.edited
    # +AcctGroup and +AcctGroupUser alone charge no one.
    is_charged = job.gives(SUBMITTER) or from_commands(job)[SUBMITTER]
    if not new:
        unset(editor, key)
    elif key.lower() == SUBMITTER.lower():
        if is_charged:
            editor.write(SUBMITTER, quote_guarded(new), None)
    elif not is_charged:
        editor.write(command.attributes[0], quote_guarded(new), None)
    elif command.name == "accounting_group_user":
        editor.write(command.name, new, None)
    elif job.gives(SUBMITTER):
        dot_and_user = job.exact(known_value(job, SUBMITTER) or "").removeprefix(old)
        if job.gives(GROUP) or job.gives(command.name):
            editor.write(GROUP, quote_guarded(new), None)
        editor.write(SUBMITTER, quote_guarded(new + dot_and_user), None)
    elif job.text(command.name):
        editor.write(command.name, new, None)
    else:
        editor.write(GROUP, quote_guarded(new), None)
