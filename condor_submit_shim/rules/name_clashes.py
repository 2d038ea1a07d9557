"""Whether a file that a rule adds to a transfer would replace one of the user's, where it arrives."""

from __future__ import annotations

from ..base import unix
from ..job import marks
from ..job.paths import paths_in, resolved
from ..job.values import value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.job import Job

INPUTS, OUTPUTS = "transfer_input_files", "transfer_output_files"
_ALSO_IN_THE_SANDBOX = ("input", "public_input_files", "transfer_common_input")
_ALSO_IN_INITIALDIR = ("output", "error", "log", "transfer_output_remaps")


def replaces_a_file(job: Job, key: str, item: str, listed: list[str]) -> bool:
    """`listed` is what the job has under that key, which is INPUTS or OUTPUTS."""
    if not (name := _on_arrival(job, item)):  # `folder/` stands for whatever that holds
        return False
    if key == INPUTS:
        keys = [*_ALSO_IN_THE_SANDBOX, *(["executable"] if job.transfers_executable else [])]
        paths = [*listed, *(path for other in keys for path in _candidates(job, other, name))]
        return any(_brings(job, path, name) for path in paths)
    return any(_is_same(job, _on_arrival(job, path), name) for path in listed) or any(
        _is_same(job, resolved(job, other, path), resolved(job, key, name))
        for other in _ALSO_IN_INITIALDIR
        for path in _candidates(job, other, name)
    )


def _on_arrival(job: Job, path: str) -> str:
    keeps_folders = "/" in path[1:-1] and path[0] != "/" and job.is_true("preserve_relative_paths")
    return path if keeps_folders and "://" not in path else path.rpartition("/")[2]


def _brings(job: Job, path: str, name: str) -> bool:
    """Whether this input puts a file of that name into the sandbox."""
    if path.endswith("/"):
        return unix.exists(job.exact(resolved(job, INPUTS, path + name)))
    return _is_same(job, _on_arrival(job, path), name)


def _candidates(job: Job, key: str, name: str) -> list[str]:
    """The command's paths. Rows are read only if their part of a path could make it that name."""
    outlines = paths_in(job, key, job.text(key, rows=False).strip('"'))
    if job.winning_attribute(key) or any(path.endswith("/") or _may_be(path, name) for path in outlines):
        return paths_in(job, key, value_of(job, key) or "")
    return []


def _is_same(job: Job, path: str, other: str) -> bool:
    if path == other or marks.START not in path + other or not _may_be(path, other):
        return path == other
    return job.expansion.for_any_cluster(lambda: job.exact(path) == job.exact(other), lambda a, b: a or b)


def _may_be(path: str, other: str) -> bool:
    """Whether their base names can be the same, by the text around the marks in the first."""
    base, name = path.rpartition("/")[2], marks.with_zeros(other.rpartition("/")[2])
    if marks.START not in marks.with_zeros(base) and not any(map(str.isdigit, name)):
        return marks.with_zeros(base) == name
    pieces = marks.replaced(base, lambda _: marks.START).split(marks.START)
    return name.startswith(pieces[0]) and name.endswith(pieces[-1])
