"""The paths that a job names on the submit host, resolved as HTCondor does: by their text alone."""

from __future__ import annotations

from ..language.commands import commands_with
from .universe import universe_of
from .values import value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job


def files_of(job: Job) -> list[tuple[str, str]]:
    """Each path as it is written, after its key."""
    files = []
    for command in commands_with("path"):
        key, value = command.name, value_of(job, command.name)
        if value is None or (key == "executable" and _runs_elsewhere(job)):
            continue
        paths = paths_in(job, key, value) if value.items is None else value.items
        files += [(key, path) for path in paths if path not in ("", "/dev/null") and "://" not in path]
    return files


def paths_in(job: Job, key: str, text: str) -> list[str]:
    """Of a command that names files. Those of remaps are where the files end up."""
    command, paths = job.command(key), [text]
    if key == "transfer_output_remaps":
        paths = [remap.split("=", 1)[-1].strip() for remap in text.split(";")]
    elif command and command.is_list:
        paths = [path.strip() for path in text.split(",")]
    return [path for path in paths if path]


def resolved(job: Job, key: str, path: str) -> str:
    """The absolute path, without `.` and `..`. A URL stays as it is."""
    command = job.command(key)
    if "://" in path:
        return path
    if not path.startswith("/"):
        base = job.submission.directory
        if command and "from-cwd" not in command.columns:
            base = resolved(job, "initialdir", value_of(job, "initialdir") or ".")
        path = f"{base}/{path}"
    return normalized(path)


def normalized(path: str) -> str:
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            del parts[-1:]
        elif part not in ("", "."):
            parts.append(part)
    return "/" + "/".join(parts)


def _runs_elsewhere(job: Job) -> bool:
    """Whether the executable is a file of the execute machine's."""
    return not job.transfers_executable and universe_of(job) not in ("local", "scheduler")
