"""The builds that the user has named: the executable itself, or the files behind a name with `$$(...)`."""

from __future__ import annotations

import os

from ..classad.expression import evaluate_hopefully, machine_attribute, tokenize
from ..language.default_clauses import PLATFORM_TIES, lifted_by
from .binaries import identify, is_foreign, is_native, is_script
from .fitting import can_match, is_like_the_host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.model import Platform
    from .job_editor import JobEditor


def with_the_executable(editor: JobEditor, listed: dict[str, str], found: dict[str, str]) -> dict[str, str]:
    """The file that the user has named is the build for its own platform, if that has no other."""
    own, platforms = editor.edited.value("executable"), editor.policy.platforms
    if not found or own in listed.values() or not os.path.isfile(own):
        return found
    if not (is_a_script := is_script(own)) and not identify(own):  # it could not run anywhere
        return found
    requirements = editor.edited.text(editor.requirements_key)
    # A machine runs the first build that fits it, so the last listed is the plainest.
    unlisted = [name for name in platforms if name not in listed and not platforms[name].require]
    candidates = [platforms[name] for name in (*reversed(listed), *unlisted)]
    if is_a_script:
        fitting = _where_a_script_runs(editor, requirements, candidates)
    else:
        fitting = [platform for platform in candidates if is_native(own, platform)]
    homes: dict[tuple[str, str], str] = {}
    for platform in fitting:
        homes.setdefault((platform.opsys, platform.arch), platform.name)
    if not homes and not any(can_match(editor, requirements, platforms[name]) for name in found):
        return {}  # the user has sent it to a platform that the policy does not know
    builds = dict.fromkeys(homes.values(), own) | found
    return {name: builds[name] for name in [*listed, *unlisted] if name in builds}


def _where_a_script_runs(editor: JobEditor, requirements: str, platforms: list[Platform]) -> list[Platform]:
    """On the submit host's platform, or those that the user's requirements choose."""
    lifted = lifted_by(requirements)
    ties = [tie for tie in PLATFORM_TIES if tie not in lifted]
    if editor.requirements_key != "requirements":  # to which HTCondor adds nothing
        ties = []
    return [
        platform
        for platform in platforms
        if ("OpSys" in lifted or not platform.is_windows)
        and is_like_the_host(platform, editor.submission.host, ties)
        and can_match(editor, requirements, platform)
    ]


def behind_the_name(editor: JobEditor) -> dict[str, str]:
    """For each platform, the file that the schedd would make of the executable's `$$(...)`."""
    text = editor.edited.text("executable").lower()
    if "$$(" not in text or not ("opsys" in text or "arch" in text):
        return {}
    requirements = editor.edited.text(editor.requirements_key)
    has_chosen = any(machine_attribute(token) in ("opsys", "arch") for _, token in tokenize(requirements))
    if has_chosen and not editor.submission.arguments.spools:  # which needs the name of one real file
        return {}
    executable = editor.edited.value("executable")
    files = {name: _on(platform, executable) for name, platform in editor.policy.platforms.items()}
    return {name: file for name, file in files.items() if file}


def _on(platform: Platform, executable: str) -> str | None:
    """None if the name depends on more than the machine's OpSys and Arch."""
    path, *pieces = executable.split("$$(")
    machine = {"opsys": platform.opsys, "arch": platform.arch}
    for piece in pieces:
        if piece.startswith("["):
            expression, _, rest = piece[1:].partition("])")
            value = evaluate_hopefully(expression, machine)
        else:
            reference, _, rest = piece.partition(")")
            value = machine.get(reference.partition(":")[0].lower())
        if not isinstance(value, str):
            return None
        path += value + rest
    return path


def without_strays(editor: JobEditor, files: dict[str, str]) -> dict[str, str]:
    """`run.$$(Arch)` names one file for Linux and for Windows; its first bytes say whose it is."""
    platforms = editor.policy.platforms

    def is_stray(name: str, file: str) -> bool:
        others = [other for other in files if other != name and files[other] == file]
        if others and platforms[name].is_windows and is_script(file):
            return not all(platforms[other].is_windows for other in others)
        return bool(others) and is_foreign(file, platforms[name])

    return {name: file for name, file in files.items() if not is_stray(name, file)}
