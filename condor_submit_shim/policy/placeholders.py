"""The grammar of what stands between a placeholder's braces, as in `classes[job.+JobClass]|user`."""

from __future__ import annotations

NAMES = ("user", "group", "host", "groups", "jobs")


def alternatives(text: str) -> list[str]:
    """The parts between `|`, outside brackets."""
    parts, depth = [""], 0
    for char in text:
        depth += (char == "[") - (char == "]")
        if char == "|" and not depth:
            parts.append("")
        else:
            parts[-1] += char
    return parts


def split(text: str) -> tuple[str, str, int | None]:
    """A name, the placeholder that gives its key if it has one, and the index that follows."""
    before, _, last = text.removesuffix("]").rpartition("[")
    index = int(last) if text.endswith("]") and last.isascii() and last.isdigit() else None
    name, _, key = (text if index is None else before).partition("[")
    return name, key.removesuffix("]"), index
