"""Sets `AcctGroup`, `AcctGroupUser` and `AccountingGroup` (`<group>.<user>`), in agreement; see
[accounting](#accounting).
"""

from __future__ import annotations

from ...base.errors import NotSet, Unsure
from ...classad.quoting import guarded, quote, unguarded, unquote
from ...language.escaping import inert, literal
from ...language.lines import SPACE
from ...policy.schemas import BOOLEAN, TEXT, fields
from ...submission import accounting
from ...submission.accounting import ATTRIBUTES, GROUP, SUBMITTER, USER
from ..edits import REFUSAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...policy.fields import Field
    from ...policy.model import Template
    from ...submission.submitter import Submitter
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

    Setting = tuple[Template, str]  # the group, and what to do about one that the user asks for

_MODES = ("override", "keep", "if-member")
_WITH_SUBGROUPS = "if-member, with subgroups"
SCHEMA = fields({"group": TEXT, "requested": {"enum": list(_MODES)}, "subgroups": BOOLEAN}, "group")

_COMMANDS = {"accounting_group", "accounting_group_user", "nice_user"}
_REQUESTS = ("accounting_group", "accountinggroup", GROUP.lower(), SUBMITTER.lower())


def read(field: Field) -> Setting:
    given = field.fields("group", "requested", "subgroups", required=("group",))
    requested = given.get("requested")
    mode = requested.choice(*_MODES) if requested else "override"
    if "subgroups" in given and given["subgroups"].boolean():
        if mode != "if-member":
            given["subgroups"].fail("subgroups is for `requested: if-member`; add that, or remove this")
        mode = _WITH_SUBGROUPS
    return given["group"].template(), mode


def apply(editor: JobEditor, setting: Setting) -> None:
    template, mode = setting
    subgroups, mode = mode == _WITH_SUBGROUPS, mode.partition(",")[0]
    login = guarded(_valid_name(editor.submission.submitter.user))
    try:
        group, user = _request(editor, mode, login)
    except Unsure as reason:
        _without_knowing(editor, mode, guarded(_valid_name(editor.fill(template))), login, reason)
        return
    if mode == "if-member" and group and group != accounting.nice_group(editor.job):
        group = _if_member(editor, template, editor.job.expand(group), subgroups)
    _charge(editor, group or literal(guarded(_valid_name(editor.fill(template)))), user or literal(login))
    if not group:
        _keep_at_home(editor)


def _valid_name(name: str) -> str:
    """HTCondor rejects white space in a group or a user."""
    return "".join("_" if char in SPACE else char for char in name)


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


def _if_member(editor: JobEditor, template: Template, group: str, subgroups: bool) -> str:
    submitter = editor.submission.submitter
    allowed = []
    for name in submitter.groups:
        try:
            allowed.append(_valid_name(editor.fill(template, group=name)))
        except NotSet:  # a table has no entry for this group
            pass
    for name in allowed:
        if name.lower() == group.lower() or (subgroups and group.lower().startswith(f"{name.lower()}.")):
            return literal(guarded(name + _valid_name(group[len(name) :])))
    choices = ", ".join(dict.fromkeys(allowed))
    editor.note(
        REFUSAL, f"{submitter.user} may not charge the accounting group {group}; use one of: {choices}"
    )
    return ""


def _charge(editor: JobEditor, group: str, user: str) -> None:
    known = editor.job.ignoring_unknowns()
    certain = known is editor.job
    derived = accounting.from_commands(known, editor.submission.submitter.user)
    for key, text in {GROUP: group, USER: user, SUBMITTER: f"{group}.{user}"}.items():
        given = known.simplify(known.text(key), rows=True) if known.spelling(key) else quote(derived[key])
        if certain and given == quote(text) and not editor.changes.keys() & _COMMANDS:
            editor.withdraw(key)
        else:
            editor.write(key, _string(text))


