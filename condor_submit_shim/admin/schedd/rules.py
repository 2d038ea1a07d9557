"""Each rule's way into the export. A part that cannot be exported is left out, with whatever needs it."""

from __future__ import annotations

from typing import Any

from ...base.errors import NotExportable
from ...base.host import Host
from ...classad.tree import FALSE, TRUE, Expr, constant
from ...job.from_schedd import is_from_the_schedd
from ...policy.model import Policy, Rule, RuleAction
from ...rules import parts
from ...rules.back_ends import Verdict
from ...rules.dependencies import keys_in, placeholders_of
from . import stamp
from .attributes import is_filled_in
from .conditions import Conditions
from .editor import ScheddEditor
from .edits import LOOKING, STAMPING, Draft, Edit, ExportedRule
from .maps import UserMap

WHOLE_RULE = "the rule"
_UNDECIDED = "the schedd cannot tell whether this rule applies; this site refuses such jobs"


def draft_of(policy: Policy, host: Host, users: UserMap) -> Draft:
    draft = Draft(policy, host, users)
    for rule in policy.rules:
        draft.rules.append(exported := ExportedRule(rule))
        if rule.observes and not policy.stamp:
            exported.gaps.append((WHOLE_RULE, "it is in observe mode"))
        else:
            _add_rule(draft, exported)
    while _leave_out_what_is_stranded(draft):
        pass
    return draft


def _add_rule(draft: Draft, exported: ExportedRule) -> None:
    rule, obstacle = exported.rule, "" if exported.rule.at_schedd else "it has at_schedd: false"
    try:
        _add_conditions(draft, exported)
    except NotExportable as reason:
        obstacle = obstacle or str(reason)
    if obstacle:  # its actions are read all the same, to learn what the shim may do to a job by it
        draft.edits = [edit for edit in draft.edits if edit.rule is not exported]
    elif draft.policy.stamp:
        draft.edits.append(stamp.naming(draft, exported))
    is_apart = obstacle or rule.observes
    editor = ScheddEditor(Draft(draft.policy, draft.host, draft.users) if is_apart else draft, exported)
    _add_actions(editor, rule)
    if rule.observes:
        exported.protects = []
        draft.edits += [] if obstacle else stamp.observing(draft, editor.edits)
    else:
        draft.edits += _readers_first(editor.edits)
    if obstacle:
        exported.gaps, exported.protects = [(WHOLE_RULE, obstacle)], []
        for edit in editor.edits:
            edit.steps = []


def _add_conditions(draft: Draft, exported: ExportedRule) -> None:
    rule, conditions = exported.rule, Conditions(draft, exported)
    verdict = _any_entry(conditions, rule.match) if rule.match else Verdict(TRUE)
    conditions.is_in_unless = True
    verdict &= ~_any_entry(conditions, rule.unless)
    exported.matched, exported.reads = verdict.surely, verdict.surely.reads | verdict.maybe.reads
    in_actions = {key[3:] for action in rule.actions for key in _placed_by(action) if key.startswith("my.")}
    exported.needs_schedd = any(map(is_from_the_schedd, exported.reads | in_actions))
    if rule.sees_edits:
        exported.matched = draft.so_far(exported, verdict.surely)
    if rule.on_error == "refuse" and not rule.observes:
        is_open = FALSE if verdict.maybe == verdict.surely else verdict.maybe & ~verdict.surely
        if draft.users.is_known in is_open.walk():
            # An account that is newer than the export is refused only by a mandatory rule, past the shim.
            is_open &= draft.users.is_known | (draft.is_fresh if rule.mandatory else FALSE)
        editor = ScheddEditor(draft, ExportedRule(rule, reads=exported.reads))
        editor.refuse_if(
            draft.so_far(exported, is_open) if rule.sees_edits else is_open, constant(_UNDECIDED)
        )
        draft.edits += editor.edits


def _placed_by(action: RuleAction) -> set[str]:
    """The keys whose values its placeholders need at once. An expression that it stores can wait."""
    placeholders = placeholders_of(parts.action(action.name), action.setting)
    return {key.lower() for placeholder in placeholders for key in keys_in(placeholder)}


