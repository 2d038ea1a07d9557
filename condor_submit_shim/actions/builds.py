"""`builds`: each platform has its own executable."""

from __future__ import annotations

import os

from ..binaries import is_foreign
from ..expression import machine_attribute, tokenize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..policy.fields import Field
    from ..policy.model import Platform, Template

AS_WRITTEN = "as-written"


def read(field: Field) -> str | dict[str, Template]:
    if not field.is_mapping:
        word = field.choice(AS_WRITTEN, hint="or a file name for each platform")
        if not field.platforms:
            field.fail("builds: as-written needs a `platforms` table")
        return word
    placeholders = ("executable", "stem", "opsys", "arch")
    return field.pairs(lambda key, value: (key.platform(), value.template(*placeholders)))


def apply(draft: Draft, setting: str | dict[str, Template]) -> None:
    job = draft.job
    # A virtual machine's executable is only a label.
    if draft.submission.arguments.interactive or not job.matches_machines or job.universe == "vm":
        return
    files = _as_written(draft) if isinstance(setting, str) else _from_templates(draft, setting)
    if files and draft.transfers_executable:
        files = {name: file for name, file in files.items() if os.path.isfile(file)}
        if isinstance(setting, str):
            files = _without_strays(draft, files)
    if files:
        draft.builds = (draft.cause, files, isinstance(setting, str))


def _from_templates(draft: Draft, templates: dict[str, Template]) -> dict[str, str]:
    executable = draft.value("executable").rstrip()
    if not executable or "$$(" in executable:
        return {}
    names = {"executable": executable, "stem": os.path.splitext(executable)[0]}
    platforms = draft.policy.platforms
    return {
        name: draft.fill(template, None, opsys=platforms[name].opsys, arch=platforms[name].arch, **names)
        for name, template in templates.items()
    }


def _as_written(draft: Draft) -> dict[str, str]:
    executable = draft.job.simplify(draft.text("executable"), rows=True).lower()
    if "$$(opsys)" not in executable and "$$(arch)" not in executable:
        return {}
    requirements = draft.job.simplify(draft.text(draft.requirements_key), rows=True)
    if any(machine_attribute(token) in ("opsys", "arch") for _, token in tokenize(requirements)):
        return {}
    executable = draft.value("executable").rstrip()
    files = {name: _on(platform, executable) for name, platform in draft.policy.platforms.items()}
    return {name: file for name, file in files.items() if "$$(" not in file}


def _on(platform: Platform, executable: str) -> str:
    path, *pieces = executable.split("$$(")
    values = {"opsys": platform.opsys, "arch": platform.arch}
    for piece in pieces:
        name, _, rest = piece.partition(")")
        path += values[name.lower()] + rest if name.lower() in values else "$$(" + piece
    return path


def _without_strays(draft: Draft, files: dict[str, str]) -> dict[str, str]:
    """`run.$$(Arch)` names one file for Linux and for Windows; its header says whose it is."""
    shared = {file for file in files.values() if list(files.values()).count(file) > 1}
    return {
        name: file
        for name, file in files.items()
        if file not in shared or not is_foreign(file, draft.policy.platforms[name])
    }
