"""One job as the user wrote it."""

from __future__ import annotations

from ..base.errors import NeedsNumber, Unsure
from ..base.values import Value
from ..classad.quoting import unquote
from ..language.commands import QUOTED, STRING, TEXT, command_for, is_attribute, shown, spellings
from ..language.escaping import LIVE
from ..language.lines import SPACE, first_word
from ..language.macro_set import CHANGING, JOB_COUNTERS, ROW_COUNTERS
from ..language.macros import expand, names_in, simplify, without_references

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import TypeVar

    from ..language.commands import Command
    from .submission import Submission

    Answer = TypeVar("Answer", bound=Hashable)
    Question = tuple[Callable[..., Hashable], tuple[Hashable, ...]]  # a function of a job, and its arguments

ALL_NAMES = "*"  # in `reads`: the list of the job's macros was looked at
_SHELL = {"executable": "/bin/sh", "transfer_executable": "false"}  # what `shell` stands for
UNIVERSE_NUMBERS = {
    "vanilla": 5,
    "scheduler": 7,
    "grid": 9,
    "java": 10,
    "parallel": 11,
    "local": 12,
    "vm": 13,
}
_NUMBERED = {str(number): name for name, number in UNIVERSE_NUMBERS.items()} | {"globus": "grid"}
_UNMATCHED = ("grid", "local", "scheduler")


class JobId(Value):
    """The `step`th job of the `nth` selected row of the queue statement with this index."""

    __slots__ = ("nth", "statement", "step")

    def __init__(self, statement: int, nth: int = 0, step: int = 0) -> None:
        self.statement = statement
        self.nth = nth
        self.step = step


