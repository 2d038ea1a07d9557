"""The tests of rules/value_tests.py, over a job's ad."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any

from ...base.errors import NotExportable, Unsure
from ...base.globs import is_pattern
from ...classad.expression import evaluate
from ...classad.tree import (
    FALSE,
    Expr,
    Operand,
    all_of,
    any_of,
    constant,
    fn,
    holds,
    joined,
    name,
)
from ...job.known import known_value
from ...job.paths import normalized
from ...language.commands import (
    EXPRESSION,
    KIB,
    MIB,
    columns_of,
    command_for,
    commands_with,
    size_in_bytes,
)
from ...rules.back_ends import Verdict
from ...rules.value_tests import TRUTHS, Tester, as_meant_for, only_has, templates_in
from . import requirements
from .attributes import attribute_of, cannot_tell_the_text
from .edits import Draft
from .job_values import JobValue, job_value
from .maps import is_a_word
from .patterns import portable
from .placeholders import Placeholders, as_members, needs_groups
from .retries import retries_of
from .strings import amount, by_characters, escaped, is_one_of, names_one_of, regex_for, replaced, text_of

if TYPE_CHECKING:
    from ...language.commands import Command
    from ...policy.model import Template
    from ...rules.value_tests import Test

_OPERATORS = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
# The executable and the remaps have forms of their own.
_PATHS = [
    command.name
    for command in commands_with("path")
    if command.name not in ("executable", "transfer_output_remaps")
]


class ValueTests:
    """For one key of one rule."""

    def __init__(self, draft: Draft, key: str, is_strict: bool) -> None:
        """If it `is_strict`, a doubt refuses the job, and so must be told from a test that fails."""
        self._draft = draft
        self._key = key
        self._command = command_for(key)
        self._retries = retries_of(key, draft.host)
        self._is_strict = is_strict
        self._placeholders = Placeholders(draft)

    def passes(self, test: Test, is_given: Callable[[JobValue], Expr]) -> Verdict:
        """`is_given` is asked where HTCondor's own default would pass the test."""
        key, command = self._key, self._command
        own = command.name if command else key
        if only_has(test, "under") and (key == "files" or own in (*_PATHS, "executable")):
            return Verdict(holds(fn.regexp(joined("(^|,)(?=/)", self._item(test)), self._paths(own))))
        if key == "files":
            raise NotExportable("a schedd can test `files` only with `under`")
        if only_has(test, "mentions") and attribute_of(key) == requirements.REQUIREMENTS:
            return Verdict(self._of_requirements(test))
        value = job_value(key, self._draft.host)
        if command and command.is_list:
            return Verdict(holds(fn.regexp(joined("(^|,) *(?=[^, ])", self._item(test)), value.text, "i")))
        if command and command.kind in (EXPRESSION, MIB, KIB) and not _is_numeric(test, command):
            raise NotExportable(cannot_tell_the_text(key))
        verdict = self._scalar(test, value)
        if value.may_be_default != FALSE and self._passes_default(test):
            return verdict & Verdict(is_given(value))
        given = value.is_given
        if value.is_blank != FALSE and not self._passes_default(test):
            given = all_of(term for term in given.terms() if term != ~value.is_blank)
        if self._retries:  # a job may leave its first try to the default
            given |= self._retries.exist
        is_implied = not value.has_default and "not" not in test  # by a test that passes
        surely = verdict.surely if is_implied else verdict.surely & given
        return Verdict(surely, surely if verdict.maybe == verdict.surely else verdict.maybe & given)

    def limit(self, template: Template) -> Expr:
        if len(template) > 1:
            return amount(self._placeholders.string(template), self._unit)
        size = size_in_bytes(template[0])
        number = evaluate(template[0]) if size is None else -(-size // self._unit)
        return constant(int(number) if number == int(number) else number)

    @property
    def _unit(self) -> int:
        return self._command.unit if self._command and self._command.unit else 1

    def _passes_default(self, test: Test) -> bool:
        columns = columns_of(self._key)
        default = self._draft.host.config.get(f"JOB_DEFAULT_{attribute_of(self._key).upper()}")
        if not (default and default[0].isdigit()):
            default = columns.get("filled") or columns.get("blank")
        if not default or any(len(template) > 1 for template in templates_in(test)):
            return True
        job = self._placeholders.sample(f"{self._key} = {default}")
        try:
            return Tester(job, self._draft.policy, self._key).passes(test, known_value(job, self._key))
        except Unsure:
            return True

    def _of_requirements(self, test: Test) -> Expr:
        for attribute in test.get("mentions", ()):
            if requirements.may_be_htcondors(attribute, self._draft.host):
                raise NotExportable(
                    f"a job's ad does not show whether its author or HTCondor named {attribute}"
                )
        return all_of(
            ~self._of_requirements(setting)
            if entry == "not"
            else names_one_of(requirements.REQUIREMENTS, setting)
            for entry, setting in test.items()
        )

    def _scalar(self, test: Test, value: JobValue) -> Verdict:
        return Verdict.all_of(self._entry(entry, setting, value) for entry, setting in test.items())

    def _entry(self, entry: str, setting: Any, value: JobValue) -> Verdict:
        if entry == "not":
            return ~self._scalar(setting, value)
        if entry == "mentions":
            return Verdict(names_one_of(attribute_of(self._key), setting))
        if entry in _OPERATORS:
            has_units = len(setting) > 1 or size_in_bytes(setting[0]) is not None
            compares = self._compares(value, _OPERATORS[entry], self.limit(setting), has_units)
            if self._retries:
                compares = self._retries.with_comparison(compares, _OPERATORS[entry], self.limit(setting))
            return Verdict(self._placeholders.are_set(setting)) & compares
        if entry == "is" and self._command and value.attribute:
            amounts = [as_meant_for(self._command, choice) for choice in setting]
            if all(type(number) in (int, float) for number in amounts):
                return reduce(Verdict.__or__, (self._equals(value, constant(number)) for number in amounts))
        if entry == "is":
            return self._of_text(self._is(setting, value), value)
        if entry == "regex":
            pattern = by_characters(constant(portable(setting)), value.text)
            return self._of_text(holds(fn.regexp(pattern, value.text)), value)
        if entry == "under":
            path = fn.regexp("^/", value.text).then(value.text, joined(name("Iwd"), "/", value.text))
            return Verdict(holds(fn.regexp(joined("^", self._item({entry: setting})), _normalized(path))))
        if setting in self._draft.policy.tables:
            table = self._draft.policy.table(setting)
            key = value.text if table.patterns else _compared(value, table.entries())
            return self._of_text(self._draft.users.is_in(table, key), value)
        members = self._placeholders.filling(setting, as_members)
        is_member = members.is_set & holds(fn.stringListIMember(value.text, members.value, "|"))
        verdict = self._of_text(is_member, value)
        if needs_groups(setting):
            verdict.maybe |= ~self._draft.users.is_known
        return verdict

    def _of_text(self, test: Expr, value: JobValue) -> Verdict:
        """A list, or an open expression other than a bare word, has no one text."""
        if not value.attribute:
            return Verdict(test)
        source = text_of(value.attribute)
        if not self._is_strict:
            return Verdict(
                test, test | (~fn.isString(value.value) & fn.regexp(r"[^\w.+-]|[A-Za-z_]\.", source))
            )
        doubt = (~fn.unresolved(value.value).same("") | fn.isList(value.value)) & fn.regexp(r"\W", source)
        return Verdict(test & ~doubt, test | doubt)

    def _compares(self, value: JobValue, operator: str, limit: Expr, has_units: bool) -> Verdict:
        """Today's value of an open expression only proves that it can be so much."""
        is_amount = bool(self._command and value.attribute)
        if is_amount:
            today, is_no_number = holds(value.today.op(operator, limit)), FALSE
        else:
            number = amount(value.value, self._unit) if has_units else fn.real(value.value)
            today = holds(number.op(operator, limit)) & ~fn.isBoolean(value.value)
            is_no_number = fn.isBoolean(value.value) | ~fn.isReal(number)
        if not value.attribute:
            return Verdict(today, today | is_no_number)
        if ">" in operator:
            stays_below = holds(value.ceiling.op("<=" if operator == ">" else "<", limit))
            return Verdict(today, today | ((value.is_open | is_no_number) & ~stays_below))
        surely = value.is_open.then(holds(value.ceiling.op(operator, limit)), today)
        return Verdict(surely, today | is_no_number | fn.isUndefined(value.today))

    def _equals(self, value: JobValue, number: Expr) -> Verdict:
        """An open expression is known to differ only if all that it may be lies to one side."""
        at_least, at_most = (self._compares(value, operator, number, False) for operator in (">=", "<="))
        return at_least & at_most

    def _is(self, choices: list[Any], value: JobValue) -> Expr:
        choices = [as_meant_for(self._command, choice) for choice in choices]
        globs = [choice for choice in choices if isinstance(choice, list)]
        words = [
            glob[0] for glob in globs if len(glob) == 1 and glob[0].isascii() and not is_pattern(glob[0])
        ]
        tests = [is_one_of(_compared(value, words), [*words])]
        for glob in (glob for glob in globs if glob[0] not in words or len(glob) > 1):
            pattern = joined("^", self._glob(glob), "$")
            if len(glob) > 1 or not glob[0].isascii() or "?" in glob[0] or "[" in glob[0]:
                pattern = by_characters(pattern, value.text)
            text = _compared(
                value, [glob[0].partition("*")[0] + "_"] if glob[0][:1] not in "*tTfF" else ["*"]
            )
            tests.append(self._placeholders.are_set(glob) & holds(fn.regexp(pattern, text, "is")))
        for wanted in (choice for choice in choices if not isinstance(choice, list)):
            if isinstance(wanted, bool):
                spelled = is_one_of(value.value, [word for word, truth in TRUTHS.items() if truth == wanted])
                as_boolean = fn.ifThenElse(value.value, True, False)
                tests.append(fn.isString(value.value).then(spelled, as_boolean.same(wanted)))
            else:
                number = value.value if self._command and value.attribute else fn.real(value.value)
                tests.append(holds(number.op("==", wanted)) & ~fn.isBoolean(value.value))
        return any_of(tests)

    def _item(self, test: Test) -> Expr:
        """A look-ahead for the start of an item of a list with commas, which passes `test`."""
        pieces: list[Operand] = []
        for entry, setting in test.items():
            if entry == "not":
                pieces += ["(?!", self._item(setting), ")"]
            elif entry == "under" and all(len(folder) == 1 for folder in setting):
                folders = "|".join(escaped(normalized(folder).rstrip("/")) for (folder,) in setting)
                pieces.append(f"(?=(?:{folders})(?:/|,|$))")
            elif entry == "is" and all(isinstance(glob, list) and len(glob) == 1 for glob in setting):
                pieces.append(f"(?=(?:{'|'.join(regex_for(glob, '[^,]') for (glob,) in setting)}) *(?:,|$))")
            else:
                raise NotExportable(
                    "a schedd can test a list's items, or a path, only with plain globs and folders"
                )
        return joined(*pieces)

    def _glob(self, template: Template) -> Expr:
        def verbatim(placeholder: str) -> Expr:
            text = self._placeholders.filling(placeholder).value
            return joined(r"\Q", replaced(text, (r"(\\)E", r"\1E\1\1\1QE")), r"\E")

        return joined(*(verbatim(piece) if at % 2 else regex_for(piece) for at, piece in enumerate(template)))

    def _paths(self, key: str) -> Expr:
        """Absolute, with commas between them."""

        def path_of(key: str) -> Expr:
            is_moved = key in ("output", "error", "container_image")
            path = job_value(key, self._draft.host).text if is_moved else name(attribute_of(key))
            return path.otherwise("")

        runs_here = ~name("TransferExecutable").same(False) | requirements.RUNS_HERE
        remaps = replaced(name("TransferOutputRemaps").otherwise(""), ("(^|;)[^=;]*= *", ","))
        paths = [path_of(key)] if key != "files" else []
        paths = paths or [*map(path_of, _PATHS), runs_here.then(path_of("executable"), ""), remaps]
        text = replaced(
            joined(*(piece for path in paths for piece in (",", path))),
            (r", *(?:[^,]*://[^,]*|/dev/null(?=,|$))", ","),
            (", +", ","),
            (",(?=[^/,])", joined(",", name("Iwd"), "/")),
        )
        return _normalized(text)


def _compared(value: JobValue, texts: Iterable[str]) -> Expr:
    """A number or a boolean needs no turning into text if none of these could be that."""
    are_words = all(is_a_word(re.sub(r"(?<=.)[-./:@ ]", "_", text)) for text in texts)
    return value.value if are_words else value.text


def _normalized(paths: Expr) -> Expr:
    segment = r"/(?!\.\.(?:/|,|$))[^/,]+"
    return replaced(
        paths,
        (r"/\.?(?=/)|/\.(?=,|$)", ""),
        (rf"({segment}(?1)*/\.\.(?=/|,|$))", ""),
        (r"(^|,)(?:/\.\.)+(?=/)", r"\1"),
    )


def _is_numeric(test: Test, command: Command) -> bool:
    return all(
        entry in (*_OPERATORS, "mentions")
        or (entry == "not" and _is_numeric(setting, command))
        or (entry == "is" and not any(isinstance(as_meant_for(command, one), list) for one in setting))
        for entry, setting in test.items()
    )
