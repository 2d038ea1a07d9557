"""A policy's tables. A large one has a file of its own, of which a look-up reads one bucket.

That file is an index of offsets and then the buckets, each a checksum and a dictionary in marshal's
format 4. Like an inline table, a bucket maps a key in lower case to the key as written and its value.
"""

from __future__ import annotations

import marshal

from ..base import reasons
from ..base.checksums import checksum
from ..base.errors import Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]
    Entries = dict[str, tuple[str, Any]]

INLINE_ENTRIES = 200
SHOWN_KEYS = 20
_PER_BUCKET = 16
_OFFSET_BYTES = 4


class Table:
    def __init__(self, data: Data, compiled_path: str, name: str = "") -> None:
        self.name = name
        self.size: int = data["size"]
        self.first_keys: list[str] = data["first_keys"]
        self._entries: Entries | None = data.get("entries")
        self._path: str = compiled_path + data.get("suffix", "")

    def get(self, key: str) -> Any:
        """The value, which for an item of a plain list is the item; None if there is no such key."""
        key = key.lower()
        try:
            entries = self._bucket(_bucket_of(key, self.size)) if self._entries is None else self._entries
        except (OSError, ValueError):
            raise Unsure(reasons.LOST_TABLE, table=self.name) from None
        return entries[key][1] if key in entries else None

    def entries(self) -> Entries:
        if self._entries is not None:
            return self._entries
        return {
            key: item for number in range(_buckets(self.size)) for key, item in self._bucket(number).items()
        }

    def _bucket(self, number: int) -> Entries:
        with open(self._path, "rb", buffering=0) as file:
            file.seek(number * _OFFSET_BYTES)
            start, end = (int.from_bytes(file.read(_OFFSET_BYTES), "big") for _ in range(2))
            file.seek(start)
            content = file.read(max(min(end - start, 1 << 27), 0))
        if content[:8] != checksum(content[8:]):
            raise ValueError(f"the compiled table {self._path} is damaged")
        bucket: Entries = marshal.loads(content[8:])
        return bucket


def data_for(entries: Entries) -> Data:
    first = [key for (key, _), _ in zip(entries.values(), range(SHOWN_KEYS))]
    return {"size": len(entries), "first_keys": first, "entries": entries}


def dump(entries: Entries) -> bytes:
    buckets: list[Entries] = [{} for _ in range(_buckets(len(entries)))]
    for key, entry in entries.items():
        buckets[_bucket_of(key, len(entries))][key] = entry
    bodies = [checksum(body := marshal.dumps(bucket, 4)) + body for bucket in buckets]
    offsets = [(len(bodies) + 1) * _OFFSET_BYTES]
    for body in bodies:
        offsets.append(offsets[-1] + len(body))
    return b"".join([*(offset.to_bytes(_OFFSET_BYTES, "big") for offset in offsets), *bodies])


def _buckets(size: int) -> int:
    return size // _PER_BUCKET + 1


def _bucket_of(key: str, size: int) -> int:
    # Python's own hash differs from process to process. Squaring spreads keys that differ by one digit.
    number = int.from_bytes(key.encode(errors="surrogatepass"), "big")
    return pow(number, 2, (1 << 61) - 1) % 1_000_000_007 % _buckets(size)
