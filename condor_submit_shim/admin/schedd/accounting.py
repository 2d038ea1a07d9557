"""`accounting` at the schedd. It reads a request as submission/accounting.py does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...actions.accounting import valid_name
from ...policy.model import Rule
from ...quoting import literal, quote
from ...submission.submitter import Submitter
from .conditions import GRID_TYPE
from .transform import REFUSAL, Transform

if TYPE_CHECKING:
    from ...policy.model import Template

_ATTRIBUTES = {"G": "AcctGroup", "U": "AcctGroupUser", "W": "AccountingGroup"}
_GIVEN = "; ".join(f'{short} = isString({name}) ? {name} : ""' for short, name in _ATTRIBUTES.items())


def _begins_with(name: str) -> str:
    return f'{name} != "" && substr(W, 0, size({name}) + 1) =?= strcat({name}, ".")'


def _before(name: str) -> str:
    """One branch of a conditional: the part of AccountingGroup before `.name`."""
    cut = f"-size({name}) - 1"
    return f'{name} != "" && substr(W, {cut}) =?= strcat(".", {name}) ? substr(W, 0, {cut})'


# The group that the job asks for, or "".
_ASKED = (
    f'[{_GIVEN}; Asked = W == "" || (G == "" && W == U) || ({_begins_with("G")}) ? G : '
    f'{_before("U")} : {_before("Owner")} : replace("[.][^.]*$", W, "")].Asked'
)


def _kept_user(group: str, login: str) -> str:
    return (
        f"[{_GIVEN}; Chosen = {group}; "
        f'Kept = {_begins_with("Chosen")} ? substr(W, size(Chosen) + 1) : U != "" ? U : {login}].Kept'
    )


def export(out: Transform, rule: Rule, matched: str, setting: tuple[Template, str]) -> None:
    template, mode = setting

    def choices(separator: str) -> str:
        def of(user: Submitter) -> str:
            names = (valid_name(out.fill(template, user, group=group)) for group in user.groups)
            return separator.join(dict.fromkeys(names))

        return out.users.column(of)

    nice = literal(quote(out.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user")))
    test = 'Request != ""' if mode == "keep" else f"Request == {nice}"
    if mode == "if-member":
        test += f' || stringListIMember(Request, {choices(" ")}, " ")'
    honoured = out.flag("honoured", f"[Request = {_ASKED}; Honoured = {test}].Honoured")
    if mode == "if-member":
        denied = out.flag("denied", f'{matched} && !{honoured} && {_ASKED} != ""')
        message = (
            f'Owner, " may not charge the accounting group ", {_ASKED}, "; use one of: ", {choices(", ")}'
        )
        out.contest("refusal", out.applies(rule, denied, "refusal"), f"EVALSET {REFUSAL} strcat({message})")

    group = f"{honoured} ? {_ASKED} : {out.string(template, valid_name)}"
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
