"""Gives each platform its own executable, or is `as-written`; see [mixed pools](mixed-pools.md)."""

from __future__ import annotations

import os

from ...base import reasons
from ...base.errors import Unsure
from ...classad.expression import machine_attribute, rules_out, tokenize
from ...classad.quoting import quote
from ...job.universe import matches_machines, universe_of
from ...language.macros import NAME_CHARS
from ...policy import options
from ..binaries import is_foreign
from ..build_sizes import count_largest
from ..parts import Action
from ..placement import is_platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...policy.fields import Field
    from ...policy.model import Platform, Template
    from ..back_ends import Ad
    from ..job_editor import JobEditor


_WORD = NAME_CHARS.strip("./") + "$"  # no word is cut in two, and no "$" put before our "$$("


def _needs_platforms(_: str, field: Field) -> None:
    if not field.platforms:
        field.fail("builds: as-written needs a `platforms` table")


def looks_made(ad: Ad, setting: str | dict[str, Template]) -> Expr:
    from ...classad.tree import name

    endings = [] if isinstance(setting, str) else [template[-1] or "*" for template in setting.values()]
    return ad.matches(name("Cmd"), ["*$$(*", *(f"*{ending}" for ending in endings if ending != "*")])


def apply(editor: JobEditor, setting: str | dict[str, Template]) -> None:
    job = editor.job
    # A virtual machine's executable is only a label.
    if (
        editor.submission.arguments.interactive
        or not matches_machines(job)
        or universe_of(job) == "vm"
        or job.uses_shell
    ):
        return
    files = _as_written(editor) if isinstance(setting, str) else _from_templates(editor, setting)
    if files and editor.edited.transfers_executable:
        files = {name: file for name, file in files.items() if os.path.isfile(file)}
        if isinstance(setting, str):
            files = _without_strays(editor, files)
    if files:  # a later rule's `run_on` may still narrow them down
        editor.draft.new_placement().builds = editor.location, files, isinstance(setting, str)


def _from_templates(editor: JobEditor, templates: dict[str, Template]) -> dict[str, str]:
    executable = editor.edited.value("executable")
    if not executable or "$$(" in executable:
        return {}
    names = {"executable": executable, "stem": os.path.splitext(executable)[0]}
    platforms = editor.policy.platforms
    return {
        name: editor.job.exact(
            editor.filler.text(template, opsys=platforms[name].opsys, arch=platforms[name].arch, **names)
        )
        for name, template in templates.items()
    }


def _as_written(editor: JobEditor) -> dict[str, str]:
    executable = editor.edited.text("executable").lower()
    if "$$(opsys)" not in executable and "$$(arch)" not in executable:
        return {}
    requirements = editor.edited.text(editor.requirements_key)
    if any(machine_attribute(token) in ("opsys", "arch") for _, token in tokenize(requirements)):
        return {}
    executable = editor.edited.value("executable")
    files = {name: _on(platform, executable) for name, platform in editor.policy.platforms.items()}
    return {name: file for name, file in files.items() if "$$(" not in file}


def _on(platform: Platform, executable: str) -> str:
    path, *pieces = executable.split("$$(")
    values = {"opsys": platform.opsys, "arch": platform.arch}
    for piece in pieces:
        name, _, rest = piece.partition(")")
        path += values[name.lower()] + rest if name.lower() in values else "$$(" + piece
    return path


def _without_strays(editor: JobEditor, files: dict[str, str]) -> dict[str, str]:
    """`run.$$(Arch)` names one file for Linux and for Windows; its header says whose it is."""
    shared = {file for file in files.values() if list(files.values()).count(file) > 1}
    return {
        name: file
        for name, file in files.items()
        if file not in shared or not is_foreign(file, editor.policy.platforms[name])
    }


def choose(editor: JobEditor, files: dict[str, str], as_written: bool) -> None:
    """Set the executable, and let the job run only where it has a build."""
    allowed = editor.draft.placement.platforms
    files = {name: file for name, file in files.items() if not allowed or name in allowed}
    if not files:
        return
    editor.check_veto(editor.requirements_key)
    spools = editor.submission.arguments.spools or editor.job.is_true("copy_to_spool")
    if spools and editor.edited.transfers_executable:
        first = _first_allowed(editor, list(files))  # the file is sent now, before any machine is known
        files, as_written = {first: files[first]}, False
    if not as_written:
        editor.write("executable", choice := _choice(editor, files), choice)
    placement = editor.draft.new_placement()
    placement.platforms, placement.location = dict(files), editor.location
    if editor.edited.transfers_executable and (as_written or len(set(files.values())) > 1):
        count_largest(editor, list(files.values()))


def _first_allowed(editor: JobEditor, names: list[str]) -> str:
    """By the user's own requirements. If they rule out all, a check says so."""
    requirements = editor.edited.text(editor.requirements_key)
    for name in names:
        platform = editor.policy.platforms[name]
        if not rules_out(f"({requirements})", {"opsys": platform.opsys, "arch": platform.arch}):
            return name
    return names[0]


def _choice(editor: JobEditor, files: dict[str, str]) -> str:
    """An executable that the schedd resolves at match time."""
    paths = list(files.values())
    if len(set(paths)) == 1:
        return paths[0]
    if editor.edited.transfers_executable and len({os.path.isabs(path) for path in paths}) > 1:
        paths = [os.path.abspath(path) for path in paths]
    # What the names share, the user's own text with it, stays outside the expression.
    head = os.path.commonprefix(paths).rstrip(_WORD)
    tail = os.path.commonprefix([path[len(head) :][::-1] for path in paths]).rstrip(_WORD)[::-1]
    *others, (_, choice) = zip(files, (_string(path[len(head) : len(path) - len(tail)]) for path in paths))
    for name, middle in reversed(others):
        test = is_platform(editor.policy.platforms[name], editor.filler.expression)
        choice = f"ifThenElse(({test}) =?= true, {middle}, {choice})"
    # The schedd ends the expression at the first "])".
    return f"{head}$$([{choice.replace('])', '] )')}]){tail}"


def _string(text: str) -> str:
    if '"' in text or "])" in text or "\\\\" in text or text.endswith("\\"):
        raise Unsure(reasons.BUILD_NAME, name=text)
    return quote(text)


_OPTION = options.either(
    options.is_mapping,
    options.mapping(options.PLATFORM, options.template("executable", "stem", "opsys", "arch")),
    options.choice("as-written", hint="or a file name for each platform").checked(_needs_platforms),
)
PART = Action(
    _OPTION,
    apply,
    export="it needs the user's files",
    keys=lambda _: ["executable"],
    templates=lambda setting: () if isinstance(setting, str) else setting.values(),
    looks_made=looks_made,
)
