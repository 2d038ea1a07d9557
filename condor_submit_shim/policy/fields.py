"""Typed access to a policy's YAML. A mistake is noted and a stand-in returned, so all are found."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

import yaml

from ..classad.bindings import parse_expression
from ..language.commands import all_commands, canonical, is_attribute

if TYPE_CHECKING:
    from .model import Template

T = TypeVar("T")

_TAG = "tag:yaml.org,2002:"
_PLACEHOLDERS = ("user", "group", "host")
_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{([A-Za-z_]\w*)\}")
_STRING = re.compile(r'("(?:\\"|[^"])*")')


@dataclass
class Findings:
    """What one reading of a policy shares."""

    mistakes: dict[int, tuple[int, str]] = field(default_factory=dict)  # the first for each node
    warnings: list[tuple[int, str]] = field(default_factory=list)
    platforms: list[str] = field(default_factory=list)


def suggestion(word: str, known: Iterable[str]) -> str:
    known = list(known)
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {near[0]}?" if near else f"use one of: {', '.join(known)}"


class Field:
    """One value, with the name of the key that holds it."""

    def __init__(self, node: yaml.Node, name: str, findings: Findings) -> None:
        self.node = node
        self.name = name
        self.findings = findings
        self.line: int = node.start_mark.line + 1
        self.key_line = self.line

    @property
    def platforms(self) -> list[str]:
        return self.findings.platforms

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
        self.findings.mistakes.setdefault(id(self.node), (self.line, message))

    def warn(self, message: str) -> None:
        """For what is valid, and probably not what the admin meant."""
        self.findings.warnings.append((self.line, message))

    def key(self) -> str:
        """A submit command or `+Attribute`, in its usual spelling."""
        key = canonical(self.text())
        names = [command.name for command in all_commands()]
        if not is_attribute(key) and key not in names:
            for near in difflib.get_close_matches(key.lower(), names, n=1, cutoff=0.85):
                is_request = key.lower().startswith("request_")
                effect = (
                    "asks for a custom resource, which no machine may have"
                    if is_request
                    else "is no submit command"
                )
                self.warn(f"{key} {effect}; did you mean {near}?")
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
        return self._split(text, (*_PLACEHOLDERS, *more))

    def expression(self) -> Template:
        """A ClassAd expression. Placeholders count inside its strings; outside, braces are a list."""
        pieces = _STRING.split(self.text().strip())
        pieces[::2] = [re.sub(r"\s+", " ", piece) for piece in pieces[::2]]
        text = "".join(pieces)
        if "\n" in text or parse_expression(text) is None:
            way_out = (
                "compare with ==" if re.search(r"[^=!<>?]=[^=?!]", text) else "check its quotes and brackets"
            )
            self.fail(f"`{text}` is not a ClassAd expression; {way_out}")
        template = [""]
        for index, piece in enumerate(pieces):
            parts = self._split(piece, _PLACEHOLDERS) if index % 2 else [piece]
            template[-1:] = [template[-1] + parts[0], *parts[1:]]
            for name in _PLACEHOLDERS:
                if not index % 2 and f"{{{name}}}" in piece:
                    self.fail(f'in an expression, {{{name}}} belongs inside a string: "{{{name}}}"')
        return template

    def _split(self, text: str, known: tuple[str, ...]) -> Template:
        template = [""]
        done = 0
        for found in _PLACEHOLDER.finditer(text):
            template[-1] += text[done : found.start()]
            done = found.end()
            if found[1]:
                template[-1] += f"{{{found[1]}}}"
            elif found[2] in known:
                template += [found[2], ""]
            else:
                self.fail(
                    f"unknown placeholder {found[0]}; {suggestion(found[2], known)} "
                    f"(for the text itself, write {{{found[0]}}})"
                )
        template[-1] += text[done:]
        return template

    def items(self) -> list[Field]:
        if isinstance(self.node, yaml.SequenceNode):
            return [Field(node, self.name, self.findings) for node in self.node.value]
        if not self.is_null:
            self.fail(f"{self.name} takes a list; begin each item with a dash")
        return []

    def each(self, read: Callable[[Field], T]) -> list[T]:
        """One value, or a list of at least one."""
        items = self.items() if isinstance(self.node, yaml.SequenceNode) else [self]
        if not items:
            self.fail(f"{self.name} is an empty list; give it an item, or remove it")
        return [read(item) for item in items]

    def entries(self) -> list[tuple[Field, Field]]:
        """A mapping's keys and values, with those that `<<` merges in."""
        if not self.is_mapping:
            if not self.is_null:
                self.fail(f"{self.name} takes a mapping: key: value")
            return []
        merged: dict[str, tuple[Field, Field]] = {}
        own: dict[str, tuple[Field, Field]] = {}
        for key_node, value_node in self.node.value:
            key = Field(key_node, f"a key of {self.name}", self.findings)
            value = Field(value_node, key.text(), self.findings)
            value.key_line = key.line
            if key_node.tag == _TAG + "merge":
                for entries in value.each(Field.entries):
                    merged = {entry[1].name: entry for entry in entries} | merged
            elif value.name in own:
                key.fail(f"{value.name} is given twice; keep either this or line {own[value.name][0].line}")
            else:
                own[value.name] = key, value
        return list((merged | own).values())

    def pairs(self, read: Callable[[Field, Field], tuple[str, T]]) -> dict[str, T]:
        """A mapping with keys of the admin's choosing, and at least one."""
        result: dict[str, T] = {}
        for key, value in self.entries():
            name, setting = read(key, value)
            if name.lower() in map(str.lower, result):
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
                found[name] = Field(
                    yaml.ScalarNode(_TAG + "null", "", self.node.start_mark), name, Findings()
                )
        return found
