"""`explain --job`: what the policy did to one real job; docs/commands.md has the JSON's shape."""

from __future__ import annotations

import re

from ...base.host import Host
from ...classad.quoting import unquote
from ...job import stamp
from ...job.accounting import SUBMITTER
from ...language.commands import (
    canonical,
    command_named,
    is_attribute,
    is_private,
    size_in_bytes,
)
from ...policy.model import Policy
from ...rules.checks import CHECKS
from ...rules.dependencies import identity
from .. import Failure
from ..answer import Json
from . import record
from .ads import Ad
from .census import with_reasons
from .compliance import Compliance
from .machines import Machines
from .record import Entry, Record
from .tools import NoAnswer, Schedd
from .values import Damaged, Given, Values, has

_IDLE = 1
_NOTES = {"warnings": "warning", "refusals": "refusal", "undecided": "undecided"}


def find(schedd: Schedd, job_id: str) -> tuple[Ad, str]:
    """The job, and where it is. A cluster stands for one of its jobs."""
    if not (found := re.fullmatch(r"0*([0-9]{1,10})(?:\.0*([0-9]{1,10}))?", job_id.strip().rstrip("."))):
        raise Failure(f"{job_id} is not a job id; give CLUSTER.PROC, as in 42.0")
    constraint = f"ClusterId == {found[1]}" + (f" && ProcId == {found[2]}" if found[2] else "")
    silence = None
    searches = {"queue": schedd.queue(None, constraint), "history": schedd.history(None, constraint, most=1)}
    for where, ads in searches.items():
        try:
            if ad := next(ads, None):
                return ad, where
        except NoAnswer as problem:
            silence = silence or problem
    if silence:
        raise silence
    way_out = schedd.history_limit()
    way_out = way_out or "it may have been rotated out, or be at another schedd, which --name chooses"
    raise Failure(f"there is no job {job_id} in the queue or the history of {schedd}; {way_out}")


def story_of(ad: Ad, where: str, policy: Policy | None, host: Host, pool: str | None) -> Json:
    found = record.record_of(ad)
    unmet, undecidable, is_damaged = dict[str, str](), dict[str, str](), not ad.is_a_job
    if policy:
        compliance = Compliance(policy, host, every_rule=not found.policy and found.way != record.OPTED_OUT)
        if standing := compliance.standing_of(Ad(ad)):
            unmet, undecidable = standing.unmet, compliance.undecidable | standing.undecided
        is_damaged |= not standing
    if is_damaged:
        way_out = "condor_q -long or condor_history -long shows it"
        raise Failure(f"the job's ad in the {where} is damaged; {way_out}")
    current = policy if policy and policy.digest == found.policy else None
    found = _believed(found, current)
    return {
        "job": ad.id,
        "owner": ad.string("owner"),
        "source": where,
        "way": found.way,
        "marks": not policy or policy.stamp or bool(policy.export),
        "policy": found.policy or None,
        "in_force": bool(current and found.policy),
        "forged": found.forged or None,
        "cut_short": found.is_cut_short,
        "rules": _rules(ad, found, current, host),
        "unmet": with_reasons(unmet),
        "undecidable": [] if found.policy else with_reasons(undecidable),
        "idle": _why_idle(ad, found, pool) if where == "queue" and ad.number("jobstatus") == _IDLE else None,
    }


def _believed(found: Record, policy: Policy | None) -> Record:
    """A stamp of the policy in force can name only its rules."""
    if policy:
        known = {stamp.label(rule.name) for rule in policy.rules} | {stamp.UNKNOWN}
        if strangers := [name for name in found.rules if name not in known]:
            why = f"its stamp names the rule {strangers[0]}, which that policy lacks"
            return Record(found.way, forged=why)
    return found


def _rules(ad: Ad, found: Record, policy: Policy | None, host: Host) -> list[Json]:
    places = {name: policy.location(name) for name in CHECKS if name in policy.lines} if policy else {}
    places |= {stamp.label(rule.name): rule.location for rule in policy.rules} if policy else {}
    keys = {identity(canonical(entry.key)) for entry in found.entries if entry.kind == "change"}
    try:
        now = Values(keys, host).in_ad(ad)
    except Damaged:
        now = {}
    rules = []
    for label in dict.fromkeys([*found.rules, *(entry.rule for entry in found.entries)]):
        own, place = [entry for entry in found.entries if entry.rule == label], places.get(label)
        rule: Json = {
            "rule": place.name if place else label,
            "file": place and place.file,
            "line": place and place.line,
        }
        changes = [_change(entry, found, now) for entry in own if entry.kind in ("change", "clause")]
        rule["changes"] = [change for change in changes if _is_news(change, ad)]
        for name, kind in _NOTES.items():
            rule[name] = [
                {"message": entry.after, "observed": entry.is_observed} for entry in own if entry.kind == kind
            ]
        rules.append(rule)
    return rules


def _is_news(change: Json, ad: Ad) -> bool:
    """Without an accounting_group_user, the owner is charged anyway."""
    unspoken = ad.string("owner") if change["key"] == "accounting_group_user" else None
    is_the_same = change["after"] == (change["before"] or unspoken) != stamp.UNKNOWN
    return bool(change["now"]) or not is_the_same


def _change(entry: Entry, found: Record, now: dict[str, Given]) -> Json:
    after, edited, key = entry.after, None, canonical(entry.key)
    if entry.kind == "change" and not entry.is_observed:
        alike = [other for other in found.enforced("change") if other.key == entry.key]
        later, present = alike[alike.index(entry) + 1 :], now.get(identity(key))
        if key == SUBMITTER:
            present = None  # an ad shows only its halves
        text = present.text if present else ""
        text = text if is_attribute(key) else unquote(text) or text
        if after == stamp.UNKNOWN and not (is_private(key) or key == "requirements"):
            after = later[0].before if later else text
        elif after != stamp.UNKNOWN and present and not later and not has(present, Given(key, after)):
            edited = _as_a_size(key, text)
    return {
        "key": entry.key,
        "before": _as_a_size(key, entry.before) or None,
        "after": _as_a_size(key, after) or None,
        "added": entry.kind == "clause",
        "observed": entry.is_observed,
        "now": edited,
    }


def _as_a_size(key: str, text: str) -> str:
    """A schedd knows a size only as a number."""
    command = command_named(key)
    if not (command and command.unit) or len(text) >= 19:
        return text
    size = int(text) * command.unit if text.isdecimal() else size_in_bytes(text)
    for letter, step in (("T", 1 << 40), ("G", 1 << 30), ("M", 1 << 20), ("K", 1 << 10)):
        if size and not size % step and "." not in text:
            return f"{int(size // step)}{letter}B"
    return text


def _why_idle(ad: Ad, found: Record, pool: str | None) -> Json | None:
    clauses = [entry for entry in found.enforced("clause") if entry.after != stamp.UNKNOWN]
    if not clauses:
        return None
    try:
        machines = Machines(pool)
    except NoAnswer as problem:
        return {"machines": None, "problem": str(problem), "clauses": []}
    counts = [
        {"rule": entry.rule, "clause": entry.after, "machines": machines.meeting(entry.after, ad)}
        for entry in clauses
    ]
    together = machines.meeting(" && ".join(f"({entry.after})" for entry in clauses), ad)
    return {"machines": machines.count, "problem": None, "clauses": counts, "together": together}
