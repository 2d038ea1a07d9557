"""What rules and checks have to say about a job, as plain data."""

from __future__ import annotations

from ..base.plain_data import PlainData
from ..job.changes import ENFORCED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.errors import Unsure
    from ..policy.model import PolicyLocation

MARK = "SubmitShim"  # the attribute by which an export knows the shim's jobs

# The kinds of Note.
REFUSAL = "refusal"
UNDECIDED = "undecided"  # what the shim could not do, and why
WARNING = "warning"
AUDIT = "audit"  # for the audit record alone
OPTION = "option"  # words for the real binary, with a NUL between them
NOTES = 1000  # how many different ones are kept: rows can differ without end


class Note(PlainData):
    __slots__ = ("code", "kind", "location", "message", "mode", "public", "remedy")

    def __init__(
        self,
        kind: str,
        location: PolicyLocation,
        message: str,
        public: str | None = None,
        mode: str = ENFORCED,
        remedy: str = "",
        code: str = "",
    ) -> None:
        self.kind = kind
        self.location = location
        self.message = message
        self.public = message if public is None else public  # for the audit record
        self.mode = mode
        self.remedy = remedy  # of something undecided: what the user can do about it
        self.code = code  # and why, as one of base/reasons.py

    @classmethod
    def undecided(cls, location: PolicyLocation, reason: Unsure) -> Note:
        message = f"the shim cannot know {reason}"
        return cls(UNDECIDED, location, message, remedy=reason.remedy, code=reason.code)

    def __str__(self) -> str:
        return f"{self.message} [{self.location.name}]"

    def in_mode(self, mode: str) -> Note:
        return Note(self.kind, self.location, self.message, self.public, mode, self.remedy, self.code)
