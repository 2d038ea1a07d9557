"""One job as the user wrote it."""

from __future__ import annotations

from ..errors import Unsure
from .commands import is_attribute, spellings, twin_of
from .lines import SPACE, first_word
from .macros import expand, simplify
from .scope import JOB_COUNTERS, ROW_COUNTERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .statement import Statement

ALL_NAMES = "*"  # in `reads`: the list of the job's macros was looked at
_NUMBERED = {"5": "vanilla", "7": "scheduler", "9": "grid", "10": "java", "11": "parallel"}
_NUMBERED |= {"12": "local", "13": "vm", "globus": "grid"}
_UNMATCHED = ("grid", "local", "scheduler")


class Job:
    """A job of `statement`: the `step`th of its `nth` selected row.

    Every macro that is looked at goes into `reads`. Jobs that agree on those are the same to the
    policy, so one decision serves them all. Any method may raise Unsure.
    """

    __slots__ = ("_scope", "_values", "nth", "reads", "statement", "step")

    def __init__(self, statement: Statement, reads: set[str], nth: int = 0, step: int = 0) -> None:
        self.statement = statement
        self.reads = reads
        self.nth = nth
        self.step = step
        self._scope = statement.scope
        self._values: dict[str, str] = {}

    def as_seen(self) -> Job:
        """The job that it would be if the parts that we cannot read were empty."""
        if not (self._scope.opaque or self._scope.doubts):
            return self
        job = Job(self.statement, self.reads, self.nth, self.step)
        job._scope = self._scope.copy()
        job._scope.doubts, job._scope.opaque = {}, ""
        return job

    def raw(self, key: str) -> str:
        """The unexpanded text of a command or attribute, under any of its spellings."""
        return self.definition(key)[1]

    def definition(self, key: str) -> tuple[str | None, str]:
        """The spelling under which the job has `key`, and the unexpanded text."""
        for name in spellings(key):
            self.reads.add(name)
            text = self._field(name) if self.is_variable(name) else self._scope.defined(name)
            if text is not None:
                return name, text
        return None, ""

    def value(self, key: str) -> str:
        if key not in self._values:
            self._values[key] = self.expand(self.raw(key))
        return self._values[key]

    def expand(self, text: str) -> str:
        return expand(text, self._lookup)

    def simplify(self, text: str, rows: bool = False) -> str:
        """Expand what the statement's jobs have in common, and with `rows` its variables too."""

        def lookup(name: str) -> str | None:
            if self.is_variable(name):
                if not rows:
                    raise Unsure(name)
                return self._lookup(name)
            return self._fixed(name)

        return simplify(text, lookup)

    def is_variable(self, name: str) -> bool:
        return name in self.statement.queue.variables

    def mentions(self, name: str) -> bool:
        """Whether a line that we could read defines this macro, even as empty."""
        name = name.lower()
        self.reads.add(name)
        return name in self._scope.values or self.is_variable(name)

    def is_set(self, key: str) -> bool:
        """Whether it has a value for `key`, found out without reading more than needed."""
        text = self.simplify(self.raw(key)).strip(SPACE)
        if text.startswith("$") and text.endswith(")"):
            text = self.simplify(text, rows=True).strip(SPACE)
        return bool(text) and not (is_attribute(key) and text.lower() == "undefined")

    def has(self, key: str) -> bool:
        """Whether it sets `key`, or the command or attribute that comes to the same."""
        twin = twin_of(key)
        return self.is_set(key) or (twin is not None and self.is_set(twin))

    def flag(self, key: str, default: bool) -> bool:
        text = self.value(key).strip(SPACE).lower()
        if text in ("", "true", "1", "false", "0"):
            return text in ("true", "1") if text else default
        from .functions import integer

        number = integer(text)
        if number is None:
            raise Unsure(f"whether {key} is true")
        return bool(number)

    def keys(self) -> list[str]:
        self.reads.add(ALL_NAMES)
        if reason := self._scope.opaque or next(iter(self._scope.doubts.values()), ""):
            raise Unsure(reason)
        return [*self._scope.values, *self.statement.queue.variables]

    def place(self, key: str) -> str:
        return self.statement.place(*spellings(key))

    @property
    def universe(self) -> str:
        """The first job of a cluster decides it for the rest."""
        if "universe " not in self._values:
            first = self
            if self.nth or self.step or self.statement.leader is not self.statement:
                first = Job(self.statement.leader, self.reads)
                if self._scope is not self.statement.scope:
                    first = first.as_seen()
            self._values["universe "] = first._own_universe()
        return self._values["universe "]

    @property
    def grid_resource(self) -> list[str]:
        """The words of a grid job's resource, with its type first and in lower case."""
        if self.universe != "grid":
            return []
        text = self.raw("grid_resource")
        if not text and self.raw("globusscheduler"):
            text = "gt2 " + self.raw("globusscheduler")
        words = self.simplify(text, rows=True).split()
        if words and "$" in words[0]:
            words = self.expand(text).split()
        return [words[0].lower(), *words[1:]] if words else []

    @property
    def matches_machines(self) -> bool:
        """Whether it is matched to a machine of this pool."""
        return self.universe not in _UNMATCHED

    def _own_universe(self) -> str:
        config = self._scope.host.config
        name = (
            self.value("universe")
            or self._scope.environ.get("_CONDOR_DEFAULT_UNIVERSE")
            or config.get("DEFAULT_UNIVERSE")
            or "vanilla"
        )
        name = first_word(name.lower())[0]
        name = _NUMBERED.get(name, name)
        if name == "vanilla":
            # An image makes it a container job. What we cannot read does not make it less of one.
            seen = self.as_seen()
            if seen.is_set("container_image") or seen.is_set("docker_image"):
                return "container"
        return name

    def _fixed(self, name: str) -> str | None:
        users_own = name in self._scope.values
        if users_own or not (name in JOB_COUNTERS or name in ROW_COUNTERS):
            self.reads.add(name)
        if users_own and (
            name in ("cluster", "process") or (name == "item" and not self.statement.queue.mode)
        ):
            raise Unsure(f"the value of $({name})")  # versions differ on whose wins
        return self._scope.lookup(name)

    def _lookup(self, name: str) -> str | None:
        self.reads.add(name)
        if self.is_variable(name):
            return self._field(name)
        if (name in ROW_COUNTERS or name in JOB_COUNTERS) and self._scope.defined(name) is None:
            return str(self._counter(name))
        return self._fixed(name)

    def _row(self) -> int:
        selected = self.statement.selected()
        if not selected:
            raise Unsure("the items of a queue statement that has none")
        return selected[self.nth]

    def _field(self, name: str) -> str:
        variables = self.statement.queue.variables
        column = len(variables) - 1 - variables[::-1].index(name)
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
            return self.step
        return self.statement.first_process() + self.nth * steps + self.step