class Job:
    """Answers three questions about a key: its `text` as written, its `value`, and if the job `has` it.

    A key is a submit command or `MY.Attribute`. Any answer may raise Unsure instead. Each macro that
    an answer looks at is added to `reads`, which is how jobs are told apart.
    """

    __slots__ = (
        "_live",
        "_texts",
        "_universe",
        "_values",
        "id",
        "macros",
        "questions",
        "reads",
        "statement",
        "submission",
    )

    def __init__(self, submission: Submission, id: JobId, reads: set[str] | None = None) -> None:
        self.submission = submission
        self.id = id
        self.reads = set() if reads is None else reads
        self.questions: set[Question] | None = None  # a set, if `ask` is to note them
        self.statement = submission.description.statements[id.statement]
        self.macros = self.statement.macros
        self._values: dict[str, str] = {}
        self._universe = ""
        self._texts: dict[str, str] = {}  # in place of what the user wrote
        self._live = False

    def ignoring_unknowns(self) -> Job:
        """The job that it would be if the parts that we cannot read were empty."""
        if self.macros.is_complete:
            return self
        job = self._copy()
        job.macros = self.macros.ignoring_unknowns()
        return job

    def with_texts(self, texts: dict[str, str]) -> Job:
        """As if it gave these keys, in lower case, these texts. A reference still sees the user's own."""
        job = self._copy()
        job._texts = self._texts | texts
        return job

    def with_live_counters(self, live: bool = True) -> Job:
        """In its values, $(Cluster), $(Process) and the like stay references, marked with LIVE.

        So a value can be used without knowing them, and without telling every job from the next.
        """
        job = self._copy()
        job._live = live
        return job

    def ask(self, question: Callable[..., Answer], *arguments: Hashable) -> Answer:
        """`question(job, *arguments)`. Jobs are told apart by the answer, not by all that it has read.

        So 100,000 rows that each have their own request_memory are alike, if it only matters that they do.
        """
        if self.questions is None or self._texts or not self.statement.macros.is_complete:
            return question(self, *arguments)
        job = Job(self.submission, self.id)
        try:
            return question(job, *arguments)
        finally:
            if job.reads.isdisjoint(self.statement.description.changing):
                self.reads |= job.reads
            else:
                self.questions.add((question, arguments))

    def text(self, key: str) -> str:
        """Unexpanded, under whichever spelling the user chose; empty if there is none."""
        name = self.spelling(key)
        if name is None:
            return ""
        if name in self._texts:
            return self._texts[name]
        return self._field(name) if self.is_variable(name) else self.macros.values[name]

    def value(self, key: str) -> str:
        """Expanded, and without a string's quotes. A command and its attribute are one value."""
        if key not in self._values:
            self._values[key] = self._value(key)
        return self._values[key]

    def has(self, key: str) -> bool:
        """Whether it gives `key` a value, in any of the ways that come to the same."""
        command = self.command(key)
        if not command:
            return self._is_given(key)
        keys = [command.name, *command.attributes]
        for rival in filter(None, map(self.command, command.rivals)):
            keys += [rival.name, *rival.attributes]
        in_shell = command.name in ("executable", "arguments") and self.uses_shell
        return in_shell or any(map(self._is_given, dict.fromkeys([key, *keys])))

    def command(self, key: str) -> Command | None:
        return command_for(key, self.submission.extended)

    def winning_attribute(self, key: str) -> str | None:
        """The attribute by which a line that we could read beats the command for `key`."""
        command = self.command(key)
        for attribute in command.attributes if command else ():
            if self._spellings(attribute) and self.ignoring_unknowns()._is_given(attribute):
                return attribute
        return None

    def spelling(self, key: str) -> str | None:
        """The macro that holds `key`, even an empty one."""
        for name in self._spellings(key):
            self.reads.add(name)
            if name in self._texts or self.is_variable(name) or self.macros.defined(name) is not None:
                return name
        return None

    def names(self) -> list[str]:
        """All its macros and queue variables."""
        self.reads.add(ALL_NAMES)
        if not self.macros.is_complete:
            raise Unsure(self.macros.unread_part or next(iter(self.macros.unknown.values())))
        return [*self.macros.values, *self.statement.queue.variables, *self._texts]

    def is_variable(self, name: str) -> bool:
        return name in self.statement.queue.variables

    def place(self, key: str) -> str:
        """`FILE:LINE` of the line that sets `key`."""
        return self.statement.place(*spellings(key))

    def expand(self, text: str) -> str:
        try:
            return expand(text, self._lookup)
        except NeedsNumber:
            return self.with_live_counters(False).expand(text)

    def simplify(self, text: str, rows: bool = False) -> str:
        """Expand what the statement's jobs have in common, and with `rows` its variables too.

        The result is still submit language: what is not expanded stays as a reference.
        """

        def lookup(name: str) -> str | None:
            if self.is_variable(name):
                if not rows:
                    raise Unsure(name)
                return self._lookup(name)
            return self._common(name)

        return simplify(text, lookup)

    @property
    def universe(self) -> str:
        """As in HTCondor, the first job of a cluster decides it for the rest."""
        if not self._universe:
            statement = self.statement.first_in_cluster
            first = Job(self.submission, JobId(statement.index), self.reads)
            first._texts = self._texts
            if self.macros is not self.statement.macros:
                first = first.ignoring_unknowns()
            name = first._own_universe()
            if (
                statement is not self.statement
                and name != self._own_universe()
                and statement.is_empty() is None
            ):
                raise Unsure("whether an earlier queue statement has jobs, whose universe would hold")
            self._universe = name
        return self._universe

    @property
    def uses_shell(self) -> bool:
        """Whether `shell` stands in for its executable and arguments."""
        submission = self.submission
        if submission.host.is_before(24, 7) or submission.arguments.interactive:
            return False
        return self.ignoring_unknowns()._is_given("shell")

    @property
    def grid_resource(self) -> list[str]:
        """The words of a grid job's resource, with its type first and in lower case."""
        if self.universe != "grid":
            return []
        text = (
            self.value("grid_resource")
            if self.winning_attribute("grid_resource")
            else self.text("grid_resource")
        )
        if not text and self.text("globusscheduler"):
            text = "gt2 " + self.text("globusscheduler")
        words = self.simplify(text, rows=True).split()
        if words and "$" in words[0]:
            words = self.expand(text).split()
        return [words[0].lower(), *words[1:]] if words else []

    @property
    def matches_machines(self) -> bool:
        """Whether it is matched to a machine of this pool."""
        return self.universe not in _UNMATCHED

    def with_reads(self, reads: set[str], questions: set[Question] | None = None) -> Job:
        """The same job, noting elsewhere what it is asked."""
        job = self._copy()
        job.reads, job.questions = reads, questions
        return job

    def _copy(self) -> Job:
        job = Job(self.submission, self.id, self.reads)
        job.macros, job.questions, job._texts, job._live = (
            self.macros,
            self.questions,
            self._texts,
            self._live,
        )
        return job

    def _spellings(self, key: str) -> list[str]:
        """Those under which it may have the key."""
        if self.macros.unread_part or (self._texts and not self._texts.keys().isdisjoint(spellings(key))):
            return spellings(key)
        return self.statement.description.spellings(key)

    def _own_universe(self) -> str:
        host = self.submission.host
        name = first_word(
            (self.value("universe") or host.config.get("DEFAULT_UNIVERSE") or "vanilla").lower()
        )[0]
        if self.winning_attribute("universe") and name not in _NUMBERED:
            raise Unsure("the value of +JobUniverse, which is not a universe's number")
        name = _NUMBERED.get(name, name)
        known = self.ignoring_unknowns()  # what we cannot read does not make it less of a container job
        if name == "vanilla" and known.value("MY.WantDocker").lower() == "true":
            return "docker"
        if name == "vanilla" and not host.is_before(10, 2) and known.has("container_image"):
            return "container"
        return name

    def _value(self, key: str) -> str:
        command = self.command(key)
        if attribute := self.winning_attribute(key) if command else key if is_attribute(key) else None:
            expression = self.expand(self.text(attribute)).strip(SPACE)
            string = unquote(expression)
            if expression.lower() == "undefined":
                return ""
            if string is None and command and command.kind in (STRING, QUOTED, TEXT):
                raise Unsure(f"the value of {shown(attribute)}, which is not a plain string")
            return expression if string is None else string
        key = command.name if command else key
        if key in (*_SHELL, "arguments") and self.uses_shell:
            return _SHELL.get(key) or f"-c {self.value('shell')}"
        return self.expand(self.text(key))

    def _is_given(self, key: str) -> bool:
        return bool(self._spellings(key)) and self.ask(Job._has_text, key)

    def _has_text(self, key: str) -> bool:
        """Rows are read only if the text might be nothing but queue variables."""
        text = self.simplify(self.text(key)).strip(SPACE)
        if "$" in text and not without_references(text):
            text = self.simplify(text, rows=True).strip(SPACE)
            # What is still unexpanded is never empty, like $(Cluster), or it cannot be known.
            names = [] if without_references(text) else [text[at:end].lower() for at, end in names_in(text)]
            for name in names:
                self._field(name) if self.is_variable(name) else self.macros.defined(name)
        return bool(text) and not (is_attribute(key) and text.lower() == "undefined")

    def _common(self, name: str) -> str | None:
        """A macro that is the same for all jobs of the statement."""
        users_own = name in self.macros.values
        if users_own or not (name in JOB_COUNTERS or name in ROW_COUNTERS):
            self.reads.add(name)
        if users_own and (
            name in ("cluster", "process") or (name == "item" and not self.statement.queue.mode)
        ):
            raise Unsure(f"the value of $({name})")  # versions differ on whose wins
        return self.macros.lookup(name)

    def _lookup(self, name: str) -> str | None:
        if self._live and name in CHANGING and name not in self.statement.description.names:
            return f"{LIVE}{name})"
        self.reads.add(name)
        if self.is_variable(name):
            return self._field(name)
        if (name in ROW_COUNTERS or name in JOB_COUNTERS) and self.macros.defined(name) is None:
            return str(self._counter(name))
        return self._common(name)

    def _row(self) -> int:
        selected = self.statement.selected()
        if not selected:
            raise Unsure("the items of a queue statement that has none")
        return selected[self.id.nth]

    def _field(self, name: str) -> str:
        variables = self.statement.queue.variables
        column = len(variables) - 1 - variables[::-1].index(name)  # of two with one name, the last
        value = self.statement.rows()[self._row()][column]
        if value is None:
            raise Unsure("the value of a queue variable in a blank or short row")
        return value

    def _counter(self, name: str) -> int:
        steps = self.statement.steps()  # without it the jobs could not be told apart
        row = self._row()
        if name in ROW_COUNTERS:
            return row
        if name == "step":
            return self.id.step
        return self.statement.first_process() + self.id.nth * steps + self.id.step


def is_true(job: Job, command: str) -> bool:
    """A boolean command, which is false if it is not given."""
    text = job.value(command).strip(SPACE).lower()
    if text in ("", "false", "true"):
        return text == "true"
    from ..language.functions import integer  # it needs the ClassAd evaluator

    number = integer(text)
    if number is None:
        raise Unsure(f"whether {command} is true")
    return bool(number)
