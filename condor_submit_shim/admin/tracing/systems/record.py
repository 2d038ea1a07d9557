"""A job as a batch system knows it."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Record:
    job_id: str
    state: str  # the system's own word, in lower case
    reason: str | None = None
    is_held: bool = False
    exit_code: int | None = None
    owner: str | None = None
    submitted: int | None = None  # Unix time
    tags: dict[str, str] = field(default_factory=dict)  # SubmitHost and the like, among the user's own
