"""Sets `AcctGroup`, `AcctGroupUser` and `AccountingGroup` (`<group>.<user>`), in agreement; see
[accounting](#accounting).
"""

from __future__ import annotations

from ...base.errors import NotSet
from ...classad.quoting import guarded, quote, quote_guarded
from ...job import accounting
from ...job.accounting import ATTRIBUTES, GROUP, SUBMITTER, USER, valid_name
from ...job.known import requested
from ...job.universe import grid_resource_of
from ...policy.options import BOOLEAN, TEMPLATE, choice, fields, optional, required
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

    Setting = tuple[Template, str, bool]  # the group; what to do about one that the user asks for; subgroups


def _check_subgroups(setting: Setting, field: Field) -> None:
    _, mode, subgroups = setting
    if subgroups and mode != "if-member":
        field.at("subgroups").fail("subgroups is for `requested: if-member`; add that, or remove this")


def apply(editor: JobEditor, setting: Setting) -> None:
    template, mode, subgroups = setting
    group, user = _request(editor, mode)
    if mode == "if-member" and group and group != accounting.nice_group(editor.job):
        from ..accounting.membership import allowed_group

        group = allowed_group(editor, template, editor.job.exact(group), subgroups)
    user = user or guarded(valid_name(editor.submission.submitter.user))
    try:
        _charge(editor, group or guarded(valid_name(editor.filler.text(template))), user)
    except NotSet as missing:
        raise editor.for_lack_of(missing, *accounting.HALVES) from None
    if not group:
        _keep_at_home(editor)


def _request(editor: JobEditor, mode: str) -> tuple[str, str]:
    """The part of the user's request that `mode` looks at. What an earlier rule has taken away is none."""
    changes = filter(None, map(editor.draft.change, accounting.HALVES))
    taken_away = {change.key.lower(): change for change in changes if not change.value}
    job = editor.routed.edited(taken_away) if taken_away else editor.routed
    nice = accounting.nice_group(job) if job.is_true("nice_user") else ""
    if mode == "override" and not nice:
        return "", ""
    group, user = requested(job)
    if "accounting_group_user" in taken_away:  # the job's +AccountingGroup still has it
        user = ""
    if nice and group in ("", nice):  # with any other group, HTCondor ignores nice_user
        return nice, user if mode == "keep" else ""
    return {"keep": (group, user), "if-member": (group, ""), "override": ("", "")}[mode]


def _charge(editor: JobEditor, group: str, user: str) -> None:
    draft, job = editor.draft, editor.routed
    if (earlier := draft.change("accounting_group_user")) and earlier.value:
        draft.withdraw(earlier.key)  # or it would come back, should a later rule unset the group
    derived = accounting.from_commands(job)
    for key, text in {GROUP: group, USER: user, SUBMITTER: f"{group}.{user}"}.items():
        given = job.text(key) if job.spelling(key) else quote(derived[key])
        # With a half changed, the whole is too, so that it follows a later rule's command.
        others = (*accounting.COMMANDS, GROUP, USER) if key == SUBMITTER else accounting.COMMANDS
        if given == quote(text) and not any(map(draft.change, others)):
            draft.withdraw(key)
        else:
            editor.write(key, quote_guarded(text), quote_guarded(text))


def _keep_at_home(editor: JobEditor) -> None:
    """Condor-C would forward our group to a pool that has never heard of it."""
    if grid_resource_of(editor.routed)[:1] == ["condor"]:
        for attribute in ATTRIBUTES:
            key = "MY.remote_" + attribute.removeprefix("MY.")
            if not editor.job.text(key):
                editor.write(key, "undefined", "undefined")


def export(schedd: Schedd, setting: Setting) -> None:
    from ..accounting.at_schedd import charge

    charge(schedd, *setting)


_OPTION = fields(
    required("group", TEMPLATE),
    optional("requested", choice("override", "keep", "if-member"), "override"),
    optional("subgroups", BOOLEAN, False),
)
PART = Action(
    _OPTION.checked(_check_subgroups),
    apply,
    export,
    keys=lambda _: list(ATTRIBUTES),
    templates=lambda setting: setting[:1],
)