def _any_entry(conditions: Conditions, entries: list[dict[str, Any]]) -> Verdict:
    verdict = Verdict(FALSE)
    for entry in entries:
        verdict |= Verdict.all_of(_test(conditions, *item) for item in entry.items())
    return verdict


def _test(conditions: Conditions, name: str, setting: Any) -> Verdict:
    export = parts.condition(name).export
    if isinstance(export, str):
        raise NotExportable(export)
    test = export(setting, conditions)
    return Verdict(test) if isinstance(test, Expr) else test


def _add_actions(editor: ScheddEditor, rule: Rule) -> None:
    for action in rule.actions:
        part, done, editor.what = parts.action(action.name), len(editor.edits), action.name
        try:
            if isinstance(part.export, str):
                raise NotExportable(part.export)
            part.export(editor, action.setting)
        except NotExportable as reason:
            del editor.edits[done:]
            looks_made = part.looks_made(editor, action.setting) if part.looks_made else TRUE
            editor.only_in_the_shim(action.name, str(reason), part.keys(action.setting), looks_made)


def _readers_first(edits: list[Edit]) -> list[Edit]:
    """A placeholder sees the job as the earlier rules left it, and not as its own rule does."""
    ordered: list[Edit] = []
    for edit in edits:
        writers = [at for at, earlier in enumerate(ordered) if earlier.steps and earlier.writes & edit.reads]
        at = writers[0] if writers else len(ordered)
        if edit.steps and any(
            edit.writes & (earlier.writes | earlier.reads) - {"requirements"} for earlier in ordered[at:]
        ):
            _leave_out(edit, "it reads what its own rule changes")
        ordered.insert(at, edit)
    return ordered


def _leave_out_what_is_stranded(draft: Draft) -> bool:
    """Half of a rule, or of a policy, can be worse than none. Returns whether anything was left out."""
    missing = [edit for edit in draft.edits if not edit.steps]
    never_set = {name for edit in missing for name in edit.writes if not is_filled_in(f"MY.{name}")}
    never_set -= {
        name for edit in draft.edits if edit.steps and edit.rule.matched == TRUE for name in edit.writes
    }
    so_far: set[str] = set()
    for edit in draft.edits:
        own = [other for other in missing if other.rule is edit.rule]
        if not edit.steps:
            so_far |= edit.writes - {"requirements"}
        elif edit.rule.rule.sees_edits and (
            unseen := edit.rule.reads & so_far - _written_by(edit.rule, missing)
        ):
            names = ", ".join(sorted({other.what for other in missing if other.writes & unseen}))
            _leave_out(edit, f"it must see {names}, which is left out")
        elif edit.writes and (needed := edit.mentions & never_set | (edit.reads - edit.writes) & so_far):
            names = ", ".join(sorted({other.what for other in missing if other.writes & needed}))
            _leave_out(edit, f"it needs {names}, which is left out")
        elif edit.what == "run_on" and any("cmd" in other.writes for other in own):
            _leave_out(edit, "it would send the job to other platforms without their executables")
        elif edit.what == "warn" and own and not _changes_anything(draft, edit.rule):
            _leave_out(edit, "it would tell of a change that is left out")
    return len(missing) < sum(not edit.steps for edit in draft.edits)


def _changes_anything(draft: Draft, exported: ExportedRule) -> bool:
    return any(edit.steps and edit.writes for edit in draft.edits if edit.rule is exported)


def _written_by(exported: ExportedRule, edits: list[Edit]) -> set[str]:
    """And by no other rule."""
    others = {name for edit in edits if edit.rule is not exported for name in edit.writes}
    return {name for edit in edits for name in edit.writes} - others


def _leave_out(edit: Edit, reason: str) -> None:
    edit.steps = []
    edit.rule.gaps.append((WHOLE_RULE if edit.what in (LOOKING, STAMPING) else edit.what, reason))
