"""Globus RSL, for submit hosts old enough to have Globus jobs."""

from __future__ import annotations

from ...base import reasons
from ...base.errors import Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .batch import Origin


def is_condor_jobmanager(contact: str) -> bool:
    """Any other job manager rejects a job that has the `condorsubmit` attribute."""
    return contact.partition("/")[2].partition(":")[0] == "jobmanager-condor"


def merge(text: str, origin: Origin) -> str:
    """Add the origin to `condorsubmit`. Of two such relations only the last counts."""
    pairs = "".join(
        f"('+{name}' '\"{value}\"')" if name == "SubmitHost" else f"('+{name}' {value})"
        for name, value in origin.items()
    )
    end = None
    for begin, close in _relations(text):
        name, equals, _ = _without_comments(text[begin + 1 : close]).partition("=")
        if equals and name.strip().strip("\"'").replace("_", "").lower() == "condorsubmit":
            end = close
    return f"{text}(condorsubmit={pairs})" if end is None else text[:end] + pairs + text[end:]


def _without_comments(text: str) -> str:
    head, *comments = text.split("(*")
    return head + "".join(comment.partition("*)")[2] for comment in comments)


def _relations(text: str) -> Iterator[tuple[int, int]]:
    """The positions of each outermost pair of parentheses."""
    depth = begin = at = 0
    while at < len(text):
        char = text[at]
        if not depth and not char.isspace() and char != "(" and text[: at + 1].strip() != "&":
            raise Unsure(reasons.RSL, problem="which has text between its relations")
        if char in "\"'" or text.startswith("(*", at) or (char == "^" and at + 1 < len(text)):
            # A doubled quote reads as two strings side by side, which ends in the same place.
            opening = 1 if char in "\"'" else 2
            closing = char if opening == 1 else "*)" if char == "(" else text[at + 1]
            at = text.find(closing, at + opening)
            if at < 0:
                raise Unsure(reasons.RSL, problem="where a string or a comment has no end")
            at += len(closing) - 1
        elif char == "(":
            begin, depth = begin if depth else at, depth + 1
        elif char == ")":
            depth -= 1
            if depth == 0:
                yield begin, at
        at += 1
    if depth:
        raise Unsure(reasons.RSL, problem="whose parentheses do not pair up")
