"""The primitive edit `unset`, for the shim."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .appending import Editor


def unset(editor: Editor, key: str) -> None:
    """An empty command is none. Where the job has the attribute, the hand-over asks what it would be."""
    command = editor.job.command(key)
    names = [command.name, *command.attributes] if command else [key]
    if names[0] == "accounting_group" and not editor.job.ignoring_unknowns().has("accounting_group_user"):
        editor.withdraw("MY.AcctGroupUser")  # which an `accounting` rule sets with the group
    for name in names:
        editor.withdraw(name)
    known = editor.job.ignoring_unknowns()
    if any(map(known.text, names)) or not editor.job.macros.is_complete:
        editor.write(names[0], "")
    if names[0] == "requirements" and known.text(names[1]):
        editor.write(names[1], "")  # this one attribute is worked out anew when it is empty
