"""The files of a policy as they were when it was read, so that it can be read again without the disk."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ..base.globs import is_pattern

# What editors and package managers leave beside a file.
_LEFTOVER = re.compile(r"(~|#|\.(bak|orig|swp|rpm(new|save|orig)|(dpkg|ucf)-\w+))$")


@dataclass
class Snapshot:
    """It asks the disk once for each file and each pattern, and remembers the answer."""

    policy: str = ""  # the path of the main file
    files: dict[str, bytes] = field(default_factory=dict)  # by path, in the order of reading
    includes: dict[str, list[str]] = field(default_factory=dict)  # the paths that each pattern found

    def read(self, path: Path, limit: int) -> bytes:
        """Up to one byte past the limit. Raises OSError."""
        if str(path) not in self.files:
            if path.exists() and not path.is_file():
                raise OSError(0, "it is not a file")
            with path.open("rb") as file:
                self.files[str(path)] = file.read(limit + 1)
        return self.files[str(path)]

    def included_by(self, pattern: str) -> list[str] | None:
        """The files that an item of `include` names, but for the policy itself. None for a missing file."""
        if pattern not in self.includes:
            found = glob.glob(os.path.join(glob.escape(os.path.dirname(self.policy)), pattern))
            if not found and not is_pattern(pattern):
                return None
            self.includes[pattern] = sorted(
                os.path.normpath(path)
                for path in found
                if not (pattern.endswith("*") and _LEFTOVER.search(path))
                and os.path.realpath(path) != os.path.realpath(self.policy)
            )
        return self.includes[pattern]

    def digests(self) -> dict[str, str]:
        """Of the included files and the tables."""
        others = {path: content for path, content in self.files.items() if path != self.policy}
        return {path: hashlib.sha256(content).hexdigest() for path, content in others.items()}

    def digest(self) -> str:
        """Of the whole. Audit records hold it, so every release computes it alike."""
        others = "".join(map(repr, self.digests().items())).encode()
        return hashlib.sha256(self.files[self.policy] + others).hexdigest()
