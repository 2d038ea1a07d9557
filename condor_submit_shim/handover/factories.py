"""What a job factory needs. The schedd makes its jobs from a digest of the description.

The digest keeps only the lines that may differ from row to row. The schedd reads those again for each
job, and they then beat whatever the cluster's ad has from a constant line of ours.
"""

from __future__ import annotations

from ..job import accounting
from ..language.commands import command_for, spellings
from .escaping import PENDING, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..submission.submission import Submission


def names_around(name: str, submission: Submission) -> set[str]:
    """All macros that have a say in the same value as this key."""
    command = command_for(name, submission.extended)
    if not command:
        return {name}
    keys = [command.name, *command.attributes, *command.rivals, *command.listed("feeds")]
    keys += [*accounting.COMMANDS, *accounting.ATTRIBUTES] if command.name in accounting.COMMANDS else []
    return {spelling for key in keys for spelling in spellings(key)} | {name}


def adapted(text: str, name: str, submission: Submission, is_by_row: bool) -> str:
    """With a reference that stays in the digest, if a line of the user's could beat it there."""
    if is_by_row or not submission.may_be_a_factory:
        return text
    has_rivals = not submission.description.names.isdisjoint(names_around(name, submission) - {name})
    return adapted_in_a_row(text, name, submission) + (PENDING if has_rivals else "")


def adapted_in_a_row(text: str, name: str, submission: Submission) -> str:
    """The schedd would take a relative initialdir to lie within the first job's."""
    if name == "initialdir" and not text.startswith("/") and submission.may_be_a_factory:
        return f"{literal(submission.directory)}/{text}".rstrip("/") or "/"
    return text


def must_outrank(name: str, submission: Submission, is_by_row: bool) -> bool:
    """The digest puts the working directory before a plain path, even if a row's is absolute. And it
    evaluates plain requirements once, for all jobs."""
    is_affected = name in ("executable", "initialdir") or (name == "requirements" and is_by_row)
    return is_affected and submission.may_be_a_factory
