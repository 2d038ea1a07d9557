"""The sizes that HTCondor gives a job, from its files. With `$$(...)` in the executable, it counts none."""

from __future__ import annotations

import os

from ..language.lines import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .job import Job


def sizes_of(job: Job, executables: list[str]) -> dict[str, int]:
    """By attribute, as if the largest of these were the job's executable."""
    size = max(map(kib_of, executables))
    names = [job.value("input"), *job.value("transfer_input_files").split(",")]
    inputs = [os.path.join(job.value("initialdir"), name.strip(SPACE)) for name in names if name.strip(SPACE)]
    total = size + (0 if job.value("should_transfer_files").lower() == "no" else sum(map(kib_of, inputs)))
    rounding = 0 if job.submission.host.is_before(25, 2) else 1023
    megabytes = (total + rounding) // 1024
    return {"ExecutableSize": size, "ImageSize": size, "DiskUsage": total, "TransferInputSizeMB": megabytes}


def kib_of(path: str) -> int:
    """Of a file or a whole folder, rounded up. A URL or a missing file counts as nothing."""
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names] or [path]
    return -(-sum(os.path.getsize(file) for file in files if os.path.isfile(file)) // 1024)
