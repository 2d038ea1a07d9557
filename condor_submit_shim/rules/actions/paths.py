"""Maps Windows path prefixes to POSIX ones; see [mixed pools](mixed-pools.md).

The rest of such a path gets forward slashes.
"""

from __future__ import annotations

from ...base.errors import NotExportable, Unsure
from ...language.escaping import list_word, literal
from ...policy.schemas import pairs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

    Prefixes = list[tuple[str, str]]  # in lower case and with forward slashes, longest first

SCHEMA = pairs({"type": "string", "pattern": "^/"})

_PATHS = ("executable", "initialdir", "input", "output", "error", "log")
_LISTS = ("transfer_input_files", "transfer_output_files")
_FOLD = str.maketrans("\\ABCDEFGHIJKLMNOPQRSTUVWXYZ", "/abcdefghijklmnopqrstuvwxyz")


def read(field: Field) -> Prefixes:
    return sorted(field.pairs(_read_pair).items(), key=lambda pair: -len(pair[0]))


def _read_pair(prefix: Field, target: Field) -> tuple[str, str]:
    folded = _fold(prefix.text()).rstrip("/")
    is_drive = folded[:1].isalpha() and folded[1:3] in (":", ":/")
    if not (is_drive or (folded.startswith("//") and folded[2] != "/")):
        prefix.fail(
            f"{prefix.text()} is neither a UNC path nor a drive letter; "
            "write '\\\\server\\share' in single quotes, or //server/share"
        )
    if not target.text().startswith("/") or any(char in target.text() for char in "\"',"):
        target.fail("a path is mapped to an absolute POSIX path, without quotes or commas")
    return folded, target.text().rstrip("/")


def keys(_: Prefixes) -> list[str]:
    return [*_PATHS, *_LISTS, "arguments"]


def apply(editor: JobEditor, prefixes: Prefixes) -> None:
    job = editor.job
    for key in keys(prefixes):
        try:
            common = job.simplify(editor.text(key))
            own = job.simplify(common, rows=True)
            mapped = _map_value(key, own, prefixes)
        except Unsure as reason:
            editor.undecided(reason)
            continue
        if mapped != own:
            # One text for all rows is far cheaper to hand over than one for each.
            for_all = _map_value(key, common, prefixes)
            editor.write(key, for_all if job.simplify(for_all, rows=True) == mapped else mapped, public=False)


def _fold(text: str) -> str:
    lowered = text.lower()
    return lowered.replace("\\", "/") if len(lowered) == len(text) else text.translate(_FOLD)


def _map_value(key: str, text: str, prefixes: Prefixes) -> str:
    folded = _fold(text)
    if not any(prefix in folded for prefix, _ in prefixes):
        return text
    if key == "arguments":
        return _map_arguments(text, prefixes)
    return ",".join(_map_path(path, prefixes) for path in (text.split(",") if key in _LISTS else [text]))


def _find(folded: str, at: int, prefixes: Prefixes, ends: str) -> tuple[str, str] | None:
    """The prefix that stands at `at` as whole path components."""
    for prefix, target in prefixes:
        if folded.startswith(prefix, at) and folded[at + len(prefix) :][:1] in "/" + ends:
            return prefix, target
    return None


def _map_path(text: str, prefixes: Prefixes) -> str:
    path = text.strip()
    found = _find(_fold(path), 0, prefixes, "")
    if not found:
        return text
    rest = path[len(found[0]) :].replace("\\", "/")
    return text.replace(path, literal(found[1]) + rest or "/")


