"""Gives each platform its own executable, or is `as-written`; see [mixed pools](mixed-pools.md)."""

from __future__ import annotations

import os

from ...job.universe import matches_machines, universe_of
from ...policy import options
from ..own_builds import behind_the_name, with_the_executable, without_strays
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...classad.tree import Expr
    from ...policy.fields import Field
    from ...policy.model import Template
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
    job = editor.routed
    if editor.submission.arguments.interactive or not matches_machines(job) or job.uses_shell:
        return
    if universe_of(job) == "vm":  # whose executable is only a label
        return
    as_written = isinstance(setting, str)
    files = behind_the_name(editor) if isinstance(setting, str) else _from_templates(editor, setting)
    if files and editor.edited.transfers_executable:
        found = {name: file for name, file in files.items() if os.path.isfile(file)}
        files = without_strays(editor, found) if as_written else with_the_executable(editor, files, found)
    if files:  # a later rule's `run_on` may still narrow them down
        editor.draft.new_placement().builds = editor.location, files, as_written, editor.filler.used_private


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
