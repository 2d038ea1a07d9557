"""The export. A request is read from the ad as job/known.py reads it from the file."""

from __future__ import annotations

from ...job.accounting import ATTRIBUTES
from ..conditions import grid_type
from .membership import allowed_group_at_schedd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...policy.model import Template
    from ..back_ends import Schedd

_NO_SPACES = (r"\s", "_")
_NAMES = ("AcctGroup", "AcctGroupUser", "AccountingGroup")


def charge(schedd: Schedd, template: Template, mode: str, subgroups: bool) -> None:
    _, user, whole = _parts(schedd.define)
    nice = schedd.quote(schedd.setting("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user"))
    is_taken_away = f"{schedd.was_unset('accounting_group')} && ({schedd.has('accounting_group')})"
    asked = schedd.frozen("asked", f'{is_taken_away} ? "" : {asked_for(schedd.define)}')
    honoured = (
        f'({asked} != "" ? {asked} : undefined)'
        if mode == "keep"
        else f"({asked} == {nice} ? {nice} : undefined)"
    )
    if mode == "if-member":
        allowed = allowed_group_at_schedd(schedd, template, asked, honoured, subgroups)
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
    looks_made = f'AccountingGroup =?= strcat({charged}, ".", {login})'
    schedd.write(lines, *ATTRIBUTES, reads=reads, looks_made=looks_made, is_settled=True, uses=template)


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
