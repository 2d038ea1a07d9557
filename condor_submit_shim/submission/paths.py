"""The paths that a job names on the submit host, resolved as HTCondor does: by their text alone."""

from __future__ import annotations

from .values import value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job

_KEYS = (
    *("initialdir", "executable", "input", "output", "error", "log", "transfer_input_files", "jar_files"),
    *("transfer_common_input", "public_input_files", "output_directory", "dagman_log", "x509userproxy"),
    *("scitokens_file", "container_image", "transfer_output_remaps"),
)
_FROM_WORKING_DIRECTORY = ("initialdir", "executable")


def files_of(job: Job) -> list[tuple[str, str]]:
    """Each path as it is written, after its key."""
    files = []
    for key in _KEYS:
        value = value_of(job, key)
        if value is None or (key == "executable" and _runs_elsewhere(job)):
            continue
        paths: list[str] = list(value.items or [value])
        if key == "transfer_output_remaps":
            paths = [remap.partition("=")[2].strip() for remap in value.split(";")]
        files += [(key, path) for path in paths if path not in ("", "/dev/null") and "://" not in path]
    return files


def resolved(job: Job, key: str, path: str) -> str:
    """The absolute path, without `.` and `..`. A URL stays as it is."""
    command = job.command(key)
    if "://" in path:
        return path
    if not path.startswith("/"):
        is_first = not command or command.name in _FROM_WORKING_DIRECTORY
        base = (
            job.submission.directory
            if is_first
            else resolved(job, "initialdir", job.value("initialdir") or ".")
        )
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
    return job.value("transfer_executable")[:1] in ("f", "F") and job.universe not in ("local", "scheduler")
