"""All that is done to a job, in order: its rules' actions, and then what follows from all of them."""

from __future__ import annotations

from ..job.universe import grid_resource_of, is_dagman
from ..rules import checks, parts
from ..rules.notes import MARK
from .script import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..policy.model import Policy, RuleAction
    from ..rules.job_editor import JobEditor
    from ..rules.matching import Outcome
    from .user_defaults import UserDefaults


def steps_for(
    policy: Policy,
    outcomes: list[Outcome],
    defaults: UserDefaults | None,
    opted_out: bool,
    enforce: bool,
    marks: bool,
) -> Iterator[Step]:
    """`enforce` is for what belongs to no rule."""

    def step(name: str, run: Callable[[JobEditor], None]) -> Step:
        return Step(lambda editor: editor.attempt(name, lambda: run(editor)), policy.location(name))

    if defaults:
        yield step("user_defaults", defaults.show_to_rules)
    first_check, *other_checks = (
        Step(_check(name, enforce), policy.location(name)) for name in checks.CHECKS
    )
    yield from [] if opted_out else [first_check]
    for outcome in outcomes:
        yield from steps_of_rule(outcome)
    if policy.dag_nodes == "shim":
        yield step("dag_nodes", lambda editor: _send_nodes_through_shim(editor, opted_out, enforce))
    yield step("builds", _choose_builds)
    yield from [] if opted_out else other_checks  # before our clauses: they judge the user's requirements
    if defaults:
        yield step("user_defaults", lambda editor: defaults.write(editor, enforce))
    yield step("requirements", _join_clauses)
    yield step("requirements", _add_to_requirements)
    yield step("rules", _find_contradictions)
    if marks:
        yield step(MARK, lambda editor: _mark(editor, "opted-out" if opted_out else "applied"))


def steps_of_rule(outcome: Outcome) -> Iterator[Step]:
    if reason := outcome.unknown:
        yield Step(lambda editor: editor.undecided(reason), outcome.rule.location)
        return
    actions = outcome.actions or outcome.rule.actions
    steps = [(action, apply) for action in actions for apply in parts.action(action.name).steps]
    for number, (action, apply) in enumerate(steps):
        yield Step(_action(action, apply), action.location, outcome.rule, begins_rule=not number)


def _action(action: RuleAction, apply: Callable[[JobEditor, object], None]) -> Callable[[JobEditor], None]:
    return lambda editor: editor.attempt(action.name, lambda: apply(editor, action.setting))


def _check(name: str, enforce: bool) -> Callable[[JobEditor], None]:
    return lambda editor: checks.run(editor, name, enforce)


# A policy that only tags jobs has no use for the modules that these import.


def _send_nodes_through_shim(editor: JobEditor, opted_out: bool, enforce: bool) -> None:
    if is_dagman(editor.job):
        from ..rules.dag_nodes import send_through_shim

        send_through_shim(editor, opted_out, enforce)


def _choose_builds(editor: JobEditor) -> None:
    if builds := editor.draft.placement.builds:
        from ..rules.build_choice import choose

        editor.location = builds[0]
        choose(editor, *builds[1:])


def _join_clauses(editor: JobEditor) -> None:
    if editor.draft.placement.clauses or editor.draft.placement.platforms:
        from ..rules.placement import join_clauses

        join_clauses(editor)


def _add_to_requirements(editor: JobEditor) -> None:
    for clause in editor.draft.placement.clauses:
        from ..rules.placement import add_to_requirements

        add_to_requirements(editor, clause)


def _find_contradictions(editor: JobEditor) -> None:
    if changes := editor.draft.changed_commands():
        from ..rules.contradictions import check

        check(editor, changes)


def _mark(editor: JobEditor, word: str) -> None:
    editor.support(f"MY.{MARK}", f'"{word}"')
    if not editor.job.statement.description.is_unread and grid_resource_of(editor.routed)[:1] == ["condor"]:
        editor.support(f"MY.remote_{MARK}", "undefined")  # the remote schedd has a policy of its own
