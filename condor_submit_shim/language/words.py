"""The words of `arguments` and `environment`: `"A=1 B='x y'"`, or in the old syntax `A=1;B=x y`."""

from __future__ import annotations


def list_word(text: str, in_quotes: bool = False) -> str:
    """`text` as part of one word in the double-quoted syntax."""
    escaped = text.replace('"', '""').replace("'", "''")
    needs_quotes = not in_quotes and (" " in text or "\t" in text or "'" in text)
    return f"'{escaped}'" if needs_quotes else escaped


def in_new_syntax(arguments: str) -> str:
    """Arguments in the old syntax, as what stands between the double quotes of the new one."""
    return arguments.replace("'", "''''").replace('\\"', '""')


def with_fewer_quotes(words: str) -> str:
    """What stands between the double quotes, without the quoting that changes nothing: `A='1'` is `A=1`."""
    pieces = words.replace('""', '"').split("'")
    if "''" in words:  # a quote that is meant as one, or an empty word
        return "'".join(pieces)
    return "".join(
        f"'{piece}'" if at % 2 and piece.split() != [piece] else piece for at, piece in enumerate(pieces)
    )


def is_well_quoted(text: str) -> bool:
    """False if HTCondor would reject its quotes."""
    if not text.startswith('"'):
        return '"' not in text.replace('\\"', "")
    inner = text[1:-1]
    is_closed = len(text) > 1 and text.endswith('"')
    return is_closed and '"' not in inner.replace('""', "") and not inner.count("'") % 2


def variables_in(text: str) -> dict[str, str]:
    """Their values by name. A word without `=` counts as a name."""
    return {name.strip(): value for name, _, value in (word.partition("=") for word in _words(text))}


def are_variables(text: str) -> bool:
    """False if a word of this environment lacks its name, or its `=`."""
    return all("=" in word.lstrip()[1:] for word in _words(text))


def with_variables(text: str, variables: dict[str, str]) -> str:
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
    return words_in(text) if text.startswith('"') else [word for word in text.split(";") if word.strip()]


def words_in(quoted: str) -> list[str]:
    """Of the double-quoted syntax. Single quotes hold a word together, and a quote is doubled."""
    words: list[str] = []
    in_quotes = in_word = has_closed = False
    for char in quoted[1:-1].replace('""', '"'):
        if char.isspace() and not in_quotes:
            in_word = False
        else:
            words += [] if in_word else [""]
            in_word, in_quotes = True, in_quotes != (char == "'")
            words[-1] += char if char != "'" or has_closed else ""
        has_closed = char == "'" and not in_quotes
    return words
