"""Puts a job's ad through the shim's own engine, with those rules that an ad can decide."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

from ...base.globs import is_pattern
from ...base.host import Host
from ...classad.tree import FALSE
from ...handover.escaping import literal
from ...job.universe import numbers
from ...language.commands import columns_of, shown
from ...policy.model import Policy, Rule
from ...policy.placeholders import evaluated_by
from ...rules import parts
from ...rules.accounting.at_schedd import nice_group
from ...rules.checks import CHECKS
from ...rules.dependencies import identity, placeholders_of, read_by, tested_by, written_by
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from . import record
from .ads import Ad
from .values import Given, Values, own_mentions, shown_by_an_ad, without_its_id

T = TypeVar("T")

_PLACE = {"owner", "jobuniverse", "wantdocker", "wantcontainer", "otherjobremoverequirements"}
_KINDS = 20_000  # of job, whose result is remembered
_NOT_IN_AN_AD = {
    "builds": "it needs the user's files",
    "run": "it starts a program",
    "options": "it gives condor_submit options",
}


class Rerun:
    def __init__(self, host: Host, *policies: Policy, also: tuple[str, ...] = ()) -> None:
        """`also` has further attributes on which a result depends."""
        self._host = host
        self.undecidable: dict[str, str] = {}  # by rule, with the reason
        self.policies = [self._for_ads(policy) for policy in policies]
        rules = [rule for policy in self.policies for rule in policy.rules]
        keys = {key for rule in rules for key in (*_looked_at(rule), *_written(rule))}
        self._mentions = "requirements" in keys
        self._has_paths = any("path" in columns_of(key) for key in keys)
        self.values = Values(keys - {"universe", "requirements"}, host)
        self.attributes = {*self.values.attributes, *_PLACE, *record.ATTRIBUTES, *also}
        self.attributes.update(["iwd"] * self._has_paths, ["requirements"] * self._mentions)

    def once_for_each_kind(self, work: Callable[[Ad], T]) -> Callable[[Ad], T]:
        """Most jobs are like many others in all that the rules look at."""
        names = sorted(self.attributes)

        @lru_cache(maxsize=_KINDS)
        def for_kind(texts: tuple[str | None, ...]) -> T:
            return work(Ad({name: text for name, text in zip(names, texts) if text is not None}))

        def for_job(ad: Ad) -> T:
            without_its_id(ad)
            return for_kind(tuple(map(ad.get, names)))

        return for_job

    def submission(self, ad: Ad, given: dict[str, Given], *words: str) -> Submission:
        lines = [f"universe = {_universe(ad)}"]
        lines += [f"{item.key} = {_as_a_line(item.text)}" for item in given.values()]
        if "otherjobremoverequirements" in ad:  # by which DAGMan's own job is known
            lines.append(f"MY.OtherJobRemoveRequirements = {literal(ad['otherjobremoverequirements'])}")
        if ad.get("maxjobretirementtime") == "0" and ad.string("acctgroup") == nice_group(self._host).head:
            lines.append("nice_user = true")
        if self._mentions:
            lines.append(f"requirements = {own_mentions(ad, record.record_of(ad))}")
        text, submitter = "\n".join([*lines, "queue\n"]), submitter_of(ad.string("owner"))
        return Submission.of_text(text, submitter, self._host, [*words, "job"], ad.string("iwd") or "/")

    def _for_ads(self, whole: Policy) -> Policy:
        policy = whole.with_rules([part for rule in whole.rules if (part := self._decidable_part(rule))])
        policy.checks = dict.fromkeys(CHECKS, "off")  # they are about a submit file's own text
        policy.user_defaults, policy.dag_nodes, policy.stamp, policy.export = False, "direct", False, {}
        return policy

    def _decidable_part(self, rule: Rule) -> Rule | None:
        if reason := next(self._obstacles(rule), ""):
            self.undecidable.setdefault(rule.name, reason)
            return None
        for action in rule.actions:
            if action.name in _NOT_IN_AN_AD:
                self.undecidable.setdefault(rule.name, _NOT_IN_AN_AD[action.name])
        return rule.without(*_NOT_IN_AN_AD)

    def _obstacles(self, rule: Rule) -> Iterator[str]:
        placeholders, asked_if_given = list[str](), list[str]()
        for name, setting in rule.conditions:
            part = parts.condition(name)
            yield from [f"an ad does not show `{name}`"] if isinstance(part.export, str) else ()
            placeholders += placeholders_of(part, setting)
            asked_if_given += setting if name == "has" else []
        for action in (action for action in rule.actions if action.name not in _NOT_IN_AN_AD):
            placeholders += placeholders_of(parts.action(action.name), action.setting)
            asked_if_given += action.setting if action.name == "default" else []
        if any(map(_needs_the_submission, placeholders)):
            yield "an ad does not show its author's environment, or the number of jobs"
        for key in sorted({*_looked_at(rule), *_written(rule)} - {"universe", "requirements", "initialdir"}):
            if is_pattern(key) or not shown_by_an_ad(key, self._host):
                yield f"an ad does not show {shown(key)}"
        for key in asked_if_given:
            if (found := shown_by_an_ad(identity(key), self._host)) and found.may_be_default != FALSE:
                yield f"an ad does not show whether its author set {shown(key)}"


@lru_cache(maxsize=_KINDS)
def submitter_of(owner: str) -> Submitter:
    """An owner who has no account here has no groups."""
    try:
        return Submitter.named(owner)
    except (KeyError, ValueError):
        return Submitter(owner)


def _looked_at(rule: Rule) -> set[str]:
    return tested_by(rule).union(
        *(read_by(action) for action in rule.actions if action.name not in _NOT_IN_AN_AD)
    )


def _written(rule: Rule) -> set[str]:
    keys = {key for action in rule.actions if action.name not in _NOT_IN_AN_AD for key in written_by(action)}
    return keys - {"requirements"}


def _needs_the_submission(placeholder: str) -> bool:
    if expression := evaluated_by(placeholder):
        return any(map(_needs_the_submission, expression[1::2]))
    words = placeholder.replace("[", "|").replace("]", "|").split("|")
    return any(word == "jobs" or word.startswith("env.") for word in words)


def _universe(ad: Ad) -> str:
    name = next((name for name, code in numbers().items() if code == ad.number("jobuniverse")), "vanilla")
    return next((kind for kind in ("docker", "container") if ad.get(f"want{kind}") == "true"), name)


def _as_a_line(text: str) -> str:
    """A job's id stays a macro, and all else is text."""
    text = literal(text)
    for macro in ("$(Cluster)", "$(Process)"):
        text = text.replace(literal(macro), macro)
    return text
