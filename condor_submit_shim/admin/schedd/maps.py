"""The accounts, and the user map through which a schedd looks up groups and the entries of large tables."""

from __future__ import annotations

import itertools
import math
import pwd
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import NotExportable
from ...classad.tree import Expr, constant, fn, modern_string, name, parsed, sequence
from ...job.values import Value
from ...policy.tables import Table, regex_in
from ...submission.submitter import Submitter
from .. import Failure
from .patterns import portable
from .strings import is_one_of, regex_for

MAP = "Shim"
_INLINE = 12  # entries of a table that are spelled out in a transform
_SPELLINGS = 64  # of one key
_RESERVED = ("true", "false", "undefined", "error", "is", "isnt", "parent", "self", "root", "toplevel", "my")


@dataclass
class Lookup:
    is_found: Expr
    value: Expr  # where it is found


def accounts(file: Path | None) -> list[Submitter]:
    """Those that the system lists, or the file's: a name a line, or `name: group, group...`."""
    if not file:
        return [Submitter.named(name) for name in dict.fromkeys(entry.pw_name for entry in pwd.getpwall())]
    found, errors = {}, []
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        name, _, groups = (part.strip() for part in line.partition("#")[0].partition(":"))
        try:
            if groups:
                found[name] = Submitter(name, [group.strip() for group in groups.split(",")])
            elif name:
                found[name] = Submitter.named(name)
        except (KeyError, ValueError):
            errors.append(
                f"{file}:{number}: there is no account {name}; mend it, or write `{name}: GROUP, ...`"
            )
    if errors or not found:
        raise Failure("\n".join(errors) or f"{file} names no account; list one on each line")
    return list(found.values())


class UserMap:
    """Each line has a column's name, a login or a table's key, and the value."""

    def __init__(self, users: list[Submitter]) -> None:
        self.users = users
        self._lines: dict[str, list[str]] = {}  # by column
        self._columns: dict[Hashable, Lookup] = {}
        self.is_known = self.per_user("account", "", lambda _: Value("yes")).is_found

    def per_user(self, label: str, what: Hashable, value_for: Callable[[Submitter], Value | None]) -> Lookup:
        """The value for the job's owner. An account that is newer than the export has none."""
        if (label, what) not in self._columns:
            values = {user.user: value for user in self.users if (value := value_for(user)) is not None}
            self._columns[label, what] = self._column(label, name("Owner"), values)
        return self._columns[label, what]

    def per_key(self, label: str, what: Hashable, key: Expr, values: Mapping[str, Value]) -> Lookup:
        """The value for the string `key`, in any letter case."""
        if len(values) <= _INLINE and all(map(is_a_word, values)):
            pieces = [
                piece for word, value in values.items() for piece in ("; ", f"{word} = ", as_constant(value))
            ]
            return Lookup(self.has_key(label, key, values), sequence("[", *pieces[1:], "][", key, "]"))
        if (label, what, key) not in self._columns:
            spelled = {spelling: value for text, value in values.items() for spelling in _spellings(text)}
            self._columns[label, what, key] = self._column(label, fn.toLower(key), spelled)
        return self._columns[label, what, key]

    def per_pattern(
        self, table: Table, what: Hashable, key: Expr, value_for: Callable[[object], Value | None]
    ) -> Lookup:
        """The value of the first entry that matches the string `key`."""
        if (table.name, what, key) not in self._columns:
            rows = [*table.entries().values(), *table.patterns]
            values = {
                _as_map_regex(text, at < table.size, table.copies_groups): value_for(value)
                for at, (text, value) in enumerate(rows)
            }
            if None in values.values():
                raise NotExportable(f"some entries of {table.name} lack that item")
            column = {regex: value for regex, value in values.items() if value is not None}
            if table.copies_groups and any(value.expression or not value for value in column.values()):
                raise NotExportable(
                    f"a schedd can copy what a pattern has matched only if all of {table.name} is text"
                )
            self._columns[table.name, what, key] = self._column(table.name, key, column, spell=str)
        return self._columns[table.name, what, key]

    def is_in(self, table: Table, key: Expr) -> Expr:
        if table.patterns:
            return self.per_pattern(table, "keys", key, lambda _: Value("y")).is_found
        return self.has_key(table.name, key, table.entries())

    def has_key(self, label: str, key: Expr, keys: Collection[str]) -> Expr:
        if len(keys) > _INLINE:
            return self.per_key(label, "keys", key, dict.fromkeys(keys, Value("y"))).is_found
        return is_one_of(key, [spelling for text in keys for spelling in _spellings(text)])

    def lines_for(self, text: str) -> list[str]:
        """Those of the columns that it looks up, and the accounts."""
        used = {"account", *re.findall(rf'"{MAP}\.(\w+)"', text)}
        return [line for column, lines in self._lines.items() if column in used for line in lines]

    def _column(
        self, label: str, key: Expr, values: Mapping[str, Value], spell: Callable[[str], str] | None = None
    ) -> Lookup:
        """A map holds only strings that are not empty. Any other value is held as its expression."""
        column = re.sub("[^a-z0-9]+", "_", label.lower()).strip("_")
        column += f"_{len(self._lines)}" * (column in self._lines or not column)
        lines = self._lines[column] = []
        found = fn.userMap(f"{MAP}.{column}", key)
        is_text = all(value and not value.expression for value in values.values())
        for text, value in values.items():
            entry = value if is_text else as_constant(value).printed(modern_string)
            lines.append(f"{column} {(spell or _word)(text)} {_word(entry)}")
        return Lookup(fn.isString(found), found if is_text else fn.eval(found))


def as_constant(value: Value) -> Expr:
    return parsed(value.expression) if value.expression else constant(value)


def is_a_word(text: str) -> bool:
    """Whether it can name an attribute, and so is the text of no number or boolean."""
    return text.isascii() and text.isidentifier() and text.lower() not in _RESERVED


def _spellings(key: str) -> list[str]:
    """To a schedd, only the letters of ASCII have two cases."""
    if key.isascii():
        return [key]
    choices = [{char} if char.isascii() or len(char.upper()) > 1 else {char, char.upper()} for char in key]
    if math.prod(map(len, choices)) > _SPELLINGS:
        raise NotExportable(f"a schedd cannot ignore the letter case of {key}")
    return sorted(map("".join, itertools.product(*choices)))


def _as_map_regex(key: str, is_plain: bool, copies_groups: bool) -> str:
    regex = "" if is_plain else regex_in(key)
    source = portable(regex) if regex else f"(?is)^{regex_for(key)}$"
    if regex and copies_groups:  # a map leaves `\2` standing unless that group, or a later one, has matched
        source = f"(?:{source})()"
    if not key.isascii() or (not regex and ("?" in key or "[" in key)):
        source = "(*UTF)(*UCP)" + source
    if "\n" in source or "\r" in source:
        raise NotExportable(f"a schedd's user map cannot hold {key!r}")
    by_code = {"/": r"\x2f", r"\/": r"\x2f", "\\\\": r"\x5c"}  # the map's reader has escapes of its own
    return "/" + re.sub(r"\\.|/", lambda found: by_code.get(found[0], found[0]), source) + "/"


def _word(text: str) -> str:
    if any(char in text for char in "\n\r") or text.endswith("\\") or "\\\\" in text:
        raise NotExportable(f"a schedd's user map cannot hold {text!r}")
    return '"' + text.replace('"', '\\"') + '"'
