"""The sizes that HTCondor gives a job, from its files. With `$$(...)` in the executable, it counts none."""

from __future__ import annotations

import os

from .values import value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job


def sizes_of(job: Job, executables: list[str]) -> dict[str, int]:
    """By attribute, as if the largest of these were the job's executable."""
    size = max(map(kib_of, executables))
    files = value_of(job, "transfer_input_files")
    names = [job.value("input"), *map(job.exact, files.each if files else ())]
    inputs = [os.path.join(job.value("initialdir"), name) for name in names if name]
    total = size + (0 if job.value("should_transfer_files").lower() == "no" else sum(map(kib_of, inputs)))
    rounding = 0 if job.submission.host.is_before(25, 2) else 1023
    megabytes = (total + rounding) // 1024
    return {"ExecutableSize": size, "ImageSize": size, "DiskUsage": total, "TransferInputSizeMB": megabytes}


def kib_of(path: str) -> int:
    """Of a file or a whole folder, rounded up. A URL or a missing file counts as nothing."""
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names] or [path]
    return -(-sum(os.path.getsize(file) for file in files if os.path.isfile(file)) // 1024)
