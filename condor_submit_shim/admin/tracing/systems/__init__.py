"""The batch systems that `trace` can ask, one file each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from ..inquiry import Inquiry
from . import arc, sge, slurm
from .record import Record


class System(Protocol):
    TITLE: str
    JOB_ID: str  # a pattern

    def is_here(self) -> bool: ...

    def with_ids(self, job_ids: list[str], inquiry: Inquiry) -> Iterator[Record]:
        """Those of the jobs that it still knows. The ids match JOB_ID."""

    def recent(self, inquiry: Inquiry) -> Iterator[Record]:
        """Every job whose origin it may know."""


SYSTEMS: dict[str, System] = {"slurm": slurm, "sge": sge, "arc": arc}


def here() -> list[str]:
    """Those that can be asked from this host."""
    return [name for name, system in SYSTEMS.items() if system.is_here()]
