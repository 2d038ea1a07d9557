"""The text of an `environment` command: `"A=1 B='x y'"`, or in the old syntax `A=1;B=x y`."""

from __future__ import annotations

from .escaping import list_word


def variables_in(text: str) -> list[str]:
    """Their names. A word without `=` is given whole."""
    return [word.partition("=")[0].strip() for word in _words(text)]


def with_variables(text: str, variables: dict[str, str]) -> str:
    """The values are submit language, like `text`."""
    pairs = [f"{name}={value}" for name, value in variables.items()]
    if text and not text.startswith('"'):
        if not any(";" in pair for pair in pairs):
            return ";".join([text.rstrip(";"), *pairs])
        text = '"' + " ".join(map(_as_word, _words(text))) + '"'  # the old syntax cannot hold a semicolon
    return '"' + " ".join([text[1:-1], *map(_as_word, pairs)]).lstrip() + '"'


def _as_word(pair: str) -> str:
    name, equals, value = pair.lstrip().partition("=")
    return name + equals + list_word(value)


def _words(text: str) -> list[str]:
    if not text.startswith('"'):
        return [word for word in text.split(";") if word.strip()]
    words, in_quotes = [""], False
    for char in text[1:-1]:
        if char == "'":
            in_quotes = not in_quotes
        elif char.isspace() and not in_quotes:
            words.append("")
        else:
            words[-1] += char
    return [word for word in words if word]
