"""Finds Windows paths in a command's text, and maps them to POSIX ones."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..language.words import list_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..language.commands import Command

    Prefixes = Sequence[tuple[str, str]]  # folded, each with its target, longest first

_FOLD = str.maketrans("\\ABCDEFGHIJKLMNOPQRSTUVWXYZ", "/abcdefghijklmnopqrstuvwxyz")


def fold(text: str) -> str:
    """In lower case and with forward slashes, and as long as before."""
    lowered = text.lower()
    return lowered.replace("\\", "/") if len(lowered) == len(text) else text.translate(_FOLD)


def map_value(command: Command, text: str, prefixes: Prefixes) -> str:
    folded = fold(text)
    if not any(prefix in folded for prefix, _ in prefixes):
        return text
    if command.name == "arguments":
        return _map_arguments(text, prefixes)
    if not command.is_list:
        return _map_path(text, prefixes)
    quote = '"' if len(text) > 1 and text[0] == text[-1] == '"' else ""
    return quote + ",".join(_map_path(path, prefixes) for path in text.strip(quote).split(",")) + quote


def _find_prefix(folded: str, at: int, prefixes: Prefixes, ends: str) -> tuple[str, str] | None:
    """The prefix that stands at `at` as whole path components."""
    for prefix, target in prefixes:
        if folded.startswith(prefix, at) and folded[at + len(prefix) :][:1] in "/" + ends:
            return prefix, target
    return None


def _map_path(text: str, prefixes: Prefixes) -> str:
    path = text.strip()
    found = _find_prefix(fold(path), 0, prefixes, "")
    if not found:
        return text
    rest = path[len(found[0]) :].replace("\\", "/")
    return text.replace(path, found[1] + rest or "/")


def _map_arguments(text: str, prefixes: Prefixes) -> str:
    folded = fold(text)
    new_syntax = text.startswith('"')
    stops = [" ", "\t", '"', "'", *(prefix for prefix, _ in prefixes)]
    pieces = []
    word_start = 0
    in_quotes = in_path = False
    at = 0
    for stop in _places(folded, stops):
        if stop < at:
            continue
        run, char, at = text[at:stop], text[stop], stop
        escapes_quote = run.endswith("\\") and char == '"' and not new_syntax
        pieces.append(run.replace("\\", "/", run.count("\\") - escapes_quote) if in_path else run)
        found = _find_prefix(folded, at, prefixes, " \t\"',;")
        if found and _may_begin_path(text[word_start:at] if at - word_start < 40 else text[at - 1]):
            prefix, target = found
            if " " in target and not new_syntax:
                raise Unsure(reasons.INTO_OLD_ARGUMENTS, path=target)
            pieces.append(list_word(target, in_quotes))
            at, in_path = at + len(prefix), True
            continue
        if char == "'" and new_syntax:
            in_quotes = not in_quotes
        if char in " \t":
            word_start = at + 1
        if char == '"' or (char in " \t'" and not in_quotes):
            in_path = in_path and text.startswith("''", at)
    return "".join([*pieces, text[at:].replace("\\", "/") if in_path else text[at:]])


def _places(text: str, parts: list[str]) -> list[int]:
    """Where any of `parts` begins, in order."""
    places = set()
    for part in parts:
        at = -1
        while (at := text.find(part, at + 1)) >= 0:
            places.add(at)
    return sorted(places)


def _may_begin_path(before: str) -> bool:
    """At the start of a word or a value, or glued to an option as in -I\\\\server\\share."""
    option = before.lstrip("\"'")
    return not before or before[-1] in "\"'=,;" or (option[:1] in "-+" and option[1:].isalpha())