def _without_knowing(editor: JobEditor, mode: str, ours: str, login: str, reason: Unsure) -> None:
    """Let the real binary, which can read all of it, test for a request."""
    is_nice = "$(nice_user:$(NiceUser:false))"
    if mode == "keep" and _is_lone_expression(editor):
        split = literal(quote(rf"[.](\Q{login}\E|[^.]*)$"))
        editor.write(GROUP, f'replace({split}, AccountingGroup, "")')
        editor.write(USER, "substr(AccountingGroup, size(AcctGroup) + 1)")
    elif mode == "keep":
        editor.support("shim.nice", f"{is_nice} ? 1 : 0")
        _unless_nice(editor, "accounting_group", inert(ours.replace("\0\0", "")), "", _REQUESTS)
    else:
        if mode == "if-member":
            editor.undecided(reason)
        # With a group of its own, HTCondor ignores nice_user.
        editor.support("shim.nice", f'{is_nice} && "$(accounting_group)$(AccountingGroup)" == "" ? 1 : 0')
        nice = accounting.nice_group(editor.job)
        _unless_nice(editor, GROUP, _string(literal(ours)), _string(literal(nice)))
        editor.write(USER, _string(literal(login)))
        _unless_nice(
            editor, SUBMITTER, _string(literal(f"{ours}.{login}")), _string(literal(f"{nice}.{login}"))
        )
    if mode != "keep" or not any(map(editor.job.ignoring_unknowns().spelling, _REQUESTS)):
        _keep_at_home(editor)


def _unless_nice(editor: JobEditor, key: str, text: str, if_nice: str, unless: tuple[str, ...] = ()) -> None:
    """A look-up, and not an `if`, which would see that nice_user is there but not its value in a row."""
    editor.write(key, f"$(shim.{key}.$INT(shim.nice))", unless=unless)
    editor.changes[key.lower()].public = text
    editor.support(f"shim.{key}.0", text)
    editor.support(f"shim.{key}.1", if_nice)


def _string(text: str) -> str:
    return unguarded(quote(text))


def _is_lone_expression(editor: JobEditor) -> bool:
    """Whether the job has a computed +AccountingGroup, which the other two can be computed from."""
    job = editor.job
    if job is not job.ignoring_unknowns() or not job.spelling(SUBMITTER):
        return False
    text = job.simplify(job.text(SUBMITTER), rows=True)
    return bool(text) and unquote(text) is None and "acctgroup" not in text.lower()


def _keep_at_home(editor: JobEditor) -> None:
    """Condor-C would forward our group to a pool that has never heard of it."""
    job = editor.job.ignoring_unknowns()
    if job.grid_resource[:1] == ["condor"]:
        for attribute in ATTRIBUTES:
            key = "MY.remote_" + attribute.removeprefix("MY.")
            if not job.text(key):
                editor.write(key, "undefined")


# At the schedd, where a request is read from the ad as submission/accounting.py reads it from the file.

_NO_SPACES = (r"\s", "_")
_NAMES = ("AcctGroup", "AcctGroupUser", "AccountingGroup")


