"""Globs against many texts, or many globs against one: a search for plain text comes first."""

from __future__ import annotations

from .globs import matches


def as_lines(texts: list[str]) -> str:
    return "\n".join(["", *texts, ""])


def any_line_matches(lines: str, pattern: str) -> bool:
    """For many names at once, such as a user's groups."""
    wanted, end = fixed_part(pattern), 0
    while 0 <= (at := lines.find(wanted, end)) < len(lines) - 1:
        end = lines.find("\n", at + 1)
        if matches(lines[lines.rfind("\n", 0, at + 1) + 1 : end], pattern):
            return True
    return False


def fixed_part(pattern: str) -> str:
    """What every text that matches holds, when it stands between two line breaks."""
    pieces = f"\n{pattern}\n".replace("?", "*").split("*")
    if "[" in pattern:
        pieces = [pieces[0].partition("[")[0], pieces[-1].replace("[", "]").rpartition("]")[2]]
    return max(pieces, key=len)
