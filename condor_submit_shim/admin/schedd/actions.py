"""Each action as lines of the transform. One that is not in EXPORTS is reported as left out."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ...expression import machine_attribute, tokenize
from ...placement import any_of, is_platform
from ...policy.model import Rule
from ...submission.commands import COMMANDS, STRING, as_expression, is_attribute, shown, twin_of
from . import NotExportable, accounting
from .conditions import MATCHES_MACHINES, has
from .requirements import add_clause, has_clause, text_of, text_of_some
from .syntax import printed, string
from .transform import REFUSAL, Transform

if TYPE_CHECKING:
    from ...actions.set import Value
    from ...policy.model import Template


def _refuse(out: Transform, rule: Rule, matched: str, message: Template) -> None:
    text = out.string(message, lambda it: f"{' '.join(it.split())} [{rule.name}]")
    out.contest("refusal", out.applies(rule, matched, "refusal"), f"EVALSET {REFUSAL} {text}")


def _set(
    out: Transform, rule: Rule, matched: str, values: dict[str, Value], where_absent: bool = False
) -> None:
    for key, value in values.items():
        try:
            attribute, text, is_string = _attribute(out, key, value)
            wanted = out.flag("absent", f"{matched} && !({has(key)})") if where_absent else matched
        except NotExportable as reason:
            out.left_out.append(f"rule {rule.name}, {shown(key)}: {reason}")
            continue
        already = f"{attribute} =?= {text}" if is_string else f"unparse({attribute}) =?= {printed(text)}"
        flag = out.applies(rule, wanted, attribute.lower(), already)
        out.write(flag, f"{'EVALSET' if is_string else 'SET'} {attribute} {text}")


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
    host = string(out.host)
    # Late materialization shows us a cluster first, and then each of its jobs.
    own = f"SubmitHost =?= {host} && SubmitClusterID =?= ClusterId && isUndefined(SubmitterGlobalJobId)"
    first = out.flag(
        "first", f"{matched} && (isUndefined(SubmitHost) || isUndefined(SubmitClusterID) || {own})"
    )
    out.write(
        out.applies(rule, first, "provenance"),
        f"EVALSET SubmitHost {host}",
        "EVALSET SubmitClusterID ClusterId",
        "EVALSET SubmitProcID ProcId",
    )
    out.left_out.append(f"rule {rule.name}, provenance: of grid jobs, only Condor-C's carry it further")


def _require(out: Transform, rule: Rule, matched: str, template: Template) -> None:
    clause = out.expression(template)
    named = {machine_attribute(token) for _, token in tokenize("".join(template))}
    unpin = [pin for pin in ("arch", "opsys") if named & _LIFTS[pin]]
    flag = out.applies(rule, out.flag("matched", f"{matched} && {MATCHES_MACHINES}"), f"require {rule.name}")
    # Tested when its turn comes, because an earlier rule may have added the same clause.
    test = f"EVALMACRO present = {has_clause(text_of(clause))} =?= true"
    out.write(flag, test, *add_clause(clause, unpin, "$(present)", _spare(out)))


def _run_on(out: Transform, rule: Rule, matched: str, names: list[str]) -> None:
    tests = [is_platform(out.policy.platforms[name], out.expression) for name in names]
    # `builds` may have narrowed it to some of these platforms.
    present = out.flag("present", has_clause(text_of_some(tests)))
    flag = out.applies(rule, out.flag("matched", f"{matched} && {MATCHES_MACHINES}"), "run_on", present)
    out.contest("run_on", flag, *add_clause(any_of(tests), ["arch", "opsys"], present, _spare(out)))


def _spare(out: Transform) -> str:
    return f"RequirementsBefore{len(out.reading)}"


# Requirements that name one of these are not tied to the submit host's Arch, or its OpSys.
_LIFTS = {
    "arch": {"arch"},
    "opsys": {"opsys", "opsysandver", "opsyslongname", "opsysshortname", "opsysname", "opsyslegacy"},
}

EXPORTS: dict[str, Callable[[Transform, Rule, str, Any], None]] = {
    "refuse": _refuse,
    "default": lambda out, rule, matched, values: _set(out, rule, matched, values, where_absent=True),
    "set": _set,
    "accounting": accounting.export,
    "provenance": _provenance,
    "require": _require,
    "run_on": _run_on,
}
