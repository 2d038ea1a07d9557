"""Typed access to a policy's YAML. A mistake is noted and a stand-in returned, so all are found."""

from __future__ import annotations

import difflib
import math
import re
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import yaml

from ..classad.bindings import parse_expression
from ..classad.expression import evaluate
from ..language.commands import all_commands, canonical, is_attribute
from .findings import Findings, GivenValue, Problem
from .placeholders import split
from .suggestions import suggestion
from .templates import ITEMS, USERS, TemplateReader

if TYPE_CHECKING:
    from .model import Template

T = TypeVar("T")

_TAG = "tag:yaml.org,2002:"
_NOT_COMMANDS = ("queue", "if", "elif", "else", "endif", "include", "use")


class Field:
    """One value, with the name of the key that holds it."""

    def __init__(self, node: yaml.Node, name: str, findings: Findings, file: str) -> None:
        self.node = node
        self.name = name
        self.findings = findings
        self.file = file
        self.line: int = node.start_mark.line + 1
        self.key_line = self.line

    @property
    def platforms(self) -> list[str]:
        return self.findings.platforms

    @property
    def is_scalar(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    @property
    def is_bare_placeholder(self) -> bool:
        """Without quotes, YAML reads {user} as a mapping."""
        return self.is_mapping and [value.value for _, value in self.node.value] == [""]

    @property
    def is_boolean(self) -> bool:
        return self.node.tag == _TAG + "bool"

    @property
    def is_null(self) -> bool:
        return self.node.tag == _TAG + "null"

    def fail(self, message: str) -> None:
        self.findings.mistakes.setdefault(id(self.node), Problem(self.file, self.line, message))

    def warn(self, message: str) -> None:
        """For what is valid, and probably not what the admin meant."""
        self.findings.warn(self.file, self.line, message)

    def key(self, text: str | None = None) -> str:
        """A submit command or `+Attribute`, in its usual spelling: the field's text, or this part of it."""
        key = canonical(text := text or self.text())
        word = key[3:] if is_attribute(key) else key.replace(".", "_")
        if not (word.isascii() and word.isidentifier()) or key.lower() in _NOT_COMMANDS:
            self.fail(f"{text} is neither a submit command nor a +Attribute")
        if not is_attribute(key) and (slip := _slip_in_command(key)):
            self.warn(slip)
        return key

    def text(self, may_be_empty: bool = False) -> str:
        """Any scalar, as it was written: `off` and `0100` are text too."""
        node = self.node
        if isinstance(node, yaml.MappingNode) and node.flow_style:
            self.fail(f"{self.name} takes text; put quotes around a value that begins with {{")
        elif not isinstance(node, yaml.ScalarNode):
            self.fail(f"{self.name} takes one value, not a {'mapping' if self.is_mapping else 'list'}")
        elif not node.tag.startswith(_TAG):
            self.fail(f"put quotes around the value of {self.name}, which begins with !")
        elif self.is_null or not (node.value.strip() or may_be_empty):
            self.fail(f"{self.name} has no value; give it one, or remove it")
        elif "\0" in node.value:
            self.fail(f"{self.name} holds a NUL character; remove it")
        else:
            return str(node.value)
        return ""

    def choice(self, *choices: str, hint: str = "") -> str:
        text = self.text().lower()
        if text not in choices:
            self.fail(f"{self.name} cannot be {self.text()}; {suggestion(text, choices)} {hint}".rstrip())
        return text

    def boolean(self) -> bool:
        if not self.is_boolean:
            self.fail(f"{self.name} takes true or false")
        return self.text().lower() in ("true", "yes", "on")

    def constant(self) -> str:
        """A YAML boolean or number, as ClassAds spell it; empty for anything else."""
        if self.is_boolean:
            return str(self.boolean()).lower()
        if self.node.tag not in (_TAG + "int", _TAG + "float"):
            return ""
        text = self.text().replace("_", "")
        if ":" in text or re.fullmatch(r"[-+]?0\d+", text):
            self.fail(f"YAML reads {text} as a number in another base; quote it, or write it in decimal")
            return "0"
        try:
            number = int(text, 0) if self.node.tag.endswith("int") else float(text)
        except ValueError:
            number = math.inf
        if not abs(number) < 1 << 63 and not (isinstance(number, float) and math.isfinite(number)):
            self.fail(f"{text} is not a number that a ClassAd can hold; quote it if it is text")
        return repr(number)

    def scalar(self) -> str | bool | float:
        """Text, a boolean or a number. A number with a leading zero is text, as it was written."""
        text = self.text(may_be_empty=True)
        if re.fullmatch(r"0\d+|[\d:]+:\d+", text) or not (constant := self.constant()):
            return text
        if self.is_boolean:
            return self.boolean()
        return float(constant) if self.node.tag.endswith("float") else int(constant)

    def is_arithmetic(self) -> bool:
        return type(evaluate(self.text())) in (int, float)

    def variable(self) -> str:
        if not re.fullmatch(r"[A-Za-z_]\w*", self.text(), re.ASCII):
            self.fail(f"{self.text()} is no name for an environment variable")
        return self.text()

    def regex(self) -> str:
        if problem := regex_problem(self.text()):
            self.fail(f"{self.text()} is not a regular expression: {problem}. Write it in single quotes")
            return "^$"
        if found := re.search(r"(?<!\\)\{(user|group|host|(job|env)\.[^{}]+)\}", self.text()):
            self.warn(f"{found[0]} is plain text in a regular expression; a glob may hold placeholders")
        return self.text()

    def members(self, are_users: bool = False) -> str:
        """What `in` takes: a table, an entry of one, or `groups`."""
        text = self.text().removeprefix("{").removesuffix("}")
        known = [*self.findings.tables, "groups"]
        if split(text)[0] not in known:
            self.fail(f"unknown table {split(text)[0]}; {suggestion(split(text)[0], known)}")
        name, key, index = split(text)
        if name in self.findings.tables and index is None and (key or are_users):
            self.findings.tables[name].add(ITEMS if key else USERS)
        return self._templates().placeholder(text)

    def platform(self) -> str:
        name = self.text()
        if name not in self.platforms:
            way_out = suggestion(name, self.platforms) if self.platforms else "add it under `platforms`"
            self.fail(f"unknown platform {name}; {way_out}")
        return name

    def template(self, *more: str, may_be_empty: bool = False, multiline: bool = False) -> Template:
        text = self.text(may_be_empty).rstrip("\n")
        if "\n" in text and not multiline:
            self.fail(f"{self.name} must fit on one line; begin a long value with >- to fold it")
        return self._templates(*more).text(text)

    def expression(self) -> Template:
        """A ClassAd expression."""
        template = self._templates().expression(self.text().strip())
        text = "0".join(template[::2])
        if "\n" in text or parse_expression(text) is None:
            assigns = re.search(r"[^=!<>?]=[^=?!]", text)
            way_out = "compare with ==" if assigns else "check its quotes and brackets"
            self.fail(f"`{' '.join(self.text().split())}` is not a ClassAd expression; {way_out}")
        return template

    def given(self, template: Template) -> Template:
        """Note it as the value of the command that is the field's name, for HTCondor to judge."""
        self.findings.values.append(GivenValue(self.file, self.line, canonical(self.name), template))
        return template

    def _templates(self, *more: str) -> TemplateReader:
        return self.findings.placeholders(self.findings.tables, self.fail, self.key, more)

    def items(self) -> list[Field]:
        if isinstance(self.node, yaml.SequenceNode):
            return [Field(node, self.name, self.findings, self.file) for node in self.node.value]
        if not self.is_null:
            self.fail(f"{self.name} takes a list; begin each item with a dash")
        return []

    def each(self, read: Callable[[Field], T]) -> list[T]:
        """One value, or a list of at least one."""
        items = self.items() if isinstance(self.node, yaml.SequenceNode) else [self]
        if not items:
            self.fail(f"{self.name} is an empty list; give it an item, or remove it")
        return [read(item) for item in items]

    def raw_entries(self) -> Iterator[tuple[Field, Field]]:
        """A mapping's keys and values as they stand, with any that are given twice."""
        for key_node, value_node in self.node.value:
            key = Field(key_node, f"a key of {self.name}", self.findings, self.file)
            value = Field(value_node, key.text(), self.findings, self.file)
            value.key_line = key.line
            yield key, value

    def entries(self) -> list[tuple[Field, Field]]:
        """A mapping's keys and values, with those that `<<` merges in."""
        if not self.is_mapping:
            if not self.is_null:
                self.fail(f"{self.name} takes a mapping: key: value")
            return []
        merged: dict[str, tuple[Field, Field]] = {}
        own: dict[str, tuple[Field, Field]] = {}
        for key, value in self.raw_entries():
            if key.node.tag == _TAG + "merge":
                for entries in value.each(Field.entries):
                    merged = {entry[1].name: entry for entry in entries} | merged
            elif value.name in own:
                key.fail(f"{value.name} is given twice; keep either this or line {own[value.name][0].line}")
            else:
                own[value.name] = key, value
        return list((merged | own).values())

    def at(self, key: str) -> Field:
        """The value of one of this mapping's keys, to place a message; the mapping itself if it has none."""
        return next((value for _, value in self.entries() if value.name == key), self)

    def pairs(self, read: Callable[[Field, Field], tuple[str, T]], ignore_case: bool = True) -> dict[str, T]:
        """A mapping with keys of the admin's choosing, and at least one."""
        result: dict[str, T] = {}
        for key, value in self.entries():
            name, setting = read(key, value)
            if ignore_case and name.lower() in map(str.lower, result):
                key.fail(f"{value.name} is given twice, in two spellings; keep one")
            result[name] = setting
        if not result:
            self.fail(f"{self.name} is empty; give it a key, or remove it")
        return result

    def fields(self, *known: str, required: tuple[str, ...] = ()) -> dict[str, Field]:
        """A mapping with known keys. Those that begin with x- are free, to hold anchors."""
        found = {}
        misspelt: list[str] = []
        for key, value in self.entries():
            if value.name in known:
                found[value.name] = value
            elif not value.name.startswith("x-"):
                key.fail(f"unknown key {value.name} in {self.name}; {suggestion(value.name, known)}")
                misspelt += difflib.get_close_matches(value.name.lower(), known, n=1)
        for name in required:
            if name not in found:
                if name not in misspelt:
                    self.fail(f"{self.name} needs the key {name}")
                # A stand-in whose own mistakes go nowhere.
                null = yaml.ScalarNode(_TAG + "null", "", self.node.start_mark)
                found[name] = Field(null, name, Findings(), self.file)
        return found


def regex_problem(regex: str) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # a submission would print it
            re.purge()
            re.compile(regex)
    except (re.error, Warning, OverflowError, RecursionError) as error:
        return str(error)
    return ""


def _slip_in_command(key: str) -> str:
    """Any other name may be a user's own macro, or one of the schedd's extended commands."""
    names = [command.name for command in all_commands()]
    if key in names:
        return ""
    is_request = key.lower().startswith("request_")
    for near in difflib.get_close_matches(key.lower(), names, n=1, cutoff=0.85):
        effect = (
            "asks for a custom resource, which no machine may have" if is_request else "is no submit command"
        )
        return f"{key} {effect}; did you mean {near}?"
    if re.fullmatch(r"[A-Z]+[a-z]\w*", key) and not is_request:
        return f"{key} is no submit command; write +{key} for the attribute, or {key.lower()} for a macro"
    return ""
