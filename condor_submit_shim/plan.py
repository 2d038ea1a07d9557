"""decide(): from a policy and a submission to the Plan, which everything else only reads."""

from __future__ import annotations

from . import actions, checks, opt_out
from .draft import Draft
from .errors import OverLimit, Rejected, Unsure
from .kinds import Sorter
from .policy.matching import mismatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .draft import Note
    from .kinds import Batch, Verdict
    from .policy.model import Policy, Rule
    from .submission.job import Job
    from .submission.whole import Submission


class Plan:
    """A Batch per queue statement, and all their distinct drafts and notes."""

    def __init__(self, batches: list[Batch]) -> None:
        self.batches = batches
        self.opted_out = ""  # the flag, variable or file by which the user did
        self.drafts = list({id(draft): draft for batch in batches for draft in batch.drafts}.values())
        self.warnings = self._notes("warnings")
        self.refusals = self._notes("refusals")
        self.doubts = self._notes("doubts")
        self.remarks = self._notes("remarks")
        for draft in self.drafts:
            for cause, message in draft.observed.refusals if draft.observed else []:
                if (cause, message) not in draft.refusals:
                    self.remarks.append((cause, f"would refuse: {message}"))

    def _notes(self, kind: str) -> list[Note]:
        return list(dict.fromkeys(note for draft in self.drafts for note in getattr(draft, kind)))


def decide(policy: Policy, submission: Submission) -> Plan:
    asked = opt_out.asked_by(submission)
    opted_out = bool(asked) and opt_out.is_allowed(policy, submission.submitter)
    rules = [rule for rule in policy.rules if rule.mandatory] if opted_out else policy.rules
    # With nothing to apply, even stdin stays as it is.
    plan = _decide_jobs(policy, rules, submission, opted_out) if rules or not opted_out else Plan([])
    if opted_out:
        plan.opted_out = asked
    elif asked == opt_out.FLAG and not policy.observes:
        message = f"this site does not let {submission.submitter.user} opt out; submit without {asked}"
        plan.refusals.insert(0, (policy.cause("opt_out"), message))
    elif asked:
        plan.remarks.append((policy.cause("opt_out"), f"{asked} is ignored: this user may not opt out"))
    return plan


def _decide_jobs(policy: Policy, rules: list[Rule], submission: Submission, opted_out: bool) -> Plan:
    sorter = Sorter(
        lambda job: _match(rules, submission, job),
        lambda job, verdict: _draft(policy, submission, opted_out, job, verdict),
    )
    try:
        plan = Plan(sorter.sort(submission.read().statements))
    except (OverLimit, Rejected) as reason:  # met in a value that only a rule looks at
        plan = Plan(sorter.sort(submission.give_up(reason).statements))
    if submission.unread:
        # One reason explains it all, and a description that cannot be parsed is no fault of ours.
        plan.doubts = []
        notes = plan.remarks if submission.rejected else plan.doubts
        notes.append((policy.cause("on_error"), f"the shim cannot read the jobs: {submission.unread}"))
    if policy.refuses_on_error:
        plan.refusals += [(cause, f"{doubt}; this site refuses such jobs") for cause, doubt in plan.doubts]
    return plan


def _match(rules: list[Rule], submission: Submission, job: Job) -> Verdict:
    verdict = []
    for rule in rules:
        try:
            if not mismatch(rule, job, submission):
                verdict.append((rule, ""))
        except Unsure as reason:
            verdict.append((rule, str(reason)))
    return tuple(verdict)


def _draft(policy: Policy, submission: Submission, opted_out: bool, job: Job, verdict: Verdict) -> Draft:
    draft, observed = Draft(policy, submission, job), Draft(policy, submission, job)
    for rule, doubt in verdict:
        draft.cause = observed.cause = (rule.name, rule.line)
        if doubt:
            observed.doubt(doubt)
            if not rule.observes:
                draft.doubt(doubt)
    matched = [rule for rule, doubt in verdict if not doubt]
    draft.rules = [rule.name for rule in matched]

    enforced = [rule for rule in matched if not rule.observes]
    _apply(draft, enforced, opted_out, enforce=not policy.observes)
    if policy.observes or len(enforced) < len(matched) or observed.doubts:
        draft.observed = observed
        _apply(observed, matched, opted_out, enforce=True)
    return draft


def _apply(draft: Draft, rules: list[Rule], opted_out: bool, enforce: bool) -> None:
    for rule in rules:
        for name, setting, line in rule.actions:
            draft.cause = (rule.name, line)
            _attempt(draft, actions.load(name).apply, setting)
    if draft.policy.dag_nodes == "shim" and enforce:
        from .dag_nodes import send_through_shim

        draft.cause = draft.policy.cause("dag_nodes")
        _attempt(draft, send_through_shim, opted_out)
    places = draft.run_on or draft.builds or draft.clauses
    if places:
        from . import placement  # a policy that only tags jobs has no use for it

        _attempt(draft, placement.choose_platforms)
    if not opted_out:
        checks.run(draft, enforce)
    if places and draft.clauses:
        draft.cause = draft.clauses[0][0]
        _attempt(draft, placement.add_clauses)


def _attempt(draft: Draft, step: Callable[..., None], *settings: object) -> None:
    try:
        step(draft, *settings)
    except Unsure as reason:
        draft.doubt(reason)
