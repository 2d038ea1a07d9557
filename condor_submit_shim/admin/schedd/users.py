"""The accounts, and the user map through which a schedd learns what the shim asks Unix."""

from __future__ import annotations

import pwd
from collections.abc import Callable
from pathlib import Path

from ...submission.submitter import Submitter
from .. import Failure

MAP = "CondorSubmitShim"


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
    """Whatever depends on the user is worked out here, in columns that the transform looks up."""

    def __init__(self, users: list[Submitter]) -> None:
        self.users = users
        self._columns: dict[tuple[str, ...], int] = {}

    def column(self, value_for: Callable[[Submitter], str]) -> str:
        """A ClassAd expression for the job's owner's value; undefined if that is empty."""
        number = self._columns.setdefault(tuple(map(value_for, self.users)), len(self._columns))
        return f'userMap("{MAP}", strcat("{number}:", Owner))'

    def lines(self) -> list[str]:
        return [
            f"* {_word(f'{number}:{user.user}')} {_word(value)}"
            for values, number in self._columns.items()
            for user, value in zip(self.users, values)
            if value
        ]


def _word(text: str) -> str:
    if any(char in text for char in "\n\r") or text.endswith("\\"):
        raise Failure(f"a user map cannot hold {text!r}; leave that account out with --users")
    return '"' + text.replace('"', '\\"') + '"'
