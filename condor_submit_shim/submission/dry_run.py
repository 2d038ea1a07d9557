"""Asks the real binary, for the rare answers that only it has. Nothing here runs a user's command."""

from __future__ import annotations

import subprocess
from typing import TYPE_CHECKING

from ..base import limits, unix
from ..base.errors import Unsure

if TYPE_CHECKING:
    from .submission import Submission

Ad = dict[str, tuple[str, str]]  # by name in lower case: the name as printed, and the expression

# Even a dry run would start the site's credential producer. This is HTCondor's own word for "do not".
_NO_CREDENTIALS = {"_CONDOR_SEC_CREDENTIAL_PRODUCER": "CREDENTIAL_ALREADY_STORED"}
# Our own descriptions have a queue statement for each job.
_SETTINGS = _NO_CREDENTIALS | {"_CONDOR_SUBMIT_PREVENT_MULTI_QUEUE": "false"}
# With a cluster number given, the real binary does not look for a schedd.
_DRY_RUN = "-dry-run:cluster=1"


def ads_of(submission: Submission, description: str) -> list[Ad] | None:
    """The jobs of a description of our own; None if the real binary rejects it. Raises Unsure."""
    options = ["-spool"] * submission.arguments.spools + ["-interactive"] * submission.arguments.interactive
    # Each job's ad goes to descriptor 1, and -terse adds one line without a `=` for each cluster.
    output = _run(
        submission, [_DRY_RUN, "/dev/fd/1", "-", "-terse", "-disable", *options], description, _SETTINGS
    )
    if output is None:
        return None
    for copied in map("=".join, _SETTINGS.items()):  # by `getenv`
        output = output.replace(f" {copied}", "").replace(f"{copied} ", "").replace(copied, "")
    ads: list[Ad] = []
    cluster: Ad = {}
    for block in output.split("\n\n"):
        pairs = (line.partition("=") for line in block.split("\n"))
        own = {name.lower(): (name, text) for name, equals, text in pairs if equals and " " not in name}
        if "clusterid" in own:  # a cluster's first job is printed in full, and of the others what differs
            cluster = own
        if "procid" in own:
            ads.append(cluster | own)
    return ads


def is_accepted(submission: Submission) -> bool | None:
    """Whether the real binary takes the user's own description; None if we must not try it."""
    arguments, text = submission.arguments, submission.text
    if not submission.real or text is None or _may_run_a_command("\n".join([text, *arguments.words])):
        return None
    stdin = ["-"] if arguments.file is None and arguments.reads_stdin else []
    try:
        return (
            _run(submission, [*stdin, *arguments.words, _DRY_RUN, "/dev/null"], text, _NO_CREDENTIALS)
            is not None
        )
    except Unsure:
        return None


def _may_run_a_command(text: str) -> bool:
    """Or read more text, or use up a pipe. This must hold whatever the reader has misunderstood."""
    text = text.lower().replace("||", "")
    statements = [line.lstrip(" \t@:") for line in text.split("\n")]
    return any(word in text for word in ("|", "include", "$env(", "\\\n")) or any(
        line.startswith("use ") or (line.startswith(("queue", "iter")) and "/dev/" in line)
        for line in statements
    )


def _run(submission: Submission, words: list[str], stdin: str, settings: dict[str, str]) -> str | None:
    try:
        done = subprocess.run(
            ["condor_submit", *words],
            executable=submission.real,
            input=unix.encode(stdin),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**submission.environ, **settings},
            close_fds=False,  # the description may be one of them
            timeout=limits.DRY_RUN_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        raise Unsure("what the real binary makes of it: a dry run did not finish") from None
    return None if done.returncode else unix.decode(done.stdout)
