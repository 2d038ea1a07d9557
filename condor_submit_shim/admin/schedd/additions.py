"""The edits that work on the value which a job already has: `append` and `rewrite`."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from ...base.errors import NotExportable
from ...classad.tree import FALSE, STRING, TRUE, Expr, any_of, constant, fn, holds, joined, name
from ...job.accounting import HALVES
from ...language.commands import columns_of, command_for, shown
from ...policy.model import stands_alone
from ...policy.placeholders import as_written, evaluated_by
from . import requirements
from .attributes import (
    NEEDS_CONDOR_SUBMIT,
    attribute_of,
    cannot_tell_if_given,
    cannot_tell_the_text,
    is_filled_in,
    is_plain_string,
    resource_of,
    settable,
)
from .edits import Draft, Step, assign, delete, store
from .job_values import job_value
from .patterns import replacing_function
from .placeholders import Placeholders, mentioned_in
from .settings import Change
from .strings import as_limits, as_unparsed, by_characters, escaped, is_absent, replaced, text_of

if TYPE_CHECKING:
    from ...policy.model import Template

_IS_SPOOLED = name("HoldReasonCode").same(16)  # it is held until its files have come
SPOOLED = "a spooled job's files are sought in its spool, where an added one is not"


class Additions:
    def __init__(self, draft: Draft, is_for_marked_jobs: bool) -> None:
        self._draft = draft
        self._placeholders = Placeholders(draft)
        # A Job Router's copy has been through the transforms, as the job that it was made from.
        self.is_first_time = fn.isUndefined(name("RoutedFromJobId"))
        if is_for_marked_jobs:
            self.is_first_time &= draft.is_fresh

    def operand(self, key: str, kind: str, template: Template) -> tuple[Change, Expr]:
        """Also whether a job may have had it."""
        settable(key, self._draft.host)
        if is_filled_in(key) or resource_of(key):
            raise NotExportable(cannot_tell_if_given(key))
        attribute, operator = attribute_of(key), "||" if kind == "or" else "&&"
        ours, obstacle = self._placeholders.stored(template)
        has_one = job_value(key, self._draft.host, as_written=False).is_given
        theirs, pattern = text_of(attribute), requirements.pattern_for(ours)
        if kind == "and":
            is_later = requirements.has_clause(pattern, attribute)
        else:
            is_later = fn.regexp(joined("(^| [|][|] )", pattern, "([)]* [|][|] |$)"), theirs)
        is_first = fn.regexp(joined("^[(]*", pattern, f"[)]* {escaped(operator)} "), theirs)
        is_there = is_later | is_first | theirs.same(as_unparsed(ours))
        is_new = ~is_there if self._draft.is_fresh in self.is_first_time.terms() else TRUE
        steps = [
            Step(has_one & (self.is_first_time | is_new), [requirements.combined(attribute, operator, ours)])
        ]
        if columns_of(key).get("absent") != ("true" if kind == "or" else "false"):  # else it adds nothing
            steps.append(Step(~has_one, [store(attribute, ours)]))
        mentions = mentioned_in(template)
        looks_made = fn.regexp(pattern, joined("(", theirs, ")")) if len(template) == 1 else has_one
        return Change(steps, self._placeholders.can_store(template), obstacle, mentions=mentions), looks_made

    def variables(self, variables: dict[str, Template]) -> Change:
        """An ad has its environment in the new syntax, or in the old one, as Env."""
        _check_macros(*variables.values())
        theirs = name("Environment").otherwise("")
        is_old, steps = fn.isString(name("Env")) & theirs.same(""), []
        for variable, template in variables.items():
            value, is_set = self._placeholders.stored_string(template), self._placeholders.are_set(template)
            is_in_new = fn.regexp(rf"(^| )'?{variable}=|'[^']*'(*SKIP)(*FAIL)", theirs)
            new = joined(theirs, theirs.same("").then("", " "), f"{variable}=", _word(value))
            old = joined(name("Env"), name("EnvDelim").otherwise(";"), f"{variable}=", value)
            steps += [
                Step(is_set & ~is_old & ~is_in_new, [assign("Environment", new)]),
                Step(is_set & is_old & ~fn.regexp(f"(^|[;|]){variable}=", name("Env")), [assign("Env", old)]),
            ]
        return Change(steps)

    def arguments(self, templates: list[Template]) -> Change:
        _check_macros(*templates)
        words = [_word(self._placeholders.stored_string(template)) for template in templates]
        ours = joined(*(piece for word in words for piece in (" ", word)))
        given = name("Arguments").otherwise("")
        is_old = fn.isString(name("Args")) & given.same("")
        theirs = is_old.then(replaced(name("Args"), ("'", "''" * 2)), given)
        # Compared without quotes, which condor_submit moves about.
        whole, end = (replaced(text, ("'", "")) for text in (joined(" ", theirs), ours))
        is_there = fn.substr(whole, constant(0).op("-", fn.size(end))).same(end)
        statements = [assign("Arguments", fn.replace("^ ", joined(theirs, ours), "")), delete("Args")]
        return Change(
            [Step(self.is_first_time | ~is_there, statements)], self._placeholders.are_set(*templates)
        )

    def items(self, key: str, templates: list[Template]) -> Change:
        _check_macros(*templates)
        for template in templates:
            if stands_alone(template) and self._may_be_a_list(template[1]):
                raise NotExportable(f"a schedd cannot add the items of {as_written(template[1])} one by one")
        attribute = attribute_of(key)
        is_cut = self._placeholders.cut_an_item(key, templates)
        if attribute == "TransferInput":
            return replace(self._input_files(templates), obstacle=is_cut)
        settable(key, self._draft.host)
        theirs, steps = name(attribute).otherwise(""), []
        is_a_list = is_absent(attribute) | fn.regexp('^"', text_of(attribute))  # and no expression
        for template in templates:
            item = self._placeholders.stored_string(template)
            item = as_limits(item) if attribute == "ConcurrencyLimits" else item
            is_new = self._placeholders.are_set(template) & ~fn.stringListIMember(item, theirs)
            steps.append(Step(is_new, [assign(attribute, _with_item(theirs, item))]))
        return Change(steps, any_of(map(self._placeholders.are_set, templates)), ~is_a_list | is_cut)

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> Change:
        command, attribute = command_for(key), attribute_of(key)
        stays_in_registries = all(
            pattern.startswith("^docker://") and to[0].startswith("docker://") for pattern, to in steps
        )
        if not (command and command.name == "container_image" and stays_in_registries):
            settable(key, self._draft.host)
            if command and command.name in HALVES:
                raise NotExportable(cannot_tell_the_text(key))
            if command and (not is_plain_string(command) or command.is_list):
                raise NotExportable(f"a schedd can rewrite only a plain string, which {shown(key)} is not")
        once = self._rewritten(attribute, steps)
        is_stable = self._rewritten(attribute, steps * 2).same(once)
        when = fn.isString(name(attribute)) & (self.is_first_time | is_stable)
        return Change(
            [Step(when, [assign(attribute, once)])], self._placeholders.are_set(*(to for _, to in steps))
        )

    def _rewritten(self, attribute: str, steps: list[tuple[str, Template]]) -> Expr:
        text = name(attribute)
        for pattern, to in steps:
            function = getattr(fn, replacing_function(pattern, "".join(to[::2])))
            regex = by_characters(constant(pattern), name(attribute))
            text = function(regex, text, self._placeholders.string(to))
        return text

    def _input_files(self, templates: list[Template]) -> Change:
        theirs = replaced(name("TransferInput").otherwise(""), ('"', ""))  # old versions leave the quotes
        program = (~name("TransferExecutable").same(False)).then(name("Cmd"), "")
        others = [name(other).otherwise("") for other in ("In", "PublicInputFiles", "CommonInputFiles")]
        in_sandbox = joined(",", *(part for files in (theirs, *others, program) for part in (files, ",")))
        # A schedd cannot see what `folder/` holds. Of two files with one name, the later wins.
        has_a_folder = fn.regexp("/ *(,|$)", theirs)
        steps, obstacles = [], []
        for template in templates:
            item = self._placeholders.stored_string(template)
            base = replaced(item, ("^.*/(?=.)", ""))
            if item.kind == STRING:
                base = constant(item.head.rpartition("/")[2] or item.head)
            replaces_a_file = fn.regexp(joined(r"[,/] *\Q", base, r"\E *,"), in_sandbox)
            is_new = self._placeholders.are_set(template) & ~replaces_a_file
            scheme, is_url, _ = template[0].partition("://")
            obstacle = name("ShouldTransferFiles").same("NO") | (FALSE if is_url else _IS_SPOOLED)
            obstacles.append(is_new & obstacle)
            steps += self._plugin(scheme.rpartition("+")[2].lower(), is_new & ~obstacle) if is_url else []
            goes_first = ~theirs.same("") if template[-1].endswith("/") else has_a_folder
            files = goes_first.then(joined(item, ",", theirs), _with_item(theirs, item))
            steps.append(Step(is_new & ~obstacle, [assign("TransferInput", files)]))
        return Change(steps, any_of(map(self._placeholders.are_set, templates)), doubt=any_of(obstacles))

    def _plugin(self, scheme: str, when: Expr) -> list[Step]:
        """A URL needs a machine with a plug-in for it, unless the job brings its own."""
        when &= ~holds(fn.regexp(rf"(^|[;,]) *{escaped(scheme)} *[,=]", name("TransferPlugins"), "i"))
        clause = f'stringListIMember("{scheme}",TARGET.HasFileTransferPluginMethods)'
        pattern = r"(TARGET\.Has(?:FileTransfer|JobTransferPlugins))\b"
        steps = [
            requirements.rewriting(pattern, rf"\1 && {clause}", when & ~requirements.mention(escaped(clause)))
        ]
        if not self._draft.host.is_before(24):
            methods = name("WantTransferPluginMethods")
            listing = assign(methods.head, joined(methods, ",", scheme).otherwise(scheme))
            steps.append(Step(when & ~holds(fn.stringListIMember(scheme, methods)), [listing]))
        return steps

    def _may_be_a_list(self, placeholder: str) -> bool:
        if expression := evaluated_by(placeholder):
            return bool(re.search(r"(?i)\{|\bsplit", "".join(expression[::2])))
        if not re.search(r"(?<!\d)\]$", placeholder):
            return placeholder == "groups"
        table = self._draft.policy.table(placeholder.partition("[")[0])
        return any(isinstance(value, list) for value in table.values())


def _check_macros(*templates: Template) -> None:
    if any("$" in "".join(template[::2]) for template in templates):
        raise NotExportable(NEEDS_CONDOR_SUBMIT)


def _with_item(items: Expr, item: Expr) -> Expr:
    return items.same("").then(item, joined(items, ",", item))


def _word(text: Expr) -> Expr:
    """As one word of the new syntax of arguments and environments."""
    if text.kind == STRING:
        is_plain = re.fullmatch(r"[^\s']+", text.head)
        return text if is_plain else constant("'" + text.head.replace("'", "''") + "'")
    return fn.regexp(r"^[^\s']+$", text).then(text, joined("'", replaced(text, ("'", "''")), "'"))
