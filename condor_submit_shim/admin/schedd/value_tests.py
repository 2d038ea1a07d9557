"""The tests of rules/value_tests.py over a job's ad. Each is true, false, or undefined if unknown."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...base.errors import NotExportable, Unsure
from ...classad.expression import evaluate
from ...job.known import known_value
from ...job.paths import normalized
from ...language.commands import EXPRESSION, KIB, MIB, command_for, commands_with, shown, size_in_bytes
from ...rules.value_tests import TRUTHS, Tester
from .patterns import portable
from .placeholders import JobValue
from .syntax import any_of, by_characters, escaped, joined, regex_for, replaced, string

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...rules.value_tests import Test
    from .placeholders import Placeholders
    from .transform import Transform

_OPERATORS = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
# The executable and the remaps have forms of their own.
_PATHS = {
    command.name: command.attributes[0].removeprefix("MY.")
    for command in commands_with("path")
    if command.name not in ("executable", "transfer_output_remaps")
}


class ValueTests:
    def __init__(self, transform: Transform, placeholders: Placeholders) -> None:
        self._out = transform
        self._placeholders = placeholders

    def passes(self, key: str, test: Test) -> str:
        command = command_for(key)
        name = command.name if command else key
        if _only(test, "under") and (key == "files" or name in (*_PATHS, "executable")):
            return f"regexp({joined([string('(^|,)(?=/)'), self._item(test)])}, {self._paths(name)})"
        if key == "files":
            raise NotExportable("a schedd can test `files` only with `under`")
        value = self._placeholders.job_value(key)
        if command and command.is_list:
            return (
                f'regexp({joined([string("(^|,) *(?=[^, ])"), self._item(test)])}, {value.text} ?: "", "i")'
            )
        if name == "container_image" and not _is_about_registries(test):
            raise NotExportable(
                "HTCondor renames an image that is a file, so a schedd can test only for docker://"
            )
        if command and command.kind in (EXPRESSION, MIB, KIB) and not _is_numeric(test):
            raise NotExportable(f"a job's ad does not show what its author wrote for {shown(key)}")
        self._check_default(key, test, value)
        scalar = self._scalar(key, test, value)
        if value.attribute and not command:  # the shim tests a list's items one by one
            scalar = f"(isList({value.attribute}) ? undefined : {scalar})"
        return f"({value.is_given} && {scalar})"

    def _check_default(self, key: str, test: Test, value: JobValue) -> None:
        """A job that leaves the value out must fail, as it does in the shim."""
        if value.default:
            job = self._placeholders.sample(f"{key} = {value.default}")
            try:
                is_sure = value.default != "{user}" and not _has_placeholders(test)
                if is_sure and not Tester(job, self._out.policy, key).passes(test, known_value(job, key)):
                    return
            except Unsure:
                pass
            raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")

    def _scalar(self, key: str, test: Test, value: JobValue) -> str:
        return "(" + " && ".join(self._entry(key, name, item, value) for name, item in test.items()) + ")"

    def _entry(self, key: str, name: str, setting: Any, value: JobValue) -> str:
        text, placeholders = value.text, self._placeholders
        if name == "not":
            return "!" + self._scalar(key, setting, value)
        if name == "is":
            return any_of([self._is(key, entry, value) for entry in setting])
        if name == "regex":
            return f"regexp({by_characters(string(portable(setting)), text)}, {text})"
        if name == "in" and setting in self._out.policy.tables:
            names = self._out.policy.table(setting).entries()
            return self._out.users.has_key((setting, "in"), self._out.define("key", text), names)
        if name == "in":
            is_member = f'stringListIMember({text}, {placeholders.value(setting, "members")} ?: "", "|")'
            return (
                f"({self._out.users.is_known} ? {is_member} : undefined)" if "group" in setting else is_member
            )
        if name == "under":
            path = _normalized(f'(regexp("^/", {text}) ? {text} : strcat(Iwd, "/", {text}))')
            return f"regexp({joined([string('^'), self._item({name: setting})])}, {path})"
        limit = self._limit(key, setting)
        comparison = f"{_number(value, key)} {_OPERATORS[name]} {limit}"
        return f"({placeholders.are_set(setting)} && {comparison})"

    def _is(self, key: str, wanted: Any, value: JobValue) -> str:
        if isinstance(wanted, list):
            pattern = by_characters(joined([string("^"), self._glob(wanted, "."), string("$")]), value.text)
            return f'({self._placeholders.are_set(wanted)} && regexp({pattern}, {value.text}, "is"))'
        if isinstance(wanted, bool):
            words = ",".join(word for word, truth in TRUTHS.items() if truth == wanted)
            truth = f"ifThenElse({value.attribute}, true, false) =?= {str(wanted).lower()}"
            as_value = f"(!isString({value.attribute}) && {truth})"
            return any_of(
                [f'stringListIMember({value.text}, "{words}")', as_value if value.attribute else "false"]
            )
        return f"(({_number(value, key)} == {wanted}) =?= true)"

    def _limit(self, key: str, template: Template) -> str:
        if len(template) > 1:
            return _number(JobValue("true", self._placeholders.string(template)), key)
        size = size_in_bytes(template[0])
        return repr(evaluate(template[0]) if size is None else -(-size // _unit_of(key)))

    def _item(self, test: Test) -> str:
        """A look-ahead for the start of an item of a list with commas, which passes `test`."""
        pieces = []
        for name, setting in test.items():
            if name == "not":
                pieces += [string("(?!"), self._item(setting), string(")")]
            elif name == "under" and all(len(entry) == 1 for entry in setting):
                folders = "|".join(escaped(normalized(folder).rstrip("/")) for (folder,) in setting)
                pieces.append(string(f"(?=(?:{folders})(?:/|,|$))"))
            elif name == "is" and all(isinstance(entry, list) and len(entry) == 1 for entry in setting):
                pieces.append(
                    string(f"(?=(?:{'|'.join(regex_for(glob, '[^,]') for (glob,) in setting)}) *(?:,|$))")
                )
            else:
                raise NotExportable(
                    "a schedd can test a list's items, or a path, only with plain globs and folders"
                )
        return joined(pieces)

    def _glob(self, template: Template, wildcard: str) -> str:
        def quoted(text: str) -> str:
            return joined([string(r"\Q"), replaced(text, (r"(\\)E", r"\1E\1\1\1QE")), string(r"\E")])

        return joined(
            [
                quoted(self._placeholders.value(piece)) if at % 2 else string(regex_for(piece, wildcard))
                for at, piece in enumerate(template)
            ]
        )

    def _paths(self, name: str) -> str:
        """Absolute, with commas between them."""
        runs_here = "TransferExecutable =!= false || member(JobUniverse, {7, 12})"
        remaps = replaced('(TransferOutputRemaps ?: "")', ("(^|;)[^=;]*= *", ","))
        every = [*(f'({path} ?: "")' for path in _PATHS.values()), f'({runs_here} ? Cmd ?: "" : "")', remaps]
        paths = every if name == "files" else [f'({_PATHS.get(name, "Cmd")} ?: "")']
        text = replaced(
            joined([piece for path in paths for piece in ('","', path)]),
            (r", *(?:[^,]*://[^,]*|/dev/null(?=,|$))", ","),
            (", +", ","),
        )
        return self._out.define(
            "paths", _normalized(f'replaceAll(",(?=[^/,])", {text}, strcat(",", Iwd, "/"))')
        )


def _normalized(paths: str) -> str:
    segment = r"/(?!\.\.(?:/|,|$))[^/,]+"
    return replaced(
        paths,
        (r"/\.?(?=/)|/\.(?=,|$)", ""),
        (rf"({segment}(?1)*/\.\.(?=/|,|$))", ""),
        (r"(^|,)(?:/\.\.)+(?=/)", r"\1"),
    )


def _number(value: JobValue, key: str) -> str:
    """Undefined if it is none. As in the shim, a string may hold one, with or without a unit."""
    text = value.text
    letters = string(r"\1\2\2\3\3\3\4\4\4\4")  # as many as the unit's power of 1024
    power = f'size(regexps("^[^KMGT]*(K?)(M?)(G?)(T?).*", {text}, {letters}, "i"))'
    digits = f'real(regexps("^([-0-9.]+).*", {text}, "\\\\1"))'
    sized = f"ceiling({digits} * pow(1024.0, {power}) / {_unit_of(key)})"
    parsed = (
        f'regexp("^-?[0-9]+([.][0-9]+)?$", {text}) ? real({text}) : '
        f'regexp("^[0-9.]+ *[KMGT]B?$", {text}, "i") ? {sized} : undefined'
    )
    attribute = value.attribute
    return (
        f"(isInteger({attribute}) || isReal({attribute}) ? {attribute} : {parsed})"
        if attribute
        else f"({parsed})"
    )


def _unit_of(key: str) -> int:
    command = command_for(key)
    return command.unit if command and command.unit else 1


def _only(test: Test, name: str) -> bool:
    return all(item == name or (item == "not" and _only(test[item], name)) for item in test)


def _is_numeric(test: Test) -> bool:
    return all(
        name in _OPERATORS
        or (name == "not" and _is_numeric(item))
        or (name == "is" and not any(isinstance(one, list) for one in item))
        for name, item in test.items()
    )


def _is_about_registries(test: Test) -> bool:
    globs = [item[0] if isinstance(item, list) else "" for item in test.get("is", [])]
    return test.get("regex", "").startswith("^docker://") or (
        bool(globs) and all(glob.startswith("docker://") for glob in globs)
    )


def _has_placeholders(test: Test) -> bool:
    def within(name: str, setting: Any) -> bool:
        if name == "not":
            return _has_placeholders(setting)
        if name in ("in", "regex"):
            return name == "in" and ("[" in setting or setting == "groups")
        return any(
            isinstance(entry, list) and len(entry) > 1
            for entry in (setting if name in ("is", "under") else [setting])
        )

    return any(within(name, setting) for name, setting in test.items())
