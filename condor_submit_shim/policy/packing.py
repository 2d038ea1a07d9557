"""The rules of a long policy in the compiled copy. A submission unpacks only those that it tries."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]

_TOGETHER = 16  # rules, which share the words that they have in common


def pack(rules: list[Data]) -> tuple[int, list[bytes]]:
    return len(rules), [
        marshal.dumps(rules[at : at + _TOGETHER], 4) for at in range(0, len(rules), _TOGETHER)
    ]


class PackedRules:
    def __init__(self, count: int, packs: list[bytes]) -> None:
        self._count = count
        self._packs = packs
        self._unpacked: dict[int, list[Data]] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Data:
        which, at = divmod(number, _TOGETHER)
        if which not in self._unpacked:
            self._unpacked[which] = marshal.loads(self._packs[which])
        return self._unpacked[which][at]
