"""A policy's tables. A large one has a file of its own, of which a look-up reads one bucket.

That file is an index of offsets and then the buckets, each a checksum and a dictionary in marshal's
format 4. Like an inline table, a bucket maps a key in lower case to the key as written and its value.

A table under `patterns` is the same up to its first pattern. From there on, its entries are a list.
"""

from __future__ import annotations

import marshal

from ..base import reasons
from ..base.checksums import checksum
from ..base.errors import Unsure
from ..base.globs import is_pattern, matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..submission.submission import Submission

    Data = dict[str, Any]
    Entries = dict[str, tuple[str, Any]]

INLINE_ENTRIES = 200
SHOWN_KEYS = 20
_PER_BUCKET = 16
_OFFSET_BYTES = 4


class Table:
    def __init__(
        self, data: Data, compiled_path: str, name: str = "", submission: Submission | None = None
    ) -> None:
        """Regular expressions count against the `submission`'s allowance of time."""
        self.patterns: list[tuple[str, Any]] = data.get("patterns", [])
        self._submission = submission
        self.name = name
        self.size: int = data["size"]
        self.first_keys: list[str] = data["first_keys"]
        self._entries: Entries | None = data.get("entries")
        self._path: str = compiled_path + data.get("suffix", "")

    def get(self, key: str) -> Any:
        """The value, which for an item of a plain list is the item; None if there is no such key."""
        folded = key.lower()
        try:
            entries = self._bucket(_bucket_of(folded, self.size)) if self._entries is None else self._entries
        except (OSError, ValueError):
            raise Unsure(reasons.LOST_TABLE, table=self.name) from None
        return entries[folded][1] if folded in entries else self._by_pattern(key)

    def values(self) -> list[Any]:
        return [value for _, value in (*self.entries().values(), *self.patterns)]

    @property
    def copies_groups(self) -> bool:
        """Whether a value has a `\\1` that stands for what its pattern has matched."""
        return any(regex_in(key) and "\\" in str(value) for key, value in self.patterns)

    def entries(self) -> Entries:
        if self._entries is not None:
            return self._entries
        return {
            key: item for number in range(_buckets(self.size)) for key, item in self._bucket(number).items()
        }

    def _by_pattern(self, key: str) -> Any:
        for pattern, value in self.patterns:
            if regex := regex_in(pattern):
                from ..base.patterns import Patterns, with_groups  # `re` is slow to load

                if found := (self._submission.patterns if self._submission else Patterns()).find(regex, key):
                    if isinstance(value, list):
                        return [with_groups(item, found) for item in value]
                    return with_groups(value, found)
            elif matches(key.lower(), pattern.lower()):
                return value
        return None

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


def regex_in(key: str) -> str:
    """Of `/regex/` or `/regex/i`; empty for any other key."""
    regex, _, flags = key[1:].rpartition("/")
    is_one = key.startswith("/") and regex and flags in ("", "i")
    return ("(?i)" if flags else "") + regex if is_one else ""


def data_for(entries: Entries, has_patterns: bool = False) -> Data:
    first = [key for (key, _), _ in zip(entries.values(), range(SHOWN_KEYS))]
    if not has_patterns:
        return {"size": len(entries), "first_keys": first, "entries": entries}
    rows = list(entries.values())
    plain = next((at for at, (key, _) in enumerate(rows) if is_pattern(key) or regex_in(key)), len(rows))
    entries = {key.lower(): (key, value) for key, value in rows[:plain]}
    return {"size": plain, "first_keys": first, "entries": entries, "patterns": rows[plain:]}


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
