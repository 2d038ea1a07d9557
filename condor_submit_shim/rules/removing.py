"""The primitive edit `unset`, for the shim."""

from __future__ import annotations

from ..classad.quoting import quote
from ..job.accounting import GROUP, SUBMITTER, USER, from_commands
from ..job.known import requested

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .consequences import Editor


def unset(editor: Editor, key: str) -> None:
    command = editor.job.command(key)
    name = command.name if command else key
    editor.check_veto(name)  # before an earlier rule's change is withdrawn
    if name == "accounting_group":
        _unset_group(editor)
    elif name == "accounting_group_user":
        _unset_user(editor)
    else:
        _remove(editor, key)


def _remove(editor: Editor, key: str) -> None:
    """An empty command is none. Where the job has the attribute, the hand-over asks what it would be."""
    job, command = editor.job, editor.job.command(key)
    names = [command.name, *command.attributes] if command else [key]
    rivals = filter(None, map(job.command, command.rivals if command else ()))
    others = [rival.name for rival in rivals if names[1] in rival.attributes]  # for the same attribute
    for name in (*names, *others):
        editor.draft.withdraw(name)
    if any(map(job.gives, (*names, *others))):
        editor.write(names[0], "", "")
    if names[0] == "requirements" and job.gives(names[1]):
        editor.write(names[1], "", "")  # this one attribute is worked out anew when it is empty
    for retry in command.listed("feeds") if command and command.unit else ():
        if editor.edited.uses(retry):
            editor.write(retry, "", "")


def _unset_group(editor: Editor) -> None:
    """The user that `accounting` has set beside it goes too. One that it has overridden stays away."""
    job = editor.job
    is_login = editor.edited.text(USER) == quote(job.submission.submitter.user)
    if is_login and (job.gives("accounting_group_user") or job.gives(USER)):
        _remove(editor, "accounting_group_user")
    else:
        editor.draft.withdraw(USER)
    _remove(editor, "accounting_group")


def _unset_user(editor: Editor) -> None:
    """Where an attribute spells the name out, the login has to take the user's place in it."""
    job, login = editor.edited, editor.job.submission.submitter.user
    is_spelled_out = job.gives(SUBMITTER) or (job.gives(GROUP) and from_commands(job)[GROUP])
    group, user = requested(job) if is_spelled_out else ("", "")
    _remove(editor, "accounting_group_user")
    if editor.job.has("accounting_group_user"):
        editor.write("accounting_group_user", "", "")  # also if only its +AccountingGroup names one
    if user and group:
        for attribute, text in {GROUP: group, USER: login, SUBMITTER: f"{group}.{login}"}.items():
            editor.write(attribute, quote(text), None)
    elif user:
        _remove(editor, "accounting_group")
