"""Which jobs an edit is made on. Two kinds have been changed before, and must not be changed twice or
judged by the result:

- A job from the shim. It gets only the mandatory rules, in case its mark is forged, and those that need
  the schedd to be decided. Even these pass it by if a visible edit of the shim's has a bearing on them.
- A job factory. The schedd transforms its cluster, and later each job on top of that. So the cluster,
  which shows the first job, gets refusals, warnings, and only the edits that suit all of its jobs.
"""

from __future__ import annotations

from collections.abc import Iterator

from ...classad.tree import TRUE, Expr, any_of, fn, name
from .edits import LOOKING, Draft, Edit, arrived, has_flag

# The schedd shows a factory's cluster as a job with a JobFactoryId. The macro IsClusterAd stays 0 in 23.9.
_IS_A_JOB = fn.isUndefined(name("JobFactoryId"))
IS_SURELY_A_JOB = _IS_A_JOB | fn.isString(name("GlobalJobId"))  # even if its owner has set the first


def gated(draft: Draft) -> Iterator[tuple[Edit, Expr]]:
    """The edits in the order in which they are made, each with the test for its jobs."""
    is_made_twice = draft.host.config.get("TRANSFORM_FACTORY_AND_JOB_ADS", "true").lower() != "false"
    exported = [edit for edit in draft.edits if edit.steps]
    left_to_jobs: set[str] = set()  # later edits to these must wait too, to keep their place
    waiting: list[Edit] = []  # the edits to them
    for_everyone = _despite_an_opt_out(draft.edits)
    for edit in sorted(exported, key=lambda edit: edit.phase):
        if edit.what == LOOKING:  # a cluster that lacks an edit would be judged without it
            yield edit, IS_SURELY_A_JOB if edit.reads & left_to_jobs else TRUE
            continue
        gate = _reach(draft, edit, for_everyone) & arrived(edit.rule.matched) & arrived(edit.when)
        if is_made_twice and (edit.writes & left_to_jobs or not _suits_a_cluster(edit, exported)):
            gate &= IS_SURELY_A_JOB if edit.rule.rule.mandatory else _IS_A_JOB
            left_to_jobs |= edit.writes
            waiting.append(edit)
        elif edit.what == "refuse":
            gate &= _unless_mended_later(edit, waiting)
        yield edit, gate


def _unless_mended_later(refusal: Edit, waiting: list[Edit]) -> Expr:
    """A cluster is not refused for a value that its jobs are yet to be given."""
    if waiting and has_flag(refusal.when):  # which may be set only for them
        return IS_SURELY_A_JOB
    reads = {name for step in refusal.steps for name in step.when.reads}
    mending = [edit for edit in waiting if edit.writes & reads]
    return IS_SURELY_A_JOB | arrived(~any_of(edit.rule.matched & edit.when for edit in mending))


def _despite_an_opt_out(edits: list[Edit]) -> set[Edit]:
    """The edits that the shim makes for everyone: the mandatory ones, and those that these read from."""
    found, needed = set[Edit](), set[str]()
    for edit in reversed(edits):
        if edit.rule.rule.mandatory or edit.writes & needed:
            found.add(edit)
            needed |= edit.reads | edit.mentions | (edit.rule.reads if edit.rule.rule.sees_edits else set())
    return found


def _reach(draft: Draft, edit: Edit, for_everyone: set[Edit]) -> Expr:
    is_mandatory = edit.rule.rule.mandatory
    if not edit.rule.is_for_marked_jobs or draft.is_fresh in edit.when.terms():
        return draft.is_fresh
    is_untouched = ~any_of(
        _looks_made(draft, other) & (TRUE if other in for_everyone else ~draft.is_opted_out)
        for other in _bearing_on(edit, draft.edits)
    )
    if is_untouched == TRUE:
        return TRUE if is_mandatory else ~draft.is_opted_out
    return arrived(draft.is_fresh | (is_untouched & (TRUE if is_mandatory else ~draft.is_opted_out)))


def _bearing_on(edit: Edit, edits: list[Edit]) -> Iterator[Edit]:
    """The edits after which the shim's job no longer tells what `edit` should do to it."""
    is_later = False
    for other in edits:
        feeds_it = is_later or (other is edit and not edit.is_repeatable)
        overrides_it = is_later and not (edit.adds and edit.adds == other.adds)
        is_seen = edit.rule.rule.sees_edits and not is_later and other.rule is not edit.rule
        if (
            (other.writes & edit.rule.reads and not is_seen)
            or (feeds_it and other.writes & edit.reads)
            or (overrides_it and other.writes & edit.writes)
        ):
            yield other
        is_later |= other is edit


def _looks_made(draft: Draft, edit: Edit) -> Expr:
    """Its rule's conditions count only if the shim cannot have changed what they look at."""
    is_blurred = any(other.writes & edit.rule.reads for other in draft.edits)
    is_blurred |= has_flag(edit.rule.matched)
    return (TRUE if is_blurred else edit.rule.matched) & edit.looks_made


def _suits_a_cluster(edit: Edit, edits: list[Edit]) -> bool:
    """Whether it is the same for all jobs, and no other edit minds finding it made."""
    if not edit.writes:
        return True
    if edit.is_per_job or edit.adds or _varies(edit.rule.reads) or _varies(edit.when.reads - edit.writes):
        return False
    if _varies(edit.reads - (edit.writes if edit.is_repeatable else set())):
        return False
    return not any(edit.writes & _minded_by(other) for other in edits if other is not edit)


def _minded_by(edit: Edit) -> set[str]:
    """The attributes that it must find as the job's author left them."""
    reads = edit.rule.reads | edit.reads | edit.when.reads | edit.reads_as_arrived
    return reads | edit.writes if edit.adds else reads


def _varies(attributes: set[str]) -> bool:
    """Between the jobs of one cluster."""
    return bool(attributes - {"owner", "jobuniverse", "submitshim", "jobsubmitmethod", "condorversion"})
