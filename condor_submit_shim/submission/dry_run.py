"""Dry runs of the real binary, in the one form that is harmless."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..base import limits, programs, reasons, unix
from ..base.errors import Unsure
from .submission import Ad, Submission

# With a cluster number given, the real binary neither looks for a schedd nor spools into a real job.
DRY_RUN = "-dry-run:cluster=1"
# Even a dry run would start the site's credential producer and storer, and ask the credd for tokens.
NO_CREDENTIALS = {
    f"_CONDOR_{scope}{name}": ""
    for name in (
        *("SEC_CREDENTIAL_PRODUCER", "SEC_CREDENTIAL_STORER", "LOCAL_CREDMON_PROVIDER_NAME"),
        *("LOCAL_CREDMON_PROVIDER_NAMES", "CLIENT_CREDMON_PROVIDER_NAMES"),
        "SUBMIT_ADD_LOCAL_CREDMON_PROVIDER_NAMES",
    )
    for scope in ("", "SUBMIT.")
}
_FACTORIES = "_CONDOR_SUBMIT_FACTORY_JOBS_BY_DEFAULT"  # a factory's dry run prints no jobs
_SETTING = "(?:(?:" + "|".join(map(re.escape, NO_CREDENTIALS)) + f")=(?:'')?|{_FACTORIES}=false)"
_COPIED_BY_GETENV = re.compile(f"[ ;]{_SETTING}|{_SETTING}[ ;]?")

# A job that any working binary takes.
PROBE = "executable = /bin/sh\ntransfer_executable = false\nqueue\n"


def ads_of(real: str, environment: Mapping[str, str], description: str, spools: bool) -> Iterator[Ad] | None:
    """The jobs of a description of our own; None if the real binary rejects it. Raises Unsure.

    There is no -interactive, which ends by running condor_ssh_to_job, even in a dry run.
    """
    # Each job's ad goes to descriptor 1, and -terse adds one line without a `=` for each cluster.
    words = [DRY_RUN, "/dev/fd/1", "-", "-terse", "-disable", *["-spool"] * spools]
    output = _run(real, words, {**environment, _FACTORIES: "false"}, description)
    if output is None:
        return None
    return _parsed(_COPIED_BY_GETENV.sub("", output) if "_CONDOR_" in output else output)


def allows_several_statements(real: str, environment: Mapping[str, str]) -> bool:
    """False only if the real binary takes a job, and not a second statement after it."""
    try:
        takes_two = ads_of(real, environment, PROBE * 2, False)
        return bool(takes_two or not ads_of(real, environment, PROBE, False))
    except Unsure:
        return True


def _parsed(output: str) -> Iterator[Ad]:
    cluster: Ad = {}
    for block in output.split("\n\n"):
        pairs = (line.partition("=") for line in block.split("\n"))
        own = {name.lower(): (name, text) for name, equals, text in pairs if equals and " " not in name}
        if "clusterid" in own:  # a cluster's first job is printed in full, and of the others what differs
            cluster = own
        if "procid" in own:
            yield cluster | own


def is_accepted(submission: Submission) -> bool | None:
    """Whether the real binary takes the user's own description; None if we must not try it."""
    real, arguments, text = submission.real, submission.arguments, submission.text
    if not real or text is None:
        return None
    if _may_run_a_command("\n".join([text, *arguments.words, f"queue {arguments.queue}"])):
        return None
    if arguments.interactive or not arguments.options.keys().isdisjoint(("digest", "dump")):
        return None
    stdin = ["-"] if arguments.file is None and arguments.reads_stdin else []
    tokens = ["-append", "use_oauth_services ="] * ("oauth" in " ".join([text, *arguments.words]).lower())
    words = [*stdin, *arguments.words, *tokens, DRY_RUN, "/dev/null"]
    try:
        return _run(real, words, submission.environ, text) is not None
    except Unsure:
        return None


def _may_run_a_command(text: str) -> bool:
    """Or read more text, or use up a pipe. This must hold whatever the reader has misunderstood."""
    text = text.lower().replace("||", "")
    statements = [line.lstrip(" \t@:") for line in text.split("\n")]
    return any(word in text for word in ("|", "include", "$env(", "\\\n")) or any(
        line.startswith("use ")
        or (line.startswith(("queue", "iter")) and ("/dev/" in line or line.rstrip()[-1] == "-"))
        for line in statements
    )


def _run(real: str, words: list[str], environment: Mapping[str, str], stdin: str) -> str | None:
    try:
        done = programs.run(
            ["condor_submit", *words],
            limits.DRY_RUN_SECONDS,
            {**environment, **NO_CREDENTIALS},
            unix.encode(stdin),
            executable=real,
            close_fds=False,  # the description may be one of them
        )
    except (OSError, programs.Failed):
        raise Unsure(reasons.UNFINISHED_DRY_RUN) from None
    return None if done.status else unix.decode(done.output)
