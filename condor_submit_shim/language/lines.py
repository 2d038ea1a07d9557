"""Physical lines become logical ones: trimmed, joined at a backslash, without comments."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Line = tuple[int, int, str]  # see logical_lines

SPACE = " \t\n\r\v\f"  # C's idea of it; str.strip() alone would take more


def logical_lines(physical: list[str], comments: bool = False) -> Iterator[Line]:
    """Yield each line with the indices of its first physical line and of the one after its last.

    `physical` is the text split at "\\n". Blank lines are kept: among queue items they count.
    """
    last = len(physical) - 1
    pieces: list[str] = []
    first = 0
    for index, line in enumerate(physical):
        if index == last:
            # HTCondor does not trim a last line that lacks its newline.
            line = "".join(pieces) + line
            if line and (comments or line[0] != "#"):
                yield first, index + 1, line
            return
        line = line.strip(SPACE)
        if pieces:
            if line[:1] == "#":
                line = line[-1]  # all that survives of a comment inside a continuation
            line = pieces.pop() + line
        if line[-1:] == "\\" and (line[0] != "#" or pieces or first < index):
            if line := line[:-1]:
                pieces += (line[:-1], line[-1])
            continue
        if pieces:
            line = "".join(pieces) + line
            pieces.clear()
        if comments or line[:1] != "#":
            yield first, index + 1, line
        first = index + 1


def first_word(text: str, stops: str = SPACE) -> tuple[str, str]:
    """Split before the first of the `stops`."""
    for at, char in enumerate(text):
        if char in stops:
            return text[:at], text[at:]
    return text, ""


def list_items(text: str) -> list[str]:
    """The items of a list that commas or white space separate."""
    for separator in "\t\r\n,":
        text = text.replace(separator, " ")
    return [item for item in text.split(" ") if item]
