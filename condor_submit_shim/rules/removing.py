"""The primitive edit `unset`, for the shim."""

from __future__ import annotations

from ..classad.quoting import quote
from ..submission.accounting import USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .appending import Editor


def unset(editor: Editor, key: str) -> None:
    """An empty command is none. Where the job has the attribute, the hand-over asks what it would be."""
    command = editor.job.command(key)
    names = [command.name, *command.attributes] if command else [key]
    if names[0] == "accounting_group":
        _unset_login(editor)
    for name in names:
        editor.withdraw(name)
    known = editor.job.ignoring_unknowns()
    if any(map(known.text, names)) or not editor.job.macros.is_complete:
        editor.write(names[0], "")
    if names[0] == "requirements" and known.text(names[1]):
        editor.write(names[1], "")  # this one attribute is worked out anew when it is empty


def _unset_login(editor: Editor) -> None:
    """An `accounting` rule sets it with the group. A user that it has overridden must not come back."""
    if not editor.job.ignoring_unknowns().has("accounting_group_user"):
        editor.withdraw(USER)
    elif editor.edited_job().ignoring_unknowns().text(USER) == quote(editor.job.submission.submitter.user):
        unset(editor, "accounting_group_user")
