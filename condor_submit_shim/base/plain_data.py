"""A base for small classes of plain data. Importing `dataclasses` would double a submission's time."""

from __future__ import annotations


class PlainData:
    """Compares, hashes and prints by its slots."""

    __slots__: tuple[str, ...] = ()

    def _fields(self) -> tuple[object, ...]:
        return tuple([getattr(self, name) for name in self.__slots__])

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, type(self)) and self._fields() == other._fields())

    def __hash__(self) -> int:
        return hash(self._fields())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._fields()!r}"
