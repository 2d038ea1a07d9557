"""The grammar of what stands between a placeholder's braces, as in `classes[job.+JobClass]|user`.

An `{eval: EXPR}` is kept as a placeholder too, so that it serves wherever one does.
"""

from __future__ import annotations

from .model import fill

NAMES = ("user", "group", "host", "groups", "jobs")
_EVAL = "\0"  # which no admin's text holds


def evaluating(expression: list[str]) -> str:
    """The placeholder that stands for the value of this template of an expression."""
    return _EVAL + _EVAL.join(expression)


def evaluated_by(placeholder: str) -> list[str] | None:
    """That template again; None for any other placeholder."""
    return placeholder.split(_EVAL)[1:] if placeholder.startswith(_EVAL) else None


def as_written(placeholder: str) -> str:
    if expression := evaluated_by(placeholder):
        return "{eval: " + as_typed(expression) + "}"
    return "{" + placeholder.replace("job.MY.", "job.+") + "}"


def as_typed(template: list[str]) -> str:
    """With each placeholder in its braces."""
    return fill(template, as_written)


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
