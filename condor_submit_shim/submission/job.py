"""One job as the user wrote it."""

from __future__ import annotations

from ..base.errors import Unsure
from ..base.values import Value
from ..language.commands import counterpart, is_attribute, spellings
from ..language.lines import SPACE, first_word
from ..language.macro_set import JOB_COUNTERS, ROW_COUNTERS
from ..language.macros import expand, simplify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .submission import Submission

ALL_NAMES = "*"  # in `reads`: the list of the job's macros was looked at
_NUMBERED = {"5": "vanilla", "7": "scheduler", "9": "grid", "10": "java", "11": "parallel"}
_NUMBERED |= {"12": "local", "13": "vm", "globus": "grid"}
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

    __slots__ = ("_universe", "_values", "id", "macros", "reads", "statement", "submission")

    def __init__(self, submission: Submission, id: JobId, reads: set[str] | None = None) -> None:
        self.submission = submission
        self.id = id
        self.reads = set() if reads is None else reads
        self.statement = submission.description.statements[id.statement]
        self.macros = self.statement.macros
        self._values: dict[str, str] = {}
        self._universe = ""

    def ignoring_unknowns(self) -> Job:
        """The job that it would be if the parts that we cannot read were empty."""
        if self.macros.is_complete:
            return self
        job = Job(self.submission, self.id, self.reads)
        job.macros = self.macros.ignoring_unknowns()
        return job

    def text(self, key: str) -> str:
        """Unexpanded, under whichever spelling the user chose; empty if there is none."""
        name = self.spelling(key)
        if name is None:
            return ""
        return self._field(name) if self.is_variable(name) else self.macros.values[name]

    def value(self, key: str) -> str:
        if key not in self._values:
            self._values[key] = self.expand(self.text(key))
        return self._values[key]

    def has(self, key: str) -> bool:
        """Whether it gives `key` a value, as a command or as the attribute."""
        other = counterpart(key)
        return self._is_given(key) or (other is not None and self._is_given(other))

    def spelling(self, key: str) -> str | None:
        """The macro that holds `key`, even an empty one."""
        for name in spellings(key):
            self.reads.add(name)
            if self.is_variable(name) or self.macros.defined(name) is not None:
                return name
        return None

    def names(self) -> list[str]:
        """All its macros and queue variables."""
        self.reads.add(ALL_NAMES)
        if not self.macros.is_complete:
            raise Unsure(self.macros.unread_part or next(iter(self.macros.unknown.values())))
        return [*self.macros.values, *self.statement.queue.variables]

    def is_variable(self, name: str) -> bool:
        return name in self.statement.queue.variables

    def place(self, key: str) -> str:
        """`FILE:LINE` of the line that sets `key`."""
        return self.statement.place(*spellings(key))

    def expand(self, text: str) -> str:
        return expand(text, self._lookup)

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
            first = Job(self.submission, JobId(self.statement.first_in_cluster.index), self.reads)
            if self.macros is not self.statement.macros:
                first = first.ignoring_unknowns()
            self._universe = first._own_universe()
        return self._universe

    @property
    def grid_resource(self) -> list[str]:
        """The words of a grid job's resource, with its type first and in lower case."""
        if self.universe != "grid":
            return []
        text = self.text("grid_resource")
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

    def _own_universe(self) -> str:
        name = (
            self.value("universe")
            or self.macros.environ.get("_CONDOR_DEFAULT_UNIVERSE")
            or self.macros.host.config.get("DEFAULT_UNIVERSE")
            or "vanilla"
        )
        name = first_word(name.lower())[0]
        name = _NUMBERED.get(name, name)
        if name == "vanilla":
            # An image makes it a container job. What we cannot read does not make it less of one.
            known = self.ignoring_unknowns()
            if known._is_given("container_image") or known._is_given("docker_image"):
                return "container"
        return name

    def _is_given(self, key: str) -> bool:
        """Rows are read only if the text might be nothing but queue variables."""
        text = self.simplify(self.text(key)).strip(SPACE)
        if text.startswith("$") and text.endswith(")"):
            text = self.simplify(text, rows=True).strip(SPACE)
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
