"""A description as the reader leaves it: its queue statements, each with the macros it sees."""

from __future__ import annotations

from ..base import unix
from ..base.errors import Unsure
from .commands import spellings
from .macro_set import COUNTERS
from .queue import job_count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .macro_set import MacroSet
    from .queue import Queue
    from .rows import Row

COMMAND_LINE = "command line"  # in place of a file's name
UNSURE_IF = "the outcome of an `if`"


class Description:
    __slots__ = (
        "_spellings",
        "assignments",
        "changing",
        "is_complete",
        "lines",
        "name",
        "names",
        "outranked",
        "read_while_parsing",
        "spelled",
        "statements",
    )

    def __init__(self, name: str, lines: list[str]) -> None:
        self.name = name
        self.lines = lines
        self.statements: list[Statement] = []
        self.assignments: list[tuple[str, str, int]] = []  # macro, file and line, in order
        self.names: set[str] = set()  # of every macro and queue variable
        self.changing: set[str] = set()  # those that may differ from one job to another
        self.is_complete = False  # whether every statement's macros are all known
        self.spelled: dict[str, str] = {}  # each macro's letter case, which its attribute keeps
        self.read_while_parsing: set[str] = set()  # by an `if`, say, after the first statement
        self.outranked: set[str] = set()  # macros that the user set as SUBMIT.name
        self._spellings: dict[str, list[str]] = {}

    def spellings(self, key: str) -> list[str]:
        """Those that occur somewhere in it. Most keys that rules ask for have none."""
        if key not in self._spellings:
            self._spellings[key] = [name for name in spellings(key) if name in self.names]
        return self._spellings[key]

    def references(self) -> set[tuple[str, str]]:
        """Each name and text that some statement sees, if the text may refer to a macro."""
        return {item for it in self.statements for item in it.macros.values.items() if "$" in item[1]}


class Statement:
    """One queue statement, on the lines from `first` up to `end`."""

    __slots__ = (
        "_assigned",
        "_first_process",
        "_rows",
        "_selected",
        "description",
        "end",
        "first",
        "first_in_cluster",
        "index",
        "macros",
        "previous",
        "queue",
    )

    def __init__(
        self, description: Description, macros: MacroSet, queue: Queue, first: int, end: int
    ) -> None:
        self.description = description
        self.macros = macros
        self.index = len(description.statements)
        self.queue = queue
        self.first = first
        self.end = end
        self._assigned = len(description.assignments)
        self._rows: list[Row] | Unsure | None = None
        self._selected: range | None = None
        self._first_process: int | None = None
        # Statements share a cluster until the executable is spelled differently; from 25.14, always.
        self.previous: Statement | None = None
        self.first_in_cluster: Statement = self
        if description.statements:
            last = description.statements[-1]
            ours, theirs = macros.values.get, last.macros.values.get
            is_same = ours("executable") == theirs("executable") and ours("cmd") == theirs("cmd")
            if is_same or not macros.host.is_before(25, 14):
                self.previous = last
                if last.first_in_cluster is not last or not last.is_empty():
                    self.first_in_cluster = last.first_in_cluster

    def place(self, *names: str) -> str:
        """`FILE:LINE` of the line that last set one of `names`, else of the statement."""
        assignments = self.description.assignments
        for index in range(self._assigned - 1, -1, -1):
            name, source, number = assignments[index]
            if name in names and name not in self.queue.variables:
                return f"{source}:{number}" if number else source
        return f"{self.description.name}:{min(self.first + 1, len(self.description.lines))}"

    def rows(self) -> list[Row]:
        """Every row of values, read when first asked for. A plain `queue` has one, and it is empty."""
        if self._rows is None:
            from .rows import load_rows

            try:
                self._rows = load_rows(self.queue, self.macros.host.version) if self.queue.mode else [()]
            except Unsure as reason:
                self._rows = reason
        if isinstance(self._rows, Unsure):
            raise Unsure(*self._rows.args)
        return self._rows

    @property
    def has_read_rows(self) -> bool:
        return isinstance(self._rows, list)

    def varying(self, names: set[str]) -> set[str]:
        """Those of `names` that differ from one of its jobs to the next."""
        variables = self.queue.variables
        return names.intersection((*variables, *COUNTERS) if variables else COUNTERS)

    def selected(self) -> range:
        """The indices of the rows that become jobs."""
        if self._selected is None:
            self._selected = range(len(self.rows()))[self.queue.slice]
        return self._selected

    def steps(self) -> int:
        """The number of jobs per row."""
        from .rows import NEW_ITERATOR

        return job_count(self.queue) or int(self.macros.host.version >= NEW_ITERATOR)

    def is_empty(self) -> bool | None:
        """Whether the statement queues no job; None if that cannot be known."""
        queue = self.queue
        if queue.count.isdigit() and queue.count.strip("0") and queue.slice == slice(None):
            if not queue.mode:
                return False
            if queue.names_a_file and queue.table is None and unix.is_file(queue.source):
                return unix.stat(queue.source).st_size == 0  # the items stay unread
        try:
            return not (self.selected() and self.steps())
        except Unsure:
            return None

    def first_process(self) -> int:
        """$(Process) of its first job."""
        chain = [self]
        while chain[-1]._first_process is None and chain[-1].previous:
            chain.append(chain[-1].previous)
        total = chain[-1]._first_process or 0
        for statement in reversed(chain[1:]):
            total += len(statement.selected()) * statement.steps()
        self._first_process = total
        return total
