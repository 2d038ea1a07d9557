"""A job as a description of our own: its commands, with every macro already expanded."""

from __future__ import annotations

from ..base.errors import Unsure
from ..decide.plan import JobEdits
from ..language.commands import canonical, is_attribute, is_htcondors_own, spellings
from ..language.escaping import assignment, literal
from ..language.macros import find_reference, names_in
from ..submission.job import Job
from .leaks import outranking

# These commands tend to differ in every row, and have a say in no other attributes than these. So
# unless one of those must be restated, one row can stand for all.
SELF_CONTAINED = {
    "arguments": {"args", "arguments"},
    "environment": {"env", "environment"},
    "output": {"out", "transferout", "transferoutputremaps"},
    "error": {"err", "transfererr", "transferoutputremaps"},
    "log": {"userlog"},
    "batch_name": {"jobbatchname"},
    "description": {"jobdescription"},
    "request_memory": {"requestmemory"},
    "request_disk": {"requestdisk"},
}
# These make a cluster a job factory.
CLUSTER_WIDE = {"max_materialize", "max_idle"}
_FIRST_MARKER = 73_190_000


class Markers:
    """Numbers that stand in for references such as $(Cluster), and are turned back afterwards."""

    def __init__(self) -> None:
        self._numbers: dict[str, str] = {}

    def number_for(self, reference: str) -> str:
        return self._numbers.setdefault(reference, str(_FIRST_MARKER + len(self._numbers)))

    def found_in(self, text: str) -> set[str]:
        return {number for number in self._numbers.values() if number in text}

    def restore(self, expression: str) -> str:
        """An attribute of a dry run, as submit language."""
        text = literal(expression)
        for reference, number in self._numbers.items():
            text = text.replace(number, reference)
        return text


class Snapshot:
    """`own` has the commands and attributes that the user gave, and `changed` those of the policy."""

    def __init__(self, job: Job, edits: JobEdits, exact: set[str], markers: Markers) -> None:
        """`exact` has the attributes that must be this very job's. Raises Unsure."""
        self.job = job
        self.edits = edits
        self._exact = exact
        self._markers = markers
        names = job.names()
        helpers = {
            text[begin:end].lower()
            for text in job.macros.values.values()
            for begin, end in (names_in(text) if "$" in text else ())
        }
        # Even a dry run may fetch tokens, and they have no say in any other attribute.
        left_out = CLUSTER_WIDE | (set() if "oauthservicesneeded" in exact else {"use_oauth_services"})
        self.own = {
            name: self._spell(name, None)
            for name in names
            if is_attribute(name) or job.command(canonical(name)) or name not in helpers
            if canonical(name) not in left_out
        }
        self.changed = {
            name: self._spell(name, change.text)
            for name, change in edits.changes.items()
            if name not in CLUSTER_WIDE
        }
        self.outranking = {it for name in edits.changes for it in outranking(job, edits, name)}

    def as_intended(self) -> dict[str, str]:
        """As if the user had made the policy's changes by hand."""
        unset = {name for name, text in self.changed.items() if not text and not is_attribute(name)}
        gone = self.outranking.union(*map(spellings, unset))
        return {name: text for name, text in (self.own | self.changed).items() if name not in gone}

    def _spell(self, name: str, text: str | None) -> str:
        key = canonical(name)
        is_custom = is_attribute(key) and not is_htcondors_own(key)
        sets = {name[3:]} if is_custom else SELF_CONTAINED.get(key)
        # A second Job does not record its reads, so these do not tell jobs apart.
        job = self.job if sets is None or sets & self._exact else Job(self.job.submission, self.job.id)
        if text is None:
            job.reads.add(name)
            text = job.text(name) if job.is_variable(name) else job.macros.values[name]
        text = job.simplify(text, rows=True)
        at = 0
        while reference := find_reference(text, at):
            begin, at, _, body = reference
            if body.upper() != "DOLLAR":
                value = self._resolve(job, text[begin:at], keep_counters=sets is not None)
                text, at = text[:begin] + value + text[at:], begin + len(value)
        # A reference inside another one leaves a new one behind.
        return (
            text
            if "$(" not in text.replace("$(DOLLAR)", "").replace("$$(", "")
            else literal(job.expand(text))
        )

    def _resolve(self, job: Job, reference: str, keep_counters: bool) -> str:
        if any(job.is_variable(reference[begin:end].lower()) for begin, end in names_in(reference)):
            job.statement.rows()  # raises Unsure if the rows cannot be told apart
        try:
            if not keep_counters:
                return literal(job.expand(reference))
        except Unsure:
            pass
        return self._markers.number_for(reference)


def description(jobs: list[tuple[int, dict[str, str]]], spelled: dict[str, str]) -> str:
    """One queue statement for each job, from the number of its cluster and its macros."""
    lines: list[str] = []
    before: dict[str, str] = {}
    for cluster, macros in jobs:
        # The spelling of the plain macro decides where a cluster begins, and the other its value.
        executable = macros.get("executable", macros.get("cmd", ""))
        macros = {**macros, "executable": f"cluster{cluster}", "SUBMIT.executable": executable}
        lines += [
            assignment(spelled.get(name, name), text)
            for name, text in macros.items()
            if before.get(name) != text
        ]
        lines.append("queue")
        before |= macros
    return "\n".join([*lines, ""])
