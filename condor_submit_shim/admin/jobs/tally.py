"""Some jobs that have a thing in common: how many, whose, and a few of their ids."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..answer import Json
from ..auditing.summary import ranked
from ..auditing.text import top
from ..terminal import counted, wrapped
from .ads import Ad

_IDS = 5


class Tally:
    def __init__(self) -> None:
        self.jobs = 0
        self.owners: Counter[str] = Counter()
        self.ways: Counter[str] = Counter()
        self.ids: list[str] = []
        self.example = ""  # about the first

    def add(self, ad: Ad, way: str, example: str = "") -> None:
        self.jobs += 1
        self.owners[ad.string("owner")] += 1
        self.ways[way] += 1
        if self.jobs <= _IDS:
            self.ids.append(ad.id)
            self.example = self.example or example

    def as_json(self) -> Json:
        counts = {"jobs": self.jobs, "owners": dict(ranked(self.owners)), "ways": dict(ranked(self.ways))}
        return counts | {"ids": self.ids, "example": self.example or None}

    def lines(self, title: str) -> Iterator[str]:
        if self.jobs:
            yield "\n" + wrapped(f"{title} {counted(self.jobs, 'job')}: {top(self.ways)}", rest="  ")
            yield from self.details("  ")

    def details(self, indent: str) -> Iterator[str]:
        yield wrapped(f"of {top(self.owners)}; such as {', '.join(self.ids)}", indent)
        if self.example:
            yield wrapped(f"{self.ids[0]}: {self.example}", indent, indent + "  ")
