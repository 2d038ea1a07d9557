"""A description as the reader leaves it: its queue statements, each with the macros it sees."""

from __future__ import annotations

from ..base import reasons, unix
from ..base.errors import OverLimit, Unsure
from .macro_set import COUNTERS
from .queue import NEW_ITERATOR, job_count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.streams import Caller
    from .macro_set import MacroSet
    from .queue import Queue
    from .rows import Row

COMMAND_LINE = "command line"  # in place of a file's name
LEFT_BY_A_ROW = "<Queue_item>"  # a queue variable's text after its statement
_NONE_YET: dict[str, bool] = {}


class Source:
    """A file of the description, and what its `include` lines have read."""

    def __init__(self, lines: list[str], words: str = "") -> None:
        self.lines = lines
        self.words = words  # that name it, unexpanded
        self.included: dict[tuple[int, int], Source] = {}  # by the span of the `include` line
        # It came from a command or a pipe, which we have used up. This path has it, or it has failed so.
        self.captured = self.failure = ""

    @property
    def is_used_up(self) -> bool:
        """Whether the real binary must not read it from where the user says."""
        return bool(self.captured or self.failure) or self.includes_what_is_used_up

    @property
    def includes_what_is_used_up(self) -> bool:
        return any(source.is_used_up for source in self.included.values())


class Description:
    def __init__(self, name: str, text: str = "") -> None:
        self.name = name
        self.source = Source(text.split("\n"))
        self.statements: list[Statement] = []
        self.queues: dict[tuple[int, int], Queue] = {}  # those with a source of items, by their span
        self.assignments: list[tuple[str, str, int]] = []  # macro, file and line, in order
        self.names: set[str] = set()  # of every macro and queue variable
        self.changing: set[str] = set()  # those that may differ from one job to another
        self.spelled: dict[str, str] = {}  # each macro's letter case, which its attribute keeps
        self.read_while_parsing: set[str] = set()  # by an `if`, say, after the first statement
        self.outranked: set[str] = set()  # macros that the user set as SUBMIT.name
        self.overruns: dict[str, Unsure] = {}  # texts whose expansion has passed a limit
        self.is_unread = False  # its one statement stands for jobs of which nothing is known
        self.caller: Caller | None = None

    @property
    def goes_on_after_first_statement(self) -> bool:
        lines = self.source.lines[self.statements[0].end :] if self.statements else []
        return any(line.strip() and not line.lstrip().startswith("#") for line in lines)

    def references(self) -> set[tuple[str, str]]:
        """Each name and text that some statement sees, if the text may refer to a macro."""
        return {item for each in self.statements for item in each.macros.values.items() if "$" in item[1]}


class Statement:
    """One queue statement, on the lines from `first` up to `end`."""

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
        self._always_given = _NONE_YET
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
        return f"{self.description.name}:{min(self.first + 1, len(self.description.source.lines))}"

    def rows(self) -> list[Row]:
        """Every row of values, read when first asked for. A plain `queue` has one, and it is empty."""
        if self._rows is None:
            from .rows import load_rows

            try:
                queue, version = self.queue, self.macros.host.version
                self._rows = load_rows(queue, self.description.caller, version) if queue.mode else [()]
            except Unsure as reason:
                self._rows = reason
            except OverLimit as problem:
                self._rows = Unsure(reasons.PAST_A_LIMIT, problem=str(problem))
        if isinstance(self._rows, Unsure):
            raise self._rows.again()
        return self._rows

    @property
    def has_read_rows(self) -> bool:
        return isinstance(self._rows, list)

    def column_of(self, variable: str) -> int:
        """Of two with one name, the last counts."""
        variables = self.queue.variables
        return len(variables) - 1 - variables[::-1].index(variable)

    def always_gives(self, variable: str) -> bool:
        """Whether every row has some plain text for it. Raises Unsure."""
        if variable not in self._always_given:
            column = self.column_of(variable)
            texts = {row[column] for row in self.rows()}
            is_given = all(text and text[0] not in "$ \t" and text.lower() != "undefined" for text in texts)
            self._always_given = self._always_given | {variable: is_given}
        return self._always_given[variable]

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
        if self._first_process is not None:
            return self._first_process
        chain = [self]
        while chain[-1]._first_process is None and chain[-1].previous:
            chain.append(chain[-1].previous)
        total = chain[-1]._first_process or 0
        for statement in reversed(chain[1:]):
            total += len(statement.selected()) * statement.steps()
        self._first_process = total
        return total
