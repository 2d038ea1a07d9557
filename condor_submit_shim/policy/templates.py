"""Reads the placeholders out of an admin's text."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from .placeholders import NAMES, alternatives, split
from .suggestions import suggestion

if TYPE_CHECKING:
    from .model import Template

# What a rule reads of a table: its keys, also as names of users or groups; a value, also as a list.
KEYS, USERS, VALUES, ITEMS = "keys", "users", "values", "items"
_NAME = r"[A-Za-z_][\w.+\[\]|-]*"
_MISSPELT = re.compile(r"(?<!\{)\{\s*(job\.|env\.|\+(?=[A-Za-z])|[\w-]+\s*(?=[\[}|]))[^{}]*\}?")
_STRING = re.compile(r'("(?:\\"|[^"])*")')


class TemplateReader:
    """It notes in `tables` what is read of each.

    `key` spells a job's key, and `more` has names that only this setting knows.
    """

    pattern = re.compile(rf"\{{\{{({_NAME})\}}\}}|\{{({_NAME})\}}")  # {{text}}, or {placeholder}
    prefixed: tuple[str, ...] = ("job.KEY", "env.NAME")

    def __init__(
        self,
        tables: dict[str, set[str]],
        fail: Callable[[str], None],
        key: Callable[[str], str],
        more: tuple[str, ...] = (),
    ) -> None:
        self._tables = tables
        self._fail = fail
        self._key = key
        self._names = (*NAMES, *more, *tables)

    def text(self, text: str, is_ours: Callable[[str], bool] = bool) -> Template:
        template, done = [""], 0
        self.mind_misspelt(self.pattern.sub("", text), is_ours)
        for found in self.pattern.finditer(text):
            if is_ours(found[1] or found[2]):
                template[-1] += text[done : found.start()] + (f"{{{found[1]}}}" if found[1] else "")
                template += [self.placeholder(found[2]), ""] if found[2] else []
                done = found.end()
        template[-1] += text[done:]
        return template

    def expression(self, text: str) -> Template:
        """Outside a string, braces are a ClassAd list, unless they can only be a placeholder."""
        template = [""]
        for index, piece in enumerate(_STRING.split(text)):
            parts = self.text(piece) if index % 2 else self.text(re.sub(r"\s+", " ", piece), self.is_operand)
            template[-1:] = [template[-1] + parts[0], *parts[1:]]
        return template

    def placeholder(self, text: str) -> str:
        """The same, with a job's key in its usual spelling."""
        return "|".join(self._alternative(alternative, text) for alternative in alternatives(text))

    def _alternative(self, text: str, whole: str) -> str:
        name, key, index = split(text)
        kind, dot, rest = name.partition(".")
        written = name + (f"[{key}]" if key else "") + ("" if index is None else f"[{index}]")
        if written != text or "]" in name:
            self._fail(
                f"the brackets of the placeholder {{{whole}}} are wrong; write it as {{table[user][0]}}"
            )
        elif key and name not in self._tables:
            self._unknown(f"table {name} in {{{whole}}}", name, list(self._tables))
        elif dot and kind == "job" and rest:
            name = f"job.{self._key(rest)}"
        elif not (kind == "env" and rest.isidentifier() if dot else name in self._names):
            hint = f" (for the text itself, write {{{{{whole}}}}})"
            word = f"{kind}.key" if dot else name
            self._unknown(f"placeholder {{{whole}}}", word, [*self._names, *self.prefixed], hint)
        if name in self._tables:
            self._tables[name].add(VALUES if key else KEYS)
            self._tables[name].update([USERS] if key in ("user", "group") else [])
        return name + (f"[{self.placeholder(key)}]" if key else "") + ("" if index is None else f"[{index}]")

    def mind_misspelt(self, rest: str, is_ours: Callable[[str], bool]) -> None:
        """What was meant as a placeholder would otherwise reach the jobs as text."""
        for found in _MISSPELT.finditer(rest):
            word = found[1].rstrip()
            if (word in ("job.", "env.", "+") or word in self._names) and (is_ours is bool or "." in word):
                self._fail(
                    f"{found[0]} is no placeholder; write it with no spaces or quotes: {{job.+Name|user}}"
                )

    def _unknown(self, what: str, word: str, known: list[str], hint: str = "") -> None:
        self._fail(f"unknown {what}; {suggestion(word, known) if known else 'add it under `tables`'}{hint}")

    def is_operand(self, text: str) -> bool:
        """Whether {text}, outside the strings of an expression, is a placeholder and not a list."""
        if text in ("user", "group", "host"):
            self._fail(f'in an expression, {{{text}}} belongs inside a string: "{{{text}}}"')
        is_ours = text.startswith(("job.", "env.")) or text in ("jobs", "groups")
        return is_ours or ("[" in text and split(text)[0] in self._tables)
