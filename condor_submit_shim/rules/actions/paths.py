"""Maps Windows path prefixes to POSIX ones; see [mixed pools](mixed-pools.md).

The rest of such a path gets forward slashes.
"""

from __future__ import annotations

from ...base.errors import NotExportable
from ...classad.quoting import quote, unquote
from ...language.commands import commands_with
from ...policy import options
from ..parts import Action
from ..windows_paths import fold, map_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ...language.commands import Command
    from ...policy.fields import Field
    from ..back_ends import Schedd
    from ..job_editor import JobEditor
    from ..windows_paths import Prefixes


def _read_prefix(field: Field) -> str:
    folded = fold(field.text()).rstrip("/")
    is_drive = folded[:1].isalpha() and folded[1:3] in (":", ":/")
    if not (is_drive or (folded.startswith("//") and folded[2] != "/")):
        field.fail(
            f"{field.text()} is neither a UNC path nor a drive letter; "
            "write '\\\\server\\share' in single quotes, or //server/share"
        )
    return folded


def _check_target(target: str, field: Field) -> None:
    if any(char in target for char in "\"',"):
        field.fail("a path is mapped to an absolute POSIX path, without quotes or commas")


def _longest_first(targets: dict[str, str]) -> Prefixes:
    return [(prefix, targets[prefix].rstrip("/")) for prefix in sorted(targets, key=len, reverse=True)]


def keys(_: Prefixes) -> list[str]:
    return [command.name for command in commands_with("mapped")]


def _step_for(command: Command) -> Callable[[JobEditor, Prefixes], None]:
    return lambda editor, prefixes: _map(editor, command, prefixes)


def _map(editor: JobEditor, command: Command, prefixes: Prefixes) -> None:
    if not editor.edited.may_have(command.names):
        return
    attribute = editor.edited.winning_attribute(command.name)
    text = editor.edited.text(attribute or command.name)
    if attribute:
        text = unquote(text) or ""
    if text and (mapped := map_value(command, text, prefixes)) != text:
        editor.write(attribute or command.name, quote(mapped) if attribute else mapped, None)


# At the schedd. A mapped path is first given an end mark, by which its other backslashes are found.

_END = "@shim-end@"
_WORD_START = r"((?:^|[ =,;'\"]|(?:^| )[-+][A-Za-z]+))"


def export(schedd: Schedd, prefixes: Prefixes) -> None:
    from ...classad import tree

    if any(char in target for _, target in prefixes for char in " \\$"):
        raise NotExportable("a schedd cannot map to a path with a space, a backslash or a $ in it")
    patterns = [(_pattern(prefix), target) for prefix, target in prefixes]
    any_prefix = "|".join(pattern for pattern, _ in patterns)
    targets = "|".join(rf"\Q{target}\E" for _, target in prefixes)

    def mapped(attribute: str, start: str, rest: str, before: str, ends: str = ",") -> None:
        steps = [
            (f"(?i){start}{pattern}(?![^/\\\\{ends}])({rest})", rf"{before}{to}\2{_END}")
            for pattern, to in patterns
        ]
        steps += [(rf"\\(?=(?:(?!{_END}){rest.removesuffix('*')})*{_END})", "/"), (_END, "")]
        text = theirs = tree.name(attribute)
        for pattern, replacement in steps:
            text = tree.fn.replaceAll(pattern, text, replacement)
        step = schedd.step(tree.holds(tree.fn.regexp(any_prefix, theirs, "i")), {attribute: text})
        looks_made = tree.holds(tree.fn.regexp(targets, theirs))
        schedd.write([step], f"MY.{attribute}", looks_made=looks_made, adds="paths")

    commands = [command for command in commands_with("mapped") if command.name != "arguments"]
    names = {command.attributes[0].removeprefix("MY."): command.is_list for command in commands}
    # A client on Linux takes such a path for a relative one.
    for name in (*(name for name, is_list in names.items() if not is_list), "DAGManNodesLog"):
        mapped(name, "^((?:/(?:.*?/)?)??)", ".*", "", "")
    for name in (name for name, is_list in names.items() if is_list):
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
        pieces[:2] = [r"(?:[/\\]{2}|(?<=/)(?=[^/\\]+\\)|^/)"]  # and it may make one slash of two
    return "".join(pieces)


_OPTION = options.mapping(options.text(_read_prefix), options.POSIX_PATH.checked(_check_target))
_STEPS = [_step_for(command) for command in commands_with("mapped")]
PART = Action(_OPTION.then(_longest_first), _STEPS, export, keys=keys)
