"""Gives each platform its own executable, or is `as-written`; see [mixed pools](mixed-pools.md)."""

from __future__ import annotations

import os

from ...base.unix import head
from ...classad.expression import machine_attribute, tokenize
from ...job.universe import matches_machines, universe_of
from ...policy import options
from ..binaries import is_foreign, is_native
from ..fitting import is_like_the_host
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...policy.fields import Field
    from ...policy.model import Platform, Template
    from ..back_ends import Ad
    from ..job_editor import JobEditor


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
        found = {name: file for name, file in files.items() if os.path.isfile(file)}
        files = (
            _without_strays(editor, found) if isinstance(setting, str) else _with_own(editor, files, found)
        )
    if files:  # a later rule's `run_on` may still narrow them down
        editor.draft.new_placement().builds = (
            editor.location,
            files,
            isinstance(setting, str),
            editor.filler.used_private,
        )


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


def _with_own(editor: JobEditor, listed: dict[str, str], found: dict[str, str]) -> dict[str, str]:
    """The file that the user has named is the build for its own platform, if that has no other."""
    own = editor.edited.value("executable")
    if not found or own in listed.values() or not os.path.isfile(own):
        return found
    is_script = head(own).startswith(b"#!")  # which HTCondor would keep on the submit host's platform
    # A machine runs the first build that fits it, so the last listed is the plainest.
    for name in reversed(listed):
        platform = editor.policy.platforms[name]
        if is_like_the_host(platform, editor.submission.host) if is_script else is_native(own, platform):
            builds = {name: own} | found
            return {name: builds[name] for name in listed if name in builds}
    return found


def _as_written(editor: JobEditor) -> dict[str, str]:
    executable = editor.edited.text("executable").lower()
    if "$$(opsys)" not in executable and "$$(arch)" not in executable:
        return {}
    requirements = editor.edited.text(editor.requirements_key)
    has_chosen = any(machine_attribute(token) in ("opsys", "arch") for _, token in tokenize(requirements))
    if has_chosen and not editor.submission.arguments.spools:  # which needs the name of one real file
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
