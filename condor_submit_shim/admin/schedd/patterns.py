"""Which of Python's regular expressions mean the same to a schedd, whose library is PCRE."""

from __future__ import annotations

import re

from ...base.errors import NotExportable

_ONLY_PYTHONS = re.compile(r"\\[ZuUN]|\(\?[a-z]*[aLu]|\{,")
_ELEMENT = re.compile(
    r"\\.|\[\^?\]?(?:\\.|[^]])*\]|\((?:\?(?:<?[=!]|:|P<\w+>|[a-z]+[:)]))?|[*+?][?+]?|\{[\d,]+\}[?+]?|."
)


def portable(pattern: str) -> str:
    if _ONLY_PYTHONS.search(pattern.replace("\\\\", "")):
        raise NotExportable(f"a schedd reads the regular expression {pattern} differently")
    return pattern


def replacing_function(pattern: str, replacement: str) -> str:
    """`replace` or `replaceAll`, whichever does what Python's `sub` does."""
    elements = _ELEMENT.findall(portable(pattern))
    pairs = list(zip(elements, [*elements[1:], ""]))
    has_optional_group = "|" in elements or any(pair == ")" and _is_optional(after) for pair, after in pairs)
    if "\\" in re.sub(r"\\[1-9](?!\d)", "", replacement) or ("\\" in replacement and has_optional_group):
        raise NotExportable(f"a schedd cannot replace by {replacement}")
    if elements[0] == "^" and "|" not in elements and "(?m" not in pattern:
        return "replace"
    if _may_match_nothing(pairs):  # some schedds fail on an empty match, and some never return
        raise NotExportable(
            f"{pattern} may match the empty text; begin it with ^, or make it match at least a character"
        )
    return "replaceAll"


def _is_optional(quantifier: str) -> bool:
    return quantifier.startswith(("*", "?", "{0"))


def _may_match_nothing(pairs: list[tuple[str, str]]) -> bool:
    """For each open group: whether it only looks around, whether all its finished branches take a character,
    and whether the current one does."""
    groups = [[False, True, False]]
    for element, after in pairs:
        if element.startswith("(") and not element.endswith(")"):
            groups.append([element[-1] in "=!", True, False])
        elif element == "|":
            groups[-1][1:] = [groups[-1][1] and groups[-1][2], False]
        elif element == ")":
            looks, finished, current = groups.pop()
            groups[-1][2] |= finished and current and not looks and not _is_optional(after)
        elif not re.fullmatch(r"[$^]|\\[bBA\d]|[*+?{(].+|[*+?]", element):
            groups[-1][2] |= not _is_optional(after)
    return not (groups[0][1] and groups[0][2])