def _map_arguments(text: str, prefixes: Prefixes) -> str:
    folded = _fold(text)
    new_syntax = text.startswith('"')
    pieces = []
    word_start = 0
    in_quotes = in_path = False
    at = 0
    while at < len(text):
        char = text[at]
        before = text[word_start:at] if at - word_start < 40 else text[at - 1]
        found = _may_begin_path(before) and _find(folded, at, prefixes, " \t\"',;")
        if found:
            prefix, target = found
            if " " in target and not new_syntax:
                raise Unsure(f"how to put {target} into arguments that are not in double quotes")
            pieces.append(literal(list_word(target, in_quotes)))
            at, in_path = at + len(prefix), True
            continue
        if char == "'" and new_syntax:
            in_quotes = not in_quotes
        if char in " \t":
            word_start = at + 1
        if (char in " \t" and not in_quotes) or char in '"' or (char == "'" and not in_quotes):
            in_path = in_path and char == "'" and text.startswith("'", at + 1)
        escapes_quote = text.startswith('\\"', at) and not new_syntax
        pieces.append("/" if char == "\\" and in_path and not escapes_quote else char)
        at += 1
    return "".join(pieces)


def _may_begin_path(before: str) -> bool:
    """At the start of a word or a value, or glued to an option as in -I\\\\server\\share."""
    option = before.lstrip("\"'")
    return not before or before[-1] in "\"'=,;" or (option[:1] in "-+" and option[1:].isalpha())


# At the schedd. A mapped path is first given an end mark, by which its other backslashes are found.

_END = "@shim-end@"
_IN_AD = {
    "executable": "Cmd",
    "initialdir": "Iwd",
    "input": "In",
    "output": "Out",
    "error": "Err",
    "log": "UserLog",
}
_IN_AD |= {"dagman_log": "DAGManNodesLog"}
_LISTS_IN_AD = {"transfer_input_files": "TransferInput", "transfer_output_files": "TransferOutput"}
_WORD_START = r"((?:^|[ =,;'\"]|(?:^| )[-+][A-Za-z]+))"


def export(schedd: Schedd, prefixes: Prefixes) -> None:
    if any(char in target for _, target in prefixes for char in " \\$"):
        raise NotExportable("a schedd cannot map to a path with a space, a backslash or a $ in it")
    patterns = [(_pattern(prefix), target) for prefix, target in prefixes]
    any_prefix = schedd.quote("|".join(pattern for pattern, _ in patterns))
    targets = schedd.quote("|".join(rf"\Q{target}\E" for _, target in prefixes))

    def mapped(name: str, start: str, rest: str, kept: str, ends: str = ",") -> None:
        steps = [
            (f"(?i){start}{it}(?![^/\\\\{ends}])({rest})", rf"{kept}{to}\2{_END}") for it, to in patterns
        ]
        steps += [(rf"\\(?=(?:(?!{_END}){rest.removesuffix('*')})*{_END})", "/"), (_END, "")]
        lines = schedd.only_if(
            f'regexp({any_prefix}, {name}, "i")', [f"EVALSET {name} {schedd.replaced(name, *steps)}"]
        )
        schedd.write(lines, f"MY.{name}", shows=f"regexp({targets}, {name})", adds=True)

    for name in _IN_AD.values():  # a client on Linux takes such a path for a relative one
        mapped(name, "^((?:/(?:.*?/)?)??)", ".*", "", "")
    for name in _LISTS_IN_AD.values():
        mapped(name, "((?:^|,) *)", "[^,]*", r"\1")
    mapped("Args", _WORD_START, '[^ "]*', r"\1", ' ",;')
    mapped("Arguments", r"((?:^| )')", "[^']*", r"\1", "'")
    mapped("Arguments", _WORD_START, "(?:[^ '\"]|'[^']*')*", r"\1", " '\",;")


def _pattern(prefix: str) -> str:
    special = {"/": r"[/\\]", " ": "'? '?"}  # the new syntax of arguments quotes a space
    pieces = [
        special.get(char) or (char if char.isalnum() or char > "~" else f"\\x{ord(char):02x}")
        for char in prefix
    ]
    if prefix.startswith("//"):  # after its working directory, a client on Linux drops these two
        pieces[:2] = [r"(?:[/\\]{2}|(?<=/)(?=[^/\\]+\\))"]
    return "".join(pieces)