def export(schedd: Schedd, setting: Setting) -> None:
    from ..conditions import grid_type

    template, mode = setting
    _, user, whole = _parts(schedd.define)
    nice = schedd.quote(schedd.setting("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user"))
    is_taken_away = f"{schedd.was_unset('accounting_group')} && ({schedd.has('accounting_group')})"
    asked = schedd.frozen("asked", f'{is_taken_away} ? "" : {asked_for(schedd.define)}')
    honoured = (
        f'({asked} != "" ? {asked} : undefined)'
        if mode == "keep"
        else f"({asked} == {nice} ? {nice} : undefined)"
    )
    if mode.startswith("if-member"):
        allowed = _export_membership(schedd, template, asked, honoured, mode == _WITH_SUBGROUPS)
        honoured = f"({honoured} ?: {allowed})"
    honoured = schedd.define("honoured", honoured)
    charged = schedd.define(
        "charged",
        f"isString({honoured}) ? {honoured} : {schedd.replaced(schedd.string(template), _NO_SPACES)}",
    )
    if any(word in "".join(template[1::2]) for word in ("group]", "group|")) or "group" in template[1::2]:
        schedd.needs_account(f"!isString({honoured})")

    login = schedd.replaced("Owner", _NO_SPACES)
    if mode == "keep":
        theirs = f"{_begins_with(whole, asked)} ? substr({whole}, size({asked}) + 1) : "
        theirs += f'{user} != "" ? {user} : {login}'
        login = schedd.frozen("user", f"{schedd.was_unset('accounting_group_user')} ? {login} : {theirs}")
    at_home = [f"DEFAULT remote_{name} undefined" for name in _NAMES]
    lines = [
        f"EVALSET AcctGroup {charged}",
        f"EVALSET AcctGroupUser {login}",
        'EVALSET AccountingGroup strcat(AcctGroup, ".", AcctGroupUser)',
        *schedd.keeping_text("AcctGroup"),
        *schedd.keeping_text("AccountingGroup"),
        *schedd.only_if(f'!isString({honoured}) && {grid_type.IN_AD} == "condor"', at_home),
    ]
    reads = {"acctgroup", "acctgroupuser", "accountinggroup"} if mode != "override" else set()
    lines = schedd.only_if(f"isString({honoured}) || {schedd.are_set(template)}", lines)
    shows = f'AccountingGroup =?= strcat({charged}, ".", {login})'
    schedd.write(lines, *ATTRIBUTES, reads=reads, shows=shows, is_settled=True, uses=template)


def _export_membership(schedd: Schedd, template: Template, asked: str, nice: str, subgroups: bool) -> str:
    """The allowed group that the job asks for, as the policy spells it. Any other request is refused."""

    def choices(separator: str) -> str:
        def of(user: Submitter) -> str:
            names = (_valid_name(schedd.for_user(template, user, group=group)) for group in user.groups)
            return separator.join(dict.fromkeys(filter(None, names)))

        return f'({schedd.per_user(("choices", template, separator), of)} ?: "")'

    pattern = schedd.quote(r"(?:^| )([^ ]+) (?:[^ ]+ )*?= \1" + (r"((?:\.[^ ]*)?)$" if subgroups else "()$"))
    both = f'strcat({choices(" ")}, " = ", {asked})'
    allowed = f'(regexp({pattern}, {both}, "i") ? regexps({pattern}, {both}, "\\\\1\\\\2", "i") : undefined)'
    is_other = f'{asked} != "" && !isString({nice}) && !isString({allowed})'
    message = (
        f'strcat(Owner, " may not charge the accounting group ", {asked}, "; use one of: ", {choices(", ")})'
    )
    schedd.refuse_if(f"{is_other} && {schedd.account_is_known}", message)
    return allowed


def asked_for(define: Callable[[str, str], str]) -> str:
    """The group that the job asks for, or an empty string."""
    group, user, whole = _parts(define)

    def before(name: str) -> str:
        cut = f"-size({name}) - 1"
        return f'{name} != "" && substr({whole}, {cut}) =?= strcat(".", {name}) ? substr({whole}, 0, {cut})'

    is_named = f'{whole} == "" || ({group} == "" && {whole} == {user}) || ({_begins_with(whole, group)})'
    rest = f'{before(user)} : {before("Owner")} : replace("[.][^.]*$", {whole}, "")'
    return define("asked", f"{is_named} ? {group} : {rest}")


def _parts(define: Callable[[str, str], str]) -> list[str]:
    return [define(name.lower(), f'isString({name}) ? {name} : ""') for name in _NAMES]


def _begins_with(whole: str, name: str) -> str:
    return f'{name} != "" && substr({whole}, 0, size({name}) + 1) =?= strcat({name}, ".")'


def keys(_: Setting) -> list[str]:
    return list(ATTRIBUTES)
