"""Sets `AcctGroup`, `AcctGroupUser` and `AccountingGroup` (`<group>.<user>`), in agreement; see
[accounting](#accounting).
"""

from __future__ import annotations

from ...base.errors import Unsure
from ...classad.quoting import guarded, quote, quote_guarded
from ...language.escaping import literal
from ...policy.options import BOOLEAN, TEMPLATE, choice, fields, optional, required
from ...submission import accounting
from ...submission.accounting import ATTRIBUTES, GROUP, SUBMITTER, USER, valid_name
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

    Setting = tuple[Template, str, bool]  # the group; what to do about one that the user asks for; subgroups

_COMMANDS = {"accounting_group", "accounting_group_user", "nice_user"}


def _check_subgroups(setting: Setting, field: Field) -> None:
    _, mode, subgroups = setting
    if subgroups and mode != "if-member":
        field.at("subgroups").fail("subgroups is for `requested: if-member`; add that, or remove this")


def apply(editor: JobEditor, setting: Setting) -> None:
    template, mode, subgroups = setting
    login = guarded(valid_name(editor.submission.submitter.user))
    try:
        group, user = _request(editor, mode, login)
    except Unsure as reason:
        from ..accounting.unknown_request import charge

        if charge(editor, mode, guarded(valid_name(editor.fill(template))), login, reason):
            _keep_at_home(editor)
        return
    if mode == "if-member" and group and group != accounting.nice_group(editor.job):
        from ..accounting.membership import allowed_group

        group = allowed_group(editor, template, editor.job.expand(group), subgroups)
    _charge(editor, group or literal(guarded(valid_name(editor.fill(template)))), user or literal(login))
    if not group:
        _keep_at_home(editor)


def _request(editor: JobEditor, mode: str, login: str) -> tuple[str, str]:
    """The part of the user's request that `mode` looks at."""
    job = editor.job.with_texts(dict.fromkeys(_unset(editor), ""))
    nice = accounting.nice_group(job) if accounting.is_nice(job) else ""
    if mode == "override" and not nice:
        return "", ""
    if mode == "keep":
        # An attribute that we set now would outrank what a later, unreadable part asks for.
        job.statement.description.statements[-1].macros.defined("accounting_group")
    group, user = accounting.requested(job, login)
    if nice and group in ("", nice):  # with any other group, HTCondor ignores nice_user
        return nice, user if mode == "keep" else ""
    return {"keep": (group, user), "if-member": (group, ""), "override": ("", "")}[mode]


def _unset(editor: JobEditor) -> list[str]:
    """What an earlier rule has taken away is no request."""
    commands = [
        editor.job.command(name) for name, it in editor.changes.items() if name in _COMMANDS and not it.text
    ]
    return [name.lower() for it in commands if it for name in (it.name, *it.attributes)]


def _charge(editor: JobEditor, group: str, user: str) -> None:
    if (earlier := editor.changes.get("accounting_group_user")) and earlier.text:
        editor.withdraw(earlier.key)  # or it would come back, should a later rule unset the group
    known = editor.job.ignoring_unknowns()
    certain = known is editor.job
    derived = accounting.from_commands(known, editor.submission.submitter.user)
    for key, text in {GROUP: group, USER: user, SUBMITTER: f"{group}.{user}"}.items():
        given = known.simplify(known.text(key), rows=True) if known.spelling(key) else quote(derived[key])
        # With a half changed, the whole is too, so that it follows a later rule's command.
        changed = _COMMANDS | {GROUP.lower(), USER.lower()} if key == SUBMITTER else _COMMANDS
        if certain and given == quote(text) and not editor.changes.keys() & changed:
            editor.withdraw(key)
        else:
            editor.write(key, quote_guarded(text))


def _keep_at_home(editor: JobEditor) -> None:
    """Condor-C would forward our group to a pool that has never heard of it."""
    job = editor.job.ignoring_unknowns()
    if job.grid_resource[:1] == ["condor"]:
        for attribute in ATTRIBUTES:
            key = "MY.remote_" + attribute.removeprefix("MY.")
            if not job.text(key):
                editor.write(key, "undefined")


def export(schedd: Schedd, setting: Setting) -> None:
    from ..accounting.at_schedd import charge

    charge(schedd, *setting)


_OPTION = fields(
    required("group", TEMPLATE),
    optional("requested", choice("override", "keep", "if-member"), "override"),
    optional("subgroups", BOOLEAN, False),
)
PART = Action(_OPTION.checked(_check_subgroups), apply, export, keys=lambda _: list(ATTRIBUTES))
