"""What happens when something cannot be known. Nothing else in the shim looks at `on_error`.

One value is unknown (Unsure)      The rule or the edit that needed it leaves an UNDECIDED note.
The description is (Unreadable)    The jobs are taken for one job of which nothing is known, so
                                   rules that need nothing of the job still apply.
The shim itself has failed         No job is changed.

Where `on_error` is `refuse`, each of these becomes a refusal. A description that the real binary rejects
is no fault of ours, and gets that binary's own error. But the reader can be wrong about that.
"""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Rejected, Unknowable, Unreadable
from ..job.changes import OBSERVED
from ..policy.model import PolicyLocation
from ..rules.notes import AUDIT, REFUSAL, UNDECIDED, Note
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..policy.model import Policy, Rule, RuleAction
    from ..submission.submission import Submission
    from .plan import JobEdits


def follow(
    policy: Policy, submission: Submission, decide_jobs: Callable[[], Plan], failure: Unreadable | None
) -> Plan:
    """The Plan of `decide_jobs`, with whatever it could not decide dealt with."""
    if not failure:
        try:
            submission.read()
            plan = decide_jobs()
        except Unreadable as reason:  # also from a value or a row that only a rule looks at
            failure = reason
        except Exception as fault:
            failure = Unreadable(f"internal fault ({type(fault).__name__}: {fault})")
    if failure:
        submission.forget_description()
        plan = decide_jobs()
        doubts = _without_the_description(policy, submission, plan, failure)
    else:
        doubts = _refusing_doubts(policy, submission, plan)
    said = set()
    for note in [] if plan.refusals else doubts:  # a refusal that is certain says enough
        if (note.message, note.mode == OBSERVED) not in said:
            said.add((note.message, note.mode == OBSERVED))
            plan.add(Note(REFUSAL, note.location, _refusal(note), mode=note.mode))
    return plan


def _refusal(doubt: Note) -> str:
    return f"{doubt.message}; this site refuses such jobs. {doubt.remedy}".rstrip(". ")


def _refusing_doubts(policy: Policy, submission: Submission, plan: Plan) -> list[Note]:
    """What is undecided, and refuses the submission, or would if it were not being observed."""
    of_jobs = [note for edits in plan.edits for note in edits.notes if note.kind == UNDECIDED]
    if not (of_jobs or plan.undecided):
        return []
    is_local = submission.destination == "local"
    doubts = [doubt for edits in plan.edits for doubt in _doubts_of(policy, edits, is_local)]
    said = {(note.location, note.message) for note in of_jobs}
    others = [note for note in plan.undecided if (note.location, note.message) not in said]
    return doubts + _by_the_policy(policy, others)


def _doubts_of(policy: Policy, edits: JobEdits, is_local: bool) -> list[Note]:
    from .mandatory import with_what_they_read

    notes = [note for note in edits.notes if note.kind == UNDECIDED]
    if not notes:
        return []
    outcomes = {outcome.rule: outcome for outcome in edits.outcomes}
    notes = [note for note in notes if not (is_local and _is_for_the_schedd(policy, note))]
    refuses = {place: rule.on_error == "refuse" for rule in outcomes for place in _places(rule, rule.actions)}
    for needed in with_what_they_read(list(outcomes), outcomes.__getitem__, _is_strict):
        refuses |= dict.fromkeys(_places(needed.rule, needed.actions), True)
    of_rules = [note for note in notes if refuses.get(note.location)]
    return of_rules + _by_the_policy(policy, [note for note in notes if note.location not in refuses])


def _is_strict(rule: Rule) -> bool:
    return rule.mandatory and rule.on_error == "refuse"


def _is_for_the_schedd(policy: Policy, note: Note) -> bool:
    """Whether it hangs on a value that only the schedd has, and that schedd has the whole rule."""
    return note.code is reasons.FROM_THE_SCHEDD and note.location.name in policy.at_schedd


def _places(rule: Rule, actions: list[RuleAction]) -> list[PolicyLocation]:
    return [rule.location, *(action.location for action in actions)]


def _by_the_policy(policy: Policy, notes: list[Note]) -> list[Note]:
    """For doubts that belong to no rule."""
    if policy.on_error != "refuse":
        return []
    return [note.in_mode(OBSERVED) if policy.observes else note for note in notes]


def _without_the_description(
    policy: Policy, submission: Submission, plan: Plan, failure: Unreadable
) -> list[Note]:
    """Puts the one reason in place of all that follow from it, and returns the doubts that refuse."""
    where, message = policy.location("on_error"), f"the shim cannot read the jobs: {failure}"
    cause = Note(UNDECIDED, where, message, remedy=failure.remedy)
    doubts = [
        Note(UNDECIDED, note.location, message, mode=note.mode, remedy=failure.remedy)
        for note in (*_by_the_policy(policy, [cause]), *_refusing_doubts(policy, submission, plan))
    ]
    if _may_outrank_a_change(submission):
        strict = {rule.name for rule in policy.rules if rule.on_error == "refuse"}
        places = (place for change in plan.changes.values() for place in change.locations)
        doubts += [
            Note(UNDECIDED, place, message, remedy=failure.remedy) for place in places if place.name in strict
        ]
    plan.unread, plan.rejected = str(failure), isinstance(failure, Rejected)
    plan.is_unknowable = isinstance(failure, Unknowable)
    if plan.rejected and (enforced := [doubt for doubt in doubts if doubt.mode != OBSERVED]):
        from ..submission.dry_run import is_accepted  # it starts a process

        accepted = is_accepted(submission)
        plan.rejected = not accepted
        plan.must_fail = _refusal(enforced[0]) if accepted is None else ""
    plan.undecided.clear()
    plan.add(Note(AUDIT, where, message) if plan.rejected else cause)
    return [] if plan.rejected else doubts


def _may_outrank_a_change(submission: Submission) -> bool:
    """A queue variable that is named MY.Attribute beats our line for it."""
    import re  # few descriptions cannot be read

    if submission.text is None:
        return True
    lines = "\n".join([submission.text.replace("\\\n", ""), f"queue {submission.arguments.queue or ''}"])
    return bool(re.search(r"(?im)^\s*(queue\b.*(\bmy\.|\$)|include\b)", lines))


def refuses_without_the_shim(policy: Policy) -> bool:
    """Whether a job must be refused if no rule can be applied to it at all."""
    if policy.on_error == "refuse" and not policy.observes:
        return True
    return any(rule.on_error == "refuse" and not rule.observes for rule in policy.rules)


def after_fault(policy: Policy, fault: str) -> Plan:
    """The last resort."""
    refusal = "tell your admin" if refuses_without_the_shim(policy) else ""
    return _unchanged(policy.location("on_error"), f"the shim failed ({fault})", refusal)


def without_a_policy(fault: str, refuses: bool) -> Plan:
    """The compiled copy is lost. `refuses` is what `refuses_without_the_shim` said at reload."""
    refusal = "ask your admin to run `condor-submit-shim reload --refresh`" if refuses else ""
    where = PolicyLocation("on_error", "", 0)
    return _unchanged(where, f"the shim cannot load the policy ({fault})", refusal)


def _unchanged(where: PolicyLocation, message: str, refusal: str) -> Plan:
    plan = Plan()
    plan.add(Note(UNDECIDED, where, message))
    if refusal:
        plan.add(Note(REFUSAL, where, f"{message}; {refusal}"))
    return plan
