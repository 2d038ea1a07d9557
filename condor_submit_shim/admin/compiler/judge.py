"""The condor_submit that a policy is held against, if this machine has one that works."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import Unsure
from ...base.host import Host
from ...handover.process import NAME, is_launcher
from ...job.expansion import JobId
from ...job.job import Job
from ...submission.dry_run import PROBE, ads_of
from ...submission.submission import Submission
from ...submission.submitter import Submitter
from ..installation.site import launcher_on_path

# The shim's own view is the same on every machine, so that a policy passes or fails wherever it is checked.
HOST = Host(
    "submit.example.org",
    (25, 0, 0),
    {"OPSYS": "LINUX", "ARCH": "X86_64"},
    "/usr/bin/condor_submit",
    "requestcpus=1\nrequestmemory=128\nrequestdisk=DiskUsage\njobprio=0",
)


@dataclass
class Judge:
    real: str = ""  # empty if there is none
    environment: dict[str, str] = field(default_factory=dict)


def find_judge(real: Path | None = None) -> Judge:
    """That binary, or else the one behind the condor_submit on PATH."""
    launcher = None if real else launcher_on_path()
    found = real or (launcher.real if launcher else shutil.which(NAME))
    if not found or is_launcher(path := os.path.abspath(found)):
        return Judge()
    own = {name: os.environ[name] for name in ("CONDOR_CONFIG", "LD_LIBRARY_PATH") if name in os.environ}
    for environment in (own, own | {"CONDOR_CONFIG": os.devnull}):  # a host may have the tools and no pool
        try:
            if next(ads_of(path, environment, PROBE, spools=False) or iter(()), None):
                return Judge(path, environment)
        except Unsure:
            break
    return Judge()


def sample_job(lines: str) -> Job:
    """To try a part of the policy on. Raises Unreadable."""
    submission = Submission.of_text(f"{lines}\nqueue\n", Submitter("nobody", ["nobody"]), HOST)
    submission.read()
    return Job(submission, JobId(0))
