"""The accounts, and the user map through which a schedd looks up groups and the entries of large tables."""

from __future__ import annotations

import itertools
import math
import pwd
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from ...base.errors import NotExportable
from ...submission.submitter import Submitter
from .. import Failure
from .syntax import string

MAP = "CondorSubmitShim"
_INLINE = 30  # entries of a table that are spelled out in the transform
_SPELLINGS = 64  # of one key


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
    """Numbered columns. The map's key is a column's number, a colon, and a login or a table's key."""

    def __init__(self, users: list[Submitter]) -> None:
        self.users = users
        self._numbers: dict[Hashable, int] = {}
        self._lines: list[str] = []
        self.is_known = f"isString({self.per_user('known', lambda _: 'yes')})"

    def per_user(self, what: Hashable, value_for: Callable[[Submitter], str]) -> str:
        """The value for the job's owner; undefined if that is empty, or the account is new."""
        return self._column(what, "Owner", lambda: {user.user: value_for(user) for user in self.users})

    def per_key(self, what: Hashable, key: str, values: dict[str, str]) -> str:
        """The value for the string `key`, in any letter case; undefined if there is none."""
        values = {spelling: value for name, value in values.items() for spelling in _spellings(name)}
        if len(values) <= _INLINE:
            branches = "".join(
                f"{key} == {string(name)} ? {string(item)} : " for name, item in values.items()
            )
            return f"(!isString({key}) ? undefined : {branches}undefined)"
        if all(values.values()):
            return f"(isString({key}) ? {self._column(what, f'toLower({key})', lambda: values)} : undefined)"
        padded = self.per_key(
            what, key, {name: f"={item}" for name, item in values.items()}
        )  # a map holds no ""
        return f"(isString({padded}) ? substr({padded}, 1) : undefined)"

    def has_key(self, what: Hashable, key: str, names: Iterable[str]) -> str:
        """As `per_key`, and cheaper: a schedd parses `key` anew for every job, each time that it occurs."""
        spellings = [spelling for name in names for spelling in _spellings(name)]
        if len(spellings) > _INLINE:
            return f"isString({self.per_key(what, key, dict.fromkeys(spellings, 'y'))})"
        return f"(member({key}, {{{', '.join(map(string, spellings))}}}) =?= true)"

    def lines(self) -> list[str]:
        return self._lines

    def _column(self, what: Hashable, key: str, values: Callable[[], dict[str, str]]) -> str:
        if what not in self._numbers:
            number = len(self._numbers)
            self._lines += [
                f"* {_word(f'{number}:{name}')} {_word(item)}" for name, item in values().items() if item
            ]
            self._numbers[what] = number
        return f'userMap("{MAP}", strcat("{self._numbers[what]}:", {key}))'


def _spellings(key: str) -> list[str]:
    """To a schedd, only the letters of ASCII have two cases."""
    if key.isascii():
        return [key]
    choices = [{char} if char.isascii() or len(char.upper()) > 1 else {char, char.upper()} for char in key]
    if math.prod(map(len, choices)) > _SPELLINGS:
        raise NotExportable(f"a schedd cannot ignore the letter case of {key}")
    return sorted(map("".join, itertools.product(*choices)))


def _word(text: str) -> str:
    if any(char in text for char in "\n\r") or text.endswith("\\") or "\\\\" in text:
        raise NotExportable(f"a schedd's user map cannot hold {text!r}")
    return '"' + text.replace('"', '\\"') + '"'
