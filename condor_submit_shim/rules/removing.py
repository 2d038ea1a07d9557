"""The primitive edit `unset`, for the shim."""

from __future__ import annotations

from ..classad.quoting import quote
from ..job.accounting import USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .consequences import Editor


def unset(editor: Editor, key: str) -> None:
    """An empty command is none. Where the job has the attribute, the hand-over asks what it would be."""
    job, command = editor.job, editor.job.command(key)
    names = [command.name, *command.attributes] if command else [key]
    editor.check_veto(names[0])  # before an earlier rule's change is withdrawn
    if names[0] == "accounting_group":
        _unset_login(editor)
    for name in names:
        editor.draft.withdraw(name)
    if any(map(job.gives, names)):
        editor.write(names[0], "", "")
    if names[0] == "requirements" and job.gives(names[1]):
        editor.write(names[1], "", "")  # this one attribute is worked out anew when it is empty
    for retry in command.listed("feeds") if command and command.unit else ():
        if editor.edited.uses(retry):
            editor.write(retry, "", "")


def _unset_login(editor: Editor) -> None:
    """An `accounting` rule sets it with the group. A user that it has overridden must not come back."""
    if not editor.job.has("accounting_group_user"):
        editor.draft.withdraw(USER)
    elif editor.edited.text(USER) == quote(editor.job.submission.submitter.user):
        unset(editor, "accounting_group_user")
