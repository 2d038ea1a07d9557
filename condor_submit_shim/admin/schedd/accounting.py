"""`accounting` at the schedd. It reads a request as submission/accounting.py does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...actions.accounting import valid_name
from ...policy.model import Rule
from ...submission.submitter import Submitter
from .conditions import GRID_TYPE
from .syntax import string
from .transform import REFUSAL, Transform

if TYPE_CHECKING:
    from ...policy.model import Template

_ATTRIBUTES = {"their_group": "AcctGroup", "their_user": "AcctGroupUser", "their_whole": "AccountingGroup"}
_GROUP, _USER, _WHOLE = (f"$({name})" for name in _ATTRIBUTES)


def _begins_with(name: str) -> str:
    return f'{name} != "" && substr({_WHOLE}, 0, size({name}) + 1) =?= strcat({name}, ".")'


def _before(name: str) -> str:
    """One branch of a conditional: the part of AccountingGroup before `.name`."""
    cut = f"-size({name}) - 1"
    return f'{name} != "" && substr({_WHOLE}, {cut}) =?= strcat(".", {name}) ? substr({_WHOLE}, 0, {cut})'


def _asked(out: Transform) -> str:
    """The group that the job asks for, or an empty string."""
    for macro, name in _ATTRIBUTES.items():
        out.define(macro, f'isString({name}) ? {name} : ""')
    only_a_user = f'{_GROUP} == "" && {_WHOLE} == {_USER}'
    return out.define(
        "asked",
        f'{_WHOLE} == "" || ({only_a_user}) || ({_begins_with(_GROUP)}) ? {_GROUP} : '
        f'{_before(_USER)} : {_before("Owner")} : replace("[.][^.]*$", {_WHOLE}, "")',
    )


def _kept_user(group: str, login: str) -> str:
    return f'{_begins_with(group)} ? substr({_WHOLE}, size({group}) + 1) : {_USER} != "" ? {_USER} : {login}'


def export(out: Transform, rule: Rule, matched: str, setting: tuple[Template, str]) -> None:
    template, mode = setting

    def choices(separator: str) -> str:
        def of(user: Submitter) -> str:
            names = (valid_name(out.fill(template, user, group=group)) for group in user.groups)
            return separator.join(dict.fromkeys(names))

        return out.users.column(of)

    asked = _asked(out)
    nice = string(out.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user"))
    test = f'{asked} != ""' if mode == "keep" else f"{asked} == {nice}"
    if mode == "if-member":
        test += f' || stringListIMember({asked}, {choices(" ")}, " ")'
    honoured = out.flag("honoured", test)
    if mode == "if-member":
        denied = out.flag("denied", f'{matched} && !{honoured} && {asked} != ""')
        message = (
            f'Owner, " may not charge the accounting group ", {asked}, "; use one of: ", {choices(", ")}'
        )
        out.contest("refusal", out.applies(rule, denied, "refusal"), f"EVALSET {REFUSAL} strcat({message})")

    group = f"({honoured} ? {asked} : {out.string(template, valid_name)})"
    login = out.string(["", "user", ""], valid_name)

    def user(group: str) -> str:
        return _kept_user(group, login) if mode == "keep" else login

    flag = out.applies(
        rule, matched, "accounting", f'AccountingGroup =?= strcat({group}, ".", {user(group)})'
    )
    at_home = out.flag("condor_c", f'!{honoured} && JobUniverse == 9 && {GRID_TYPE} == "condor"')
    out.contest(
        "accounting",
        flag,
        f"EVALSET AcctGroup {group}",
        f"EVALSET AcctGroupUser {user('AcctGroup')}",
        'EVALSET AccountingGroup strcat(AcctGroup, ".", AcctGroupUser)',
        f"if {at_home}",
        *(f"  DEFAULT remote_{name} undefined" for name in _ATTRIBUTES.values()),
        "endif",
    )
