"""Maps Windows path prefixes to POSIX ones; see [mixed pools](mixed-pools.md).

The rest of such a path gets forward slashes.
"""

from __future__ import annotations

from ...base import unix
from ...base.errors import NotExportable, Unsure
from ...language.macro_set import SLASHED
from ...language.macros import names_in
from ...policy import options
from ..parts import Action
from ..windows_paths import LISTS, find_prefix, fold, map_value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...submission.job import Job
    from ..back_ends import Schedd
    from ..job_editor import JobEditor
    from ..windows_paths import Prefixes


_PATHS = ("executable", "initialdir", "input", "output", "error", "log")
_MANY_ROWS = 50  # fewer get a text each, which reads better in `explain`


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
    return [*_PATHS, *LISTS, "arguments"]


def apply(editor: JobEditor, prefixes: Prefixes) -> None:
    job = editor.job
    for key in keys(prefixes):
        try:
            common = job.simplify(editor.text(key))
            mapped = job.ask(_mapped, key, common, tuple(prefixes)) if common else None
        except Unsure as reason:
            editor.undecided(reason)
            continue
        if mapped is not None:
            editor.write(key, mapped, public=False)
            for name in job.statement.queue.variables:
                if f"({SLASHED}{name}," in mapped:
                    editor.support(SLASHED + name, job.macros.lookup(SLASHED + name) or "")


def _mapped(job: Job, key: str, common: str, prefixes: Prefixes) -> str | None:
    """The job's new text; None if it needs none. `common` is the text with its queue variables unexpanded."""
    own = job.simplify(common, rows=True)
    mapped = map_value(key, own, prefixes)
    if mapped == own:
        return None
    # One text for all rows is far cheaper to decide and to hand over than one for each.
    for_all = map_value(key, _with_functions(job, common, prefixes), prefixes)
    return for_all if job.simplify(for_all, rows=True) == mapped else mapped


def _with_functions(job: Job, text: str, prefixes: Prefixes) -> str:
    """For many rows, the real binary cuts a variable's prefix off and turns its slashes by itself."""
    statement = job.statement
    is_many = statement.has_read_rows and len(statement.rows()) >= _MANY_ROWS
    if not is_many or job.submission.may_materialize_late:  # a factory may work a function out only once
        return text
    for begin, end in sorted(names_in(text), reverse=True):
        name = text[begin:end].lower()
        if job.is_variable(name) and text[:begin].endswith("$(") and text[end] == ")":
            value = job.simplify(f"$({name})", rows=True)
            found = find_prefix(fold(value), 0, prefixes, "")
            if found or "\\" in value:
                head = f"{found[0]}/" if found else ""
                rest = f"$SUBSTR({SLASHED}{name},{len(unix.encode(head))})"
                text = text[: begin - 2] + head + rest + text[end + 1 :]
    return text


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


_OPTION = options.mapping(options.text(_read_prefix), options.POSIX_PATH.checked(_check_target))
PART = Action(_OPTION.then(_longest_first), apply, export, keys=keys)
