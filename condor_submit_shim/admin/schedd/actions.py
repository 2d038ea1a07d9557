"""Each action as lines of the transform. One that is not in EXPORTS is reported as left out."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...actions.accounting import valid_name
from ...expression import machine_attribute, tokenize
from ...policy.model import Rule
from ...quoting import literal, quote
from ...submission.commands import COMMANDS, STRING, as_expression, is_attribute, shown, twin_of
from . import NotExportable
from .conditions import GRID_TYPE, MATCHES_MACHINES, has
from .requirements import add_clause, has_clause, text_of
from .transform import REFUSAL, Transform

if TYPE_CHECKING:
    from ...actions.set import Value
    from ...policy.model import Template


def _refuse(out: Transform, rule: Rule, matched: str, message: Template) -> None:
    text = out.string(message, lambda it: f"{' '.join(it.split())} [{rule.name}]")
    out.write(out.applies(rule, matched, "refusal", "false"), f"EVALSET {REFUSAL} {text}")


def _set(
    out: Transform, rule: Rule, matched: str, values: dict[str, Value], where_absent: bool = False
) -> None:
    for key, value in values.items():
        try:
            attribute, text, is_string = _attribute(out, key, value)
            wanted = out.flag(f"{matched} && !({has(key)})") if where_absent else matched
        except NotExportable as reason:
            out.left_out.append(f"rule {rule.name}, {shown(key)}: {reason}")
            continue
        ours = out.keep(text, evaluate=is_string)
        flag = out.applies(rule, wanted, attribute.lower(), f"unparse({attribute}) =?= unparse({ours})")
        out.write(flag, f"COPY {ours} {attribute}")


def _attribute(out: Transform, key: str, value: Value) -> tuple[str, str, bool]:
    """The attribute's name and text, and whether that is to be evaluated to a string."""
    kind, template = value
    attribute = key if is_attribute(key) else twin_of(key.lower())
    if attribute and attribute[3:].lower() != "requirements":
        if kind == "expression" and (is_attribute(key) or as_expression(key, "x") == "x"):
            return attribute[3:], out.expression(template), False
        if kind == "string" or (COMMANDS[key][0] == STRING and "$" not in "".join(template)):
            return attribute[3:], out.string(template), True
        expression = as_expression(key, out.expression(template))
        if expression and "$" not in "".join(template):
            return attribute[3:], expression, False
    raise NotExportable("only condor_submit can turn this command into attributes")


def _provenance(out: Transform, rule: Rule, matched: str, _: bool) -> None:
    host = literal(quote(out.host))
    # Late materialization shows us a cluster first, and then each of its jobs.
    own = f"SubmitHost =?= {host} && SubmitClusterID =?= ClusterId && isUndefined(SubmitterGlobalJobId)"
    first = out.flag(f"{matched} && (isUndefined(SubmitHost) || isUndefined(SubmitClusterID) || {own})")
    out.write(
        out.applies(rule, first, "provenance", "false"),
        f"SET SubmitHost {host}",
        "EVALSET SubmitClusterID ClusterId",
        "EVALSET SubmitProcID ProcId",
    )
    out.left_out.append(f"rule {rule.name}, provenance: of grid jobs, only Condor-C's carry it further")


