"""The attributes that a job will have: from the table where it can tell, else from the real binary."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import quote
from ..language.commands import OTHER, is_htcondors_own
from . import accounting, marks
from .from_schedd import mind_the_schedd
from .paths import resolved
from .universe import numbers, universe_of
from .values import value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..language.commands import Command
    from .job import Job

SIZES = ("executablesize", "imagesize", "diskusage", "transferinputsizemb")
_COUNTERS = {"clusterid": "$(Cluster)", "procid": "$(Process)"}


def own_attribute(job: Job, name: str) -> str | None:
    """The expression that the job itself gives an attribute, whose name is in lower case."""
    key = f"MY.{name}"
    if job.gives(key):
        return job.exact(job.text(key))
    command = job.command(key)
    if command and command.is_plain and name != "requirements" and job.uses(command.name):
        value = value_of(job, command.name)
        return job.exact(value.expression or quote(value)) if value is not None else None
    return None


def attribute_of(job: Job, name: str) -> str | None:
    """The expression that the job's ad will have under this name, given in lower case. Raises Unsure."""
    key, host = f"MY.{name}", job.submission.host
    command = job.command(key)
    is_worked_over = command is not None and (command.is_list or name == "rank") and not job.gives(key)
    if not (is_worked_over and job.submission.ask) and (own := own_attribute(job, name)):
        return own
    mind_the_schedd(job, name)
    if name in _COUNTERS:
        return job.exact(marks.mark(_COUNTERS[name]))
    if name == "owner":
        return quote(job.submission.submitter.user)
    if name == "jobuniverse":
        return str(numbers().get(universe_of(job), numbers()["vanilla"]))
    for attribute in accounting.ATTRIBUTES:
        if name == attribute[3:].lower():
            text = accounting.from_commands(job)[attribute]
            return quote(job.exact(text)) if text else None
    if name in ("requestcpus", "requestmemory", "requestdisk") and command and universe_of(job) != "vm":
        if job.gives(command.name):  # as `undefined`, or it would have been the job's own
            return None
        configured = host.config.get(f"JOB_DEFAULT_{name.upper()}")
        return (command.as_expression(configured) if configured else None) or host.default_for(name)
    may_be_derived = command or is_htcondors_own(key) or name.startswith("want")
    if may_be_derived and name not in (*SIZES, "memoryusage"):
        return _from_the_real_binary(job, name, command)
    return _from_the_table(job, name, command)


def _from_the_real_binary(job: Job, name: str, command: Command | None) -> str | None:
    """Where it cannot be asked, or rejects a job that a rule may yet mend, the table does its best."""
    try:
        ask = None if command and "unasked" in command.columns else job.submission.ask
        ad = ask(job, {name}) if ask else None
    except Unsure:
        if not (command and job.has(command.name)):
            raise
        ad = None
    if ad is None:
        return _from_the_table(job, name, command)
    return job.exact(ad[name][1]) if name in ad else None


def _from_the_table(job: Job, name: str, command: Command | None) -> str | None:
    if name == "requirements":
        raise Unsure(reasons.DERIVED, name=name)
    value = value_of(job, command.name) if command else None
    if command and value is not None and (name not in SIZES or value.expression):
        if command.kind == OTHER and not value.expression:
            raise Unsure(reasons.COMPUTED_FROM, key=command.name)
        if name in ("args", "arguments"):
            return quote(job.exact(value)) if (name == "arguments") == value.is_quoted else None
        is_path = name in ("iwd", "userlog") or (name == "cmd" and job.transfers_executable)
        return job.exact(value.expression or quote(resolved(job, command.name, value) if is_path else value))
    if name in SIZES:
        from .sizes import sizes_of  # it looks at the files

        sizes = sizes_of(job, [job.value("executable")])
        return next(str(size) for attribute, size in sizes.items() if attribute.lower() == name)
    if name in ("wantdocker", "wantcontainer"):
        return "true" if universe_of(job) == name[4:] else None
    return job.submission.host.default_for(name)
