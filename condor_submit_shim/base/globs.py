"""Shell-style patterns. The standard fnmatch would cost every submission the import of re."""

from __future__ import annotations


def is_pattern(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def matches_any(text: str, patterns: list[str]) -> bool:
    for pattern in patterns:
        if matches(text, pattern) if is_pattern(pattern) else text == pattern:
            return True
    return False


def matches(text: str, pattern: str) -> bool:
    """Whether `pattern`, with its `*`, `?` and `[...]`, matches the whole of `text`."""
    plain = pattern.partition("*")[0].partition("?")[0].partition("[")[0]
    if not text.startswith(plain):
        return False  # the usual answer, in a policy with many rules
    at = position = len(plain)
    after_star = swallowed = -1
    while at < len(text):
        if pattern.startswith("*", position):
            position = after_star = position + 1
            swallowed = at
        elif following := _match_one(text[at], pattern, position):
            at, position = at + 1, following
        elif after_star >= 0:
            at = swallowed = swallowed + 1
            position = after_star
        else:
            return False
    return not pattern[position:].strip("*")


def _match_one(char: str, pattern: str, position: int) -> int:
    """The position after the pattern's element if that matches `char`, else 0."""
    if pattern.startswith("[", position):
        negated = pattern.startswith("!", position + 1)
        first = position + 1 + negated
        close = pattern.find("]", first + 1)
        if close > 0:
            return close + 1 if _in_set(char, pattern[first:close]) != negated else 0
    return position + 1 if pattern[position : position + 1] in ("?", char) else 0


def _in_set(char: str, members: str) -> bool:
    while members:
        is_range = len(members) > 2 and members[1] == "-"
        if members[0] <= char <= members[2 if is_range else 0]:
            return True
        members = members[3 if is_range else 1 :]
    return False
