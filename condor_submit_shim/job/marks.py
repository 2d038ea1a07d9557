"""A mark stands in a value for a reference that only the real binary can expand, such as $(Cluster).

So a value can be copied, joined and split without knowing that part, and the hand-over puts the
reference back. A mark begins with a NUL, which no user's text has, and holds no punctuation.
Whatever looks at a value's characters asks `Job.exact` for the text without marks.
"""

from __future__ import annotations

from ..language.macro_set import DIGITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

START = "\0"
_references: dict[str, str] = {}  # by their encoding. Rows repeat the same few


def mark(reference: str) -> str:
    return f"{START}{reference.encode(errors='surrogatepass').hex()}_"


def replaced(text: str, replacement: Callable[[str], str]) -> str:
    """With what `replacement` gives for each mark's reference."""
    if START not in text:
        return text
    result, *pieces = text.split(START)
    for piece in pieces:
        encoded, _, rest = piece.partition("_")
        if encoded not in _references:
            _references[encoded] = bytes.fromhex(encoded).decode(errors="surrogatepass")
        result += replacement(_references[encoded]) + rest
    return result


def with_references(text: str) -> str:
    """As people would write it."""
    return replaced(text, str)


def with_zeros(text: str) -> str:
    """With a 0 for each mark that stands for some digits. Any other mark stays."""
    if START not in text:
        return text
    return replaced(text, lambda reference: "0" if reference[2:-1].lower() in DIGITS else mark(reference))


def is_all_marks(text: str) -> bool:
    return text.startswith(START) and not replaced(text, lambda _: "").strip()


def known_start(text: str) -> str:
    """The text up to its first mark, or its first `$$(...)`, which the schedd fills in at the match."""
    return text.partition(START)[0].partition("$$(")[0]
