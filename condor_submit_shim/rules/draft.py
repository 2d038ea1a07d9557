"""What the rules have made of one job so far. It notes what each step looks at and what it writes."""

from __future__ import annotations

from ..job.job import CHANGE_TO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.changes import Change
    from ..policy.model import PolicyLocation
    from .notes import Note

    # Each platform's file, whether the user has named them, and whether their names hold anything private.
    Builds = tuple[PolicyLocation, dict[str, str], bool, bool]

# Beside keys, a step may write these.
PLACEMENT = "<placement>"
ANY_COMMAND = "<any command>"


class Placement:
    """Several rules have a say in where a job runs, so placement.py settles this after the last."""

    def __init__(self, before: Placement | None = None) -> None:
        self.clauses: list[Change] = list(before.clauses) if before else []
        self.joined: list[Change] = before.joined if before else []  # each rule's own, once they are one
        self.platforms: dict[str, str | None] = before.platforms if before else {}  # each with its build
        self.location: PolicyLocation | None = before.location if before else None  # that named them
        self.builds: Builds | None = before.builds if before else None


class Draft:
    def __init__(self, reads: set[str]) -> None:
        self.changes: dict[str, Change] = {}  # by key, in lower case
        self.notes: list[Note] = []
        self.last_placement = _ANYWHERE
        self.reads = reads
        self.written: set[str] = set()

    def change(self, key: str) -> Change | None:
        self.reads.add(CHANGE_TO + (name := key.lower()))
        return self.changes.get(name)

    def changed_commands(self) -> list[Change]:
        """Apart from `requirements`, which contradicts no other."""
        self.reads.add(CHANGE_TO + ANY_COMMAND)
        return [
            change for name, change in self.changes.items() if name[:3] != "my." and name != "requirements"
        ]

    def store(self, change: Change) -> None:
        name = change.key.lower()
        self.changes[name] = change
        self.written.add(name)
        if not name.startswith("my.") and name != "requirements":
            self.written.add(ANY_COMMAND)

    def withdraw(self, key: str) -> None:
        """Take back an earlier rule's change."""
        self.changes.pop(name := key.lower(), None)
        self.written.add(name)

    @property
    def placement(self) -> Placement:
        self.reads.add(CHANGE_TO + PLACEMENT)
        return self.last_placement

    def new_placement(self) -> Placement:
        """A copy to change. Other jobs may share the one before."""
        self.last_placement = Placement(self.placement)
        self.written.add(PLACEMENT)
        return self.last_placement


_ANYWHERE = Placement()
