"""The source of the policy in force and of the one before it, kept in one file beside the compiled copy.

docs/deploying.md describes the file. A change to its shape needs a new FORMAT, and a step in migrations.py.
"""

from __future__ import annotations

import base64
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...policy import compiled
from ...policy.compiled import Compiled
from ...policy.snapshot import Snapshot
from . import files

if TYPE_CHECKING:
    from ...policy.model import Data

FORMAT = 1
SUFFIX = ".source"


@dataclass
class Kept:
    """One policy."""

    digest: str
    source: Snapshot
    compiled: bytes = b""  # stands in for a source that was never kept, or that this release cannot compile

    @classmethod
    def without_source(cls, copy: Compiled) -> Kept:
        data = copy.data
        tables = dict(data["policy"]["tables"])
        for name, table in tables.items():
            with suppress(OSError, ValueError):  # a lost table must not keep the rest from being saved
                entries = copy.policy.table(name).entries()
                tables[name] = table | {"entries": entries}
                tables[name].pop("suffix", None)
        whole = compiled.dump(data | {"policy": data["policy"] | {"tables": tables}})
        return cls(data["digest"], Snapshot(copy.policy.file), whole)


@dataclass
class History:
    in_force: Kept | None = None
    previous: Kept | None = None
    is_stopped: bool = False  # by `reload --observe`

    def followed_by(self, policy: Kept) -> History:
        return self if policy == self.in_force else replace(self, in_force=policy, previous=self.in_force)


def path_for(compiled_path: Path) -> Path:
    return compiled_path.with_name(compiled_path.name + SUFFIX)


def recall(compiled_path: Path) -> History:
    """What is kept, unless the compiled copy shows that another policy is in force."""
    try:
        history = read(compiled_path)
    except (OSError, ValueError):
        history = History()
    try:
        copy = compiled.load(str(compiled_path))
    except (OSError, ValueError):
        return history
    # They disagree after a reload that was killed, or that a release without this file made.
    sources = filter(None, (history.in_force, history.previous))
    policy = next((source for source in sources if source.digest == copy.data["digest"]), None)
    policy = policy or Kept.without_source(copy)
    return replace(history.followed_by(policy), is_stopped=copy.is_stopped)


def read(compiled_path: Path) -> History:
    """Raises OSError or ValueError."""
    try:
        stored = json.loads(path_for(compiled_path).read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError("a later release wrote it")
        return History(_from_json(stored["in_force"]), _from_json(stored["previous"]), stored["observe"])
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("it lacks a field") from error


def write(compiled_path: Path, history: History, owner: int | None) -> None:
    """Only the admin may read it: a policy's comments and tests are not in the compiled copy."""
    stored = {
        "format": FORMAT,
        "observe": history.is_stopped,
        "in_force": _to_json(history.in_force),
        "previous": _to_json(history.previous),
    }
    files.ensure(path_for(compiled_path), f"{json.dumps(stored, indent=2)}\n".encode(), 0o600, owner)


def _to_json(kept: Kept | None) -> Data | None:
    if not kept:
        return None
    return {
        "policy": kept.source.policy,
        "digest": kept.digest,
        "files": {path: text.decode(errors="surrogateescape") for path, text in kept.source.files.items()},
        "includes": kept.source.includes,
        "compiled": base64.b64encode(kept.compiled).decode() or None,
    }


def _from_json(stored: Data | None) -> Kept | None:
    if not stored:
        return None
    contents = {path: text.encode(errors="surrogateescape") for path, text in stored["files"].items()}
    source = Snapshot(stored["policy"], contents, stored["includes"])
    if not stored["compiled"] and source.digest() != stored["digest"]:
        raise ValueError("its files do not have their digest")
    return Kept(stored["digest"], source, base64.b64decode(stored["compiled"] or ""))
