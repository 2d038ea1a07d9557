"""`accounting`: whom the pool charges. AcctGroup, AcctGroupUser and AccountingGroup always agree."""

from __future__ import annotations

from ..errors import Unsure
from ..quoting import literal, quote, unquote
from ..submission import accounting
from ..submission.accounting import ATTRIBUTES, GROUP, SUBMITTER, USER
from ..submission.commands import spellings
from ..submission.lines import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field
    from ..policy.model import Template

    Setting = tuple[Template, str]

_NICE = tuple(spellings("nice_user"))
_REQUESTS = (*spellings("accounting_group"), GROUP.lower(), SUBMITTER.lower())


def read(field: Field) -> Setting:
    fields = field.fields("group", "requested", required=("group",))
    requested = fields.get("requested")
    mode = requested.choice("override", "keep", "if-member") if requested else "override"
    return fields["group"].template(), mode


def apply(draft: Draft, setting: Setting) -> None:
    template, mode = setting
    ours = valid_name(draft.fill(template))
    login = valid_name(draft.submission.submitter.user)
    try:
        group, user = _request(draft, mode, login)
    except Unsure as reason:
        _without_knowing(draft, mode, ours, login, reason)
        return
    if mode == "if-member" and group and group != accounting.nice_group(draft.job):
        group = _if_member(draft, template, draft.job.expand(group))
    _charge(draft, group or literal(ours), user or literal(login))
    if not group:
        _keep_at_home(draft)


def valid_name(name: str) -> str:
    """HTCondor rejects white space in a group or a user."""
    return "".join("_" if char in SPACE else char for char in name)


def _request(draft: Draft, mode: str, login: str) -> tuple[str, str]:
    """The part of the user's request that `mode` looks at."""
    job = draft.job
    nice = accounting.nice_group(job) if accounting.is_nice(job) else ""
    if mode == "override" and not nice:
        return "", ""
    if mode == "keep":
        # An attribute that we set now would outrank what a later, unreadable part asks for.
        job.statement.description.statements[-1].scope.defined("accounting_group")
    group, user = accounting.requested(job, login)
    if nice and group in ("", nice):  # with any other group, HTCondor ignores nice_user
        return nice, user if mode == "keep" else ""
    return {"keep": (group, user), "if-member": (group, ""), "override": ("", "")}[mode]


def _if_member(draft: Draft, template: Template, group: str) -> str:
    submitter = draft.submission.submitter
    allowed = [valid_name(draft.fill(template, group=name)) for name in submitter.groups]
    for name in allowed:
        if name.lower() == group.lower():
            return literal(name)
    choices = ", ".join(dict.fromkeys(allowed))
    draft.refuse(f"{submitter.user} may not charge the accounting group {group}; use one of: {choices}")
    return ""


def _charge(draft: Draft, group: str, user: str) -> None:
    seen = draft.job.as_seen()
    certain = seen is draft.job
    derived = accounting.from_commands(seen, draft.submission.submitter.user)
    for key, text in {GROUP: group, USER: user, SUBMITTER: f"{group}.{user}"}.items():
        given = seen.simplify(seen.raw(key), rows=True) if seen.mentions(key) else quote(derived[key])
        if certain and given == quote(text):
            draft.leave(key)
        else:
            draft.set(key, quote(text))


def _without_knowing(draft: Draft, mode: str, ours: str, login: str, reason: Unsure) -> None:
    """Let the real binary, which can read all of it, test for a request."""
    if mode == "keep" and _is_lone_expression(draft):
        split = literal(quote(rf"[.](\Q{login}\E|[^.]*)$"))
        draft.set(GROUP, f'replace({split}, AccountingGroup, "")')
        draft.set(USER, "substr(AccountingGroup, size(AcctGroup) + 1)")
    elif mode == "keep":
        draft.set("accounting_group", literal(ours), unless=(*_REQUESTS, *_NICE))
    else:
        if mode == "if-member":
            draft.doubt(reason)
        for key, text in {GROUP: ours, USER: login, SUBMITTER: f"{ours}.{login}"}.items():
            draft.set(key, literal(quote(text)), unless=_NICE)
    if mode != "keep" or not any(map(draft.job.mentions, _REQUESTS)):
        _keep_at_home(draft)


def _is_lone_expression(draft: Draft) -> bool:
    """Whether the job has a computed +AccountingGroup, which the other two can be computed from."""
    job = draft.job
    if job is not job.as_seen() or not job.mentions(SUBMITTER):
        return False
    text = job.simplify(job.raw(SUBMITTER), rows=True)
    return bool(text) and unquote(text) is None and "acctgroup" not in text.lower()


def _keep_at_home(draft: Draft) -> None:
    """Condor-C would forward our group to a pool that has never heard of it."""
    job = draft.job.as_seen()
    if job.grid_resource[:1] == ["condor"]:
        for attribute in ATTRIBUTES:
            key = "MY.remote_" + attribute.removeprefix("MY.")
            if not job.raw(key):
                draft.set(key, "undefined")