def _accounting(out: Transform, rule: Rule, matched: str, setting: tuple[Template, str]) -> None:
    template, mode = setting
    ours, login = out.string(template, valid_name), out.string(["", "user", ""], valid_name)
    asked, asked_user = _request(out)
    nice = literal(quote(out.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user")))
    honoured = f'{asked} != ""' if mode == "keep" else f"{asked} == {nice}"
    if mode == "if-member":

        def choices(user: Any, separator: str) -> str:
            return separator.join(
                dict.fromkeys(valid_name(out.fill(template, user, group=it)) for it in user.groups)
            )

        honoured += f' || stringListIMember({asked}, {out.users.column(lambda it: choices(it, " "))}, " ")'
        denied = out.flag(f'{matched} && {asked} != "" && !({honoured})')
        message = (
            f'strcat(Owner, " may not charge the accounting group ", {asked}, "; use one of: ", '
            f"{out.users.column(lambda it: choices(it, ', '))})"
        )
        out.write(out.applies(rule, denied, "refusal", "false"), f"EVALSET {REFUSAL} {message}")
    group = out.keep(f"({honoured}) ? {asked} : {ours}")
    user = out.keep(f'{asked_user} != "" ? {asked_user} : {login}' if mode == "keep" else login)
    whole = f'strcat({group}, ".", {user})'
    flag = out.applies(rule, matched, "accounting", f"AccountingGroup =?= {whole}")
    out.write(
        flag, f"COPY {group} AcctGroup", f"COPY {user} AcctGroupUser", f"EVALSET AccountingGroup {whole}"
    )
    out.write(
        out.flag(f'{flag} && !({honoured}) && JobUniverse == 9 && {GRID_TYPE} == "condor"'),
        *(f"DEFAULT remote_{name} undefined" for name in ("AcctGroup", "AcctGroupUser", "AccountingGroup")),
    )


def _request(out: Transform) -> tuple[str, str]:
    """Attributes with the group and the user that the job asks for; see submission/accounting.py."""
    group, user, whole = (
        out.keep(f'isString({name}) ? {name} : ""')
        for name in ("AcctGroup", "AcctGroupUser", "AccountingGroup")
    )

    def ends_in(name: str) -> str:
        return f'size({whole}) > size({name}) && substr({whole}, -size({name}) - 1) =?= strcat(".", {name})'

    asked = out.keep(
        f'{whole} == "" || ({group} == "" && {whole} == {user}) ? {group} : '
        f'{group} != "" && substr({whole}, 0, size({group}) + 1) =?= strcat({group}, ".") ? {group} : '
        f'{user} != "" && {ends_in(user)} ? substr({whole}, 0, -size({user}) - 1) : '
        f"{ends_in('Owner')} ? substr({whole}, 0, -size(Owner) - 1) : "
        f'replace("[.][^.]*$", {whole}, "")'
    )
    return asked, out.keep(
        f'{asked} != "" && size({whole}) > size({asked}) ? substr({whole}, size({asked}) + 1) : {user}'
    )


def _require(out: Transform, rule: Rule, matched: str, template: Template) -> None:
    clause = out.expression(template)
    present = has_clause(text_of(out.keep(f"({clause})", evaluate=False)))
    named = {machine_attribute(token) for _, token in tokenize("".join(template))}
    unpin = [pin for pin in ("arch", "opsys") if named & _LIFTS[pin]]
    flag = out.applies(rule, out.flag(f"{matched} && {MATCHES_MACHINES}"), f"require {rule.name}", "false")
    # Tested when its turn comes, because an earlier rule may have added the same clause.
    out.write(
        flag,
        f"EVALMACRO present = {present} =?= true",
        "if ! $(present)",
        *add_clause(clause, unpin),
        "endif",
    )


def _run_on(out: Transform, rule: Rule, matched: str, names: list[str]) -> None:
    tests = []
    for platform in (out.policy.platforms[name] for name in names):
        test = f"TARGET.OpSys == {quote(platform.opsys)} && TARGET.Arch == {quote(platform.arch)}"
        tests.append(f"{test} && ({out.expression(platform.require)})" if platform.require else test)
    # `builds` may have narrowed it to some of these platforms.
    one = (
        '"(?:", ' + ', "|", '.join(text_of(out.keep(f"({test})", evaluate=False)) for test in tests) + ', ")"'
    )
    present = out.flag(has_clause(rf'{one}, "|\(", {one}, "(?: \|\| ", {one}, ")+\)"'))
    flag = out.applies(rule, out.flag(f"{matched} && {MATCHES_MACHINES}"), "run_on", present)
    clause = tests[0] if len(tests) == 1 else f"({') || ('.join(tests)})"
    out.placing.append((flag, [f"if ! {present}", *add_clause(clause, ["arch", "opsys"]), "endif"]))


# Requirements that name one of these are not tied to the submit host's Arch, or its OpSys.
_LIFTS = {
    "arch": {"arch"},
    "opsys": {"opsys", "opsysandver", "opsyslongname", "opsysshortname", "opsysname", "opsyslegacy"},
}

EXPORTS: dict[str, Callable[[Transform, Rule, str, Any], None]] = {
    "refuse": _refuse,
    "default": lambda out, rule, matched, values: _set(out, rule, matched, values, where_absent=True),
    "set": _set,
    "accounting": _accounting,
    "provenance": _provenance,
    "require": _require,
    "run_on": _run_on,
}
