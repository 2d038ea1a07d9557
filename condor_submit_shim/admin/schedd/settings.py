"""The edits that give one attribute a value, or take it away."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...classad.tree import (
    FALSE,
    STRING,
    TRUE,
    WORD,
    Expr,
    all_of,
    any_of,
    fn,
    holds,
    joined,
    list_of,
    name,
    parsed,
    sequence,
)
from ...job.accounting import HALVES
from ...job.values import Value
from ...language.commands import EXPRESSION, QUOTED, Command, command_for, command_named, is_attribute, shown
from ...language.lines import list_items
from ...policy.placeholders import alternatives, evaluated_by
from ...rules.accounting.at_schedd import (
    CHARGES_ITS_OWNER,
    asked_group,
    asked_user,
    has_nice_user,
    nice_group,
)
from .attributes import (
    NEEDS_CONDOR_SUBMIT,
    attribute_of,
    is_filled_in,
    is_plain_string,
    settable,
)
from .edits import Draft, Statement, Step, arrived, arrived_text, assign, delete, inserted_source, store
from .job_values import job_value
from .placeholders import Placeholders, as_it_is, mentioned_in
from .retries import retries_of
from .strings import amount, as_limits, as_unparsed, escaped, inert, is_absent, text_of

if TYPE_CHECKING:
    from ...rules.back_ends import Setting


@dataclass
class Change:
    """What an edit does to a job that it is made on."""

    steps: list[Step]
    is_set: Expr = TRUE  # whether its placeholders have values. If not, it does nothing
    obstacle: Expr = FALSE  # whether it cannot be made on this job, which follows on_error
    value: Expr | None = None  # what it stores, if that is one expression
    mentions: set[str] = field(default_factory=set)
    doubt: Expr = FALSE  # as `obstacle`, for a part of it that the steps leave out by themselves


class Settings:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._placeholders = Placeholders(draft)

    def assign(self, key: str, setting: Setting) -> Change:
        kind, template = setting
        command = settable(key, self._draft.host)
        if kind == "command":
            is_quoted = command and command.kind == QUOTED and template[0].startswith('"')
            if is_quoted or "$" in "".join(template[::2]):
                raise NotExportable(NEEDS_CONDOR_SUBMIT)
        change = self._setting(attribute_of(key), None if is_attribute(key) else command, setting)
        if kind == "command" and command and command.is_list:
            change.obstacle |= self._placeholders.cut_an_item(key, [template])
        if key in HALVES:
            if key == "accounting_group_user":  # the group stays, also if only +AccountingGroup names it
                group = asked_group()
                change.steps.insert(0, Step(group.op("!=", ""), [assign("AcctGroup", inert(group))]))
            change.steps += _accounting_group()
        return change

    def remove(self, key: str) -> Change:
        host, attribute = self._draft.host, attribute_of(key)
        command = settable(key, host)
        if command and command.name in HALVES:
            return Change(self._without_group() if command.name == "accounting_group" else _without_user())
        if default := host.default_for(attribute.lower()):
            return Change([Step(TRUE, [store(attribute, parsed(default))])], value=parsed(default))
        if is_filled_in(key):
            raise NotExportable(f"only condor_submit knows what a job gets in place of {shown(key)}")
        return Change([Step(~is_absent(attribute), [delete(attribute)])])

    def capped(self, key: str, change: Change, limit: Expr) -> Change:
        """As rules/caps.py does: an open expression is followed up to the limit."""
        attribute = attribute_of(key)
        ours = amount_given = change.value or limit
        if limit.kind != WORD:
            limit = inserted_source(fn.string(fn.int(limit)))
        if change.steps[0].statements[0].verb == "EVALSET":
            ours = inserted_source(fn.string(ours))
        found = job_value(key, self._draft.host)
        theirs, is_open = inserted_source(text_of(attribute)), found.is_open
        if attribute.lower() in self._draft.taken_away:
            is_open &= ~is_absent(attribute)
        following = fn.min(list_of([theirs, ours]))
        if ours != limit:
            following = fn.ifThenElse(sequence("(", theirs, ")").op(">", limit), ours, theirs)
        steps = [Step(step.when & ~is_open, step.statements) for step in change.steps]
        steps.append(Step(is_open, [store(attribute, following)]))
        if retries := retries_of(key, self._draft.host):
            steps = retries.capping(amount_given, found.is_given & ~is_open, steps)
        return Change(steps, change.is_set, change.obstacle, change.value)

    def take_retries_away(self, key: str, change: Change) -> None:
        """Or the job would come to have more than the rule gives."""
        if retries := retries_of(key, self._draft.host):
            change.steps.append(retries.removal(TRUE))

    def looks_capped(self, key: str, change: Change) -> Expr:
        if not change.value or change.value.kind != WORD:
            return FALSE
        ours, found = change.value, job_value(key, self._draft.host)
        is_lowered = fn.regexp(rf"(?s)^ifThenElse\(\((.*)\) > [\d.]+,{ours},\1\)$", text_of(found.attribute))
        return found.ceiling.same(ours) | is_lowered

    def looks_made(self, key: str, setting: Setting) -> Expr:
        """Whether the job has the value that this setting gives, as far as that can be told."""
        (kind, template), attribute = setting, attribute_of(key)
        command = command_named(key)
        if not attribute or template == [""]:
            return TRUE
        if len(template) > 1 or "$" in template[0]:
            return self._looks_made_roughly(attribute, setting)
        text = template[0]
        if command and command.name == "executable":
            return holds(fn.regexp(escaped(text.removeprefix("./")) + "$", name("Cmd")))
        if command and command.name == "concurrency_limits":  # condor_submit respells and sorts them
            return all_of(holds(fn.stringListIMember(limit, name(attribute))) for limit in list_items(text))
        if kind == "string" or (command and command.name in HALVES):
            return name(attribute).same(text)
        expression = command.as_expression(text) if command else text
        if not expression:
            return ~is_absent(attribute)
        value = parsed(expression)
        if value.kind in (WORD, STRING):
            return name(attribute).same(value)
        return text_of(attribute).same(as_unparsed(value))

    def _without_group(self) -> list[Step]:
        host, user = self._draft.host, name("AcctGroupUser")
        steps, is_nobody_else = [Step(TRUE, [delete("AcctGroup")])], CHARGES_ITS_OWNER
        if any(edit.what == "accounting" for edit in self._draft.edits):
            # It may have taken the user from the job's AccountingGroup, which is going.
            own = assign("AcctGroupUser", arrived_text(user.otherwise("")))
            steps.append(Step(user.same(arrived_text(asked_user())), [own]))
            is_nobody_else |= user.same("")
        steps.append(Step(is_nobody_else, [delete("AcctGroupUser")]))
        steps.append(Step(arrived(has_nice_user(host)), [assign("AcctGroup", nice_group(host))]))
        return [*steps, *_accounting_group()]

    def _looks_made_roughly(self, attribute: str, setting: Setting) -> Expr:
        kind, template = setting
        try:
            if kind == "string" and not self._placeholders.reads(template) and "".join(template[::2]):
                return name(attribute).same(self._placeholders.string(template))
        except NotExportable:
            pass
        return ~is_absent(attribute)

    def _setting(self, attribute: str, command: Command | None, setting: Setting) -> Change:
        kind, template = setting
        is_string = (is_plain_string(command) or command.name in HALVES) if command else kind == "string"
        if (
            len(template) == 3
            and not template[0] + template[2]
            and kind != "expression"
            and not (command and is_string)
        ):
            return self._copy(attribute, command, template[1])
        if is_string:
            text = self._placeholders.stored_string(template)
            text = as_limits(text) if command and command.name == "concurrency_limits" else text
            return Change(
                [Step(TRUE, [assign(attribute, text)])], self._placeholders.are_set(template), value=text
            )
        if command and len(template) == 1:
            template = [_converted(command, template[0])]
        elif command and not (
            command.kind == EXPRESSION or (command.unit and re.search(r"[-+*/(]", "".join(template[::2])))
        ):
            raise NotExportable(NEEDS_CONDOR_SUBMIT)
        expression, obstacle = self._placeholders.stored(template)
        is_set = self._placeholders.can_store(template)
        mentions = mentioned_in(template)
        return Change([Step(TRUE, [store(attribute, expression)])], is_set, obstacle, expression, mentions)

    def _copy(self, attribute: str, command: Command | None, placeholder: str) -> Change:
        """A placeholder that stands alone keeps its type."""

        def as_the_command_takes_it(value: Value) -> Value:
            converted = Value(value)
            converted.expression = _converted(command, value) if command else None
            return converted

        is_eval = bool(evaluated_by(placeholder))
        sources = [command_for(name[4:]) for name in alternatives(placeholder) if name.startswith("job.")]
        if command and command.unit and any(each and each.unit not in (0, command.unit) for each in sources):
            raise NotExportable("a schedd cannot copy a size to a request that has another unit; use `eval`")
        if is_eval and command and not command.is_plain:
            raise NotExportable(NEEDS_CONDOR_SUBMIT)
        is_from_the_job = placeholder.startswith("job.") or is_eval
        is_converted = command and command.kind != EXPRESSION and not is_from_the_job
        filling = self._placeholders.filling(
            placeholder, as_the_command_takes_it if is_converted else as_it_is
        )
        value = filling.value
        if is_eval or "job." in re.sub(r"\[.*\]", "", placeholder):
            if is_eval and command and command.unit:
                value = fn.ceiling(amount(value, command.unit))
            elif command and command.unit:
                value = fn.isString(value).then(fn.int(amount(value, command.unit)), value)
            else:
                value = fn.isString(value).then(inert(value), value)
        copies = [] if is_eval else self._copies_if_open(attribute, alternatives(placeholder))
        setting = Step(~any_of(copy.when for copy in copies), [assign(attribute, value)])
        return Change([setting, *copies], filling.is_set, value=value)

    def _copies_if_open(self, attribute: str, choices: list[str]) -> list[Step]:
        """If the first of them that has a value is an open expression, that is copied as it is."""
        steps, is_its_turn = [], TRUE
        for choice in choices:
            source = job_value(choice[4:], self._draft.host) if choice.startswith("job.") else None
            if source and source.attribute:
                is_open = source.is_open & (source.is_given if len(choices) > 1 else TRUE)
                steps.append(
                    Step(is_its_turn & is_open, [Statement("COPY", source.attribute, name(attribute))])
                )
            if choice != choices[-1]:
                is_its_turn &= ~(
                    source.is_given if source else self._placeholders.filling(choice, as_it_is).is_set
                )
        return steps


def _converted(command: Command, text: str) -> str:
    """The expression that the command makes of this text."""
    codes = {word: code for code, word in command.codes.items()}
    if expression := codes.get(text.lower()) or command.as_expression(text):
        return expression
    raise NotExportable(NEEDS_CONDOR_SUBMIT)


def _accounting_group() -> list[Step]:
    """It follows its two halves."""
    group, user = name("AcctGroup"), name("AcctGroupUser")
    whole = fn.isString(group).then(joined(group, ".", user), user)
    return [
        Step(fn.isString(group) & ~holds(user.op("!=", "")), [assign("AcctGroupUser", name("Owner"))]),
        Step(TRUE, [assign("AccountingGroup", whole)]),
    ]


def _without_user() -> list[Step]:
    """Beside a group, the owner takes the user's place."""
    group = asked_group()
    has_a_group = fn.isString(name("AccountingGroup")) & ~group.same("")
    charging_the_owner = [
        assign("AcctGroup", inert(group)),
        assign("AcctGroupUser", name("Owner")),
        assign("AccountingGroup", joined(name("AcctGroup"), ".", name("Owner"))),
    ]
    return [
        Step(~has_a_group, [delete("AcctGroupUser"), delete("AccountingGroup")]),
        Step(has_a_group & ~asked_user().same(""), charging_the_owner),
    ]
