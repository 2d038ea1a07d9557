"""The compiled copy: the policy in force, and the host's facts, in a form that loads at once.

The file is MAGIC, an eight-byte checksum, and one dictionary in marshal's format 4, which every
supported Python reads. A change to its shape needs a new MAGIC, and a step in migrations.py.
"""

from __future__ import annotations

import marshal

from ..base.checksums import checksum
from ..base.host import Host
from .model import Policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .model import Data

# After a downgrade, a release must take a copy that it would misread for damaged, and compile its own.
MAGIC = b"condor-submit-shim compiled policy 3\n"


class Compiled:
    def __init__(self, data: Data, path: str, is_migrated: bool = False) -> None:
        self._data = data
        self.is_migrated = is_migrated  # an earlier release wrote the file
        if "packed_rules" in data:
            from .packing import PackedRules

            data["policy"]["rules"] = PackedRules(*data.pop("packed_rules"))
        self.policy = Policy(data["policy"], path, data["digest"])
        self.host = Host(**data["host"])

    @property
    def is_stopped(self) -> bool:
        """Whether `reload --observe` has put every rule into observe mode."""
        return bool(self._data.get("is_stopped"))

    @property
    def data(self) -> Data:
        """As it was given to `dump`."""
        return self._data | {"policy": self._data["policy"] | {"rules": list(self._data["policy"]["rules"])}}


def dump(data: Data) -> bytes:
    if data["policy"]["index"]:
        from .packing import pack

        data = data | {
            "policy": data["policy"] | {"rules": None},
            "packed_rules": pack(data["policy"]["rules"]),
        }
    body = marshal.dumps(data, 4)
    return MAGIC + checksum(body) + body


def load(path: str) -> Compiled:
    """Raises OSError or ValueError."""
    with open(path, "rb", buffering=0) as file:
        return parse(file.read(), path)


def parse(content: bytes, path: str) -> Compiled:
    """Raises ValueError."""
    start = len(MAGIC) + 8
    magic, expected, body = content[: len(MAGIC)], content[len(MAGIC) : start], content[start:]
    if checksum(body) == expected:
        if magic == MAGIC:
            return Compiled(marshal.loads(body), path)
        from .migrations import compiled_copy  # only from an upgrade until the next reload

        if data := compiled_copy(magic, body):
            return Compiled(data, path, is_migrated=True)
    raise ValueError(f"the compiled policy {path} is damaged")
