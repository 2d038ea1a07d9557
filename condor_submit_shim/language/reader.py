"""Reads a description up to each queue statement, and notes the macros that hold there."""

from __future__ import annotations

from ..base import limits, unix
from ..base.errors import OverLimit, Rejected
from .description import COMMAND_LINE, LEFT_BY_A_ROW, Statement
from .lines import SPACE, first_word, logical_lines
from .macros import NAME_CHARS, Budget, evaluate_reference, expand, find_reference, is_file_function
from .queue import NEW_ITERATOR, Queue, parse_queue, queue_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .conditionals import Conditions
    from .description import Description, Source
    from .lines import Line
    from .macro_set import MacroSet

_CONDITIONALS = ("if", "elif", "else", "endif")
_KEYWORDS = frozenset((*_CONDITIONALS, "queue"))


class CommandLine:
    """What the command line adds to a description."""

    def __init__(
        self, macros: list[tuple[str, str]], appends: list[str], queue: str | None, reads_stdin: bool
    ) -> None:
        self.macros = macros  # set before the description is read
        self.appends = appends  # read again before every queue statement
        self.queue = queue  # the words of -queue
        self.reads_stdin = reads_stdin
        self.first_statement_only = False


def read_description(description: Description, command_line: CommandLine, macros: MacroSet) -> None:
    """Fills in its statements. Raises Unsure, OverLimit, and Rejected for what HTCondor cannot parse."""
    _Reader(description, command_line, macros).read()


class _Reader:
    def __init__(self, description: Description, command_line: CommandLine, macros: MacroSet) -> None:
        self.description = description
        self.command_line = command_line
        self.macros = macros
        self.files = self.included_lines = self.copied = self.remembered = 0  # against the limits
        self.plain_queues: dict[str, Queue] = {}  # those without items, which statements can share

    def read(self) -> None:
        description, source = self.description, self.description.source
        for name, value in self.command_line.macros:
            self.assign(name, value, COMMAND_LINE, 0)
        lines = logical_lines(source.lines)
        while (found := self.block(lines, description.name, source, 0)) or not description.statements:
            for append in self.command_line.appends:
                self.loose_block(append, COMMAND_LINE, 0, 1)
            if found and self.command_line.queue is not None:
                raise Rejected("-queue as well as a queue statement")
            end = len(source.lines)
            self.queue(found or (end, end, self.command_line.queue or ""), lines)
            if self.command_line.first_statement_only:
                break
        variables = {name for statement in description.statements for name in statement.queue.variables}
        description.names = {*self.macros.values, *variables}
        description.changing |= variables

    def lookup(self, name: str) -> str | None:
        if self.description.statements:
            self.description.read_while_parsing.add(name)
        return self.macros.lookup(name)

    def loose_block(self, text: str, file: str, number: int, depth: int) -> None:
        """Take the lines of an -append or a template, whose grammar is looser than a file's."""
        lines = (line.strip(SPACE) for line in text.split("\n"))
        self.block(((number - 1, number, line) for line in lines if line[:1] not in "#"), file, None, depth)

    def block(self, lines: Iterator[Line], file: str, source: Source | None, depth: int) -> Line | None:
        """Take lines up to a queue statement, and return that with its arguments as the text."""
        conditions: Conditions | None = None
        live = True
        for first, end, line in lines:
            if conditions and conditions.open:
                line = line.removeprefix(":")  # once a way to hide a block from old versions
            name, equals, value = line.partition("=")
            name = name.rstrip(SPACE)
            name = "MY." + name[1:] if name[:1] == "+" else name
            if equals and name and not name.strip(NAME_CHARS) and name.lower() not in _KEYWORDS:
                if live:  # nearly every line is of this kind
                    self.assign(name, value.lstrip(SPACE), file, first + 1)
                continue
            if line == "queue" and live and not depth:  # and of many lines, every other one
                return first, end, ""
            keyword, rest = first_word(line.removeprefix(":"))
            if keyword.lower() in _CONDITIONALS:
                conditions = conditions or self.conditions()
                conditions.take(keyword.lower(), rest)
                live = conditions.live
            elif not live or not line.strip(SPACE):
                continue
            elif not source or (words := queue_arguments(line)) is None:
                from .directives import take  # most descriptions have none

                take(self, (first, end, line), lines, file, source, depth)
            elif depth:
                raise Rejected("a queue statement in an included file")
            else:  # one that is reached inside an `if` makes the `endif` an error
                return first, end, words
        if conditions and conditions.open and source:
            raise Rejected("if without endif")
        return None

    def conditions(self) -> Conditions:
        from .conditionals import Conditions  # most descriptions have none

        return Conditions(self.lookup, self.macros.host)

    def assign(self, name: str, value: str, file: str, number: int) -> None:
        description = self.description
        spelled, name = name, name.lower()
        description.spelled.setdefault(name, spelled)
        if name.startswith("submit."):  # outranks the plain name, for good
            name = name.removeprefix("submit.")
            description.outranked.add(name)
        elif name in description.outranked:
            return
        if description.statements:
            description.changing.add(name)
        if "$" in value and name in value.lower():
            value = self.without_self_reference(name, value)
        self.macros.values[name] = value
        description.assignments.append((name, file, number))

    def without_self_reference(self, name: str, value: str) -> str:
        """A macro's own name is the one reference that is expanded when the line is read."""
        at = 0
        while reference := find_reference(value, at):
            begin, at, function, body = reference
            if body.partition(":")[0].lower() == name and (not function or is_file_function(function)):
                before = evaluate_reference(function, body, self.macros.lookup, Budget()) or ""
                value = value[:begin] + before + value[at:]
                at = begin if before in body else begin + len(before)  # a default may name it again
                self.copied += len(value)
                if len(value) > limits.VALUE_CHARS or self.copied > limits.COPIED_CHARS:
                    raise OverLimit(f"the macro {name} grows past {limits.VALUE_CHARS >> 20} MiB")
        return value

    def queue(self, found: Line, lines: Iterator[Line]) -> None:
        first, end, words = found
        queue = self.plain_queues.get(words) or parse_queue(expand(words, self.lookup))
        queue.words = words
        if not queue.mode and "$" not in words:
            self.plain_queues[words] = queue
        elif queue.source == "(" or (queue.source == "-" and self.command_line.reads_stdin):
            end = self.inline_items(queue, lines)
        elif queue.names_a_file and not unix.exists(queue.source):
            raise Rejected("the file of queue items is missing")
        elif queue.source:
            self.description.queues[first, end] = queue
        macros = self.macros.copy()
        if queue.table is not None:
            from .rows import read_header

            if () < macros.host.version < NEW_ITERATOR:
                raise Rejected("this version has no `queue from table`")
            read_header(queue, self.description.caller)
        self.remembered += len(macros.values)
        if self.remembered > limits.REMEMBERED_MACROS:
            raise OverLimit(f"macros times queue statements pass {limits.REMEMBERED_MACROS}")
        statement = Statement(self.description, macros, queue, first, end)
        self.description.statements.append(statement)
        if queue.variables and self.leaves_variables(statement):
            self.macros.values |= dict.fromkeys(queue.variables, LEFT_BY_A_ROW)

    def leaves_variables(self, statement: Statement) -> bool:
        """The real binary overwrites them afterwards, unless the statement had no items."""
        lines = self.description.source.lines
        if not any(lines[at].strip(SPACE) for at in range(statement.end, len(lines))):
            return False  # nothing follows that could look, so the items stay unread
        return not statement.is_empty()

    def inline_items(self, queue: Queue, lines: Iterator[Line]) -> int:
        """Take the items that follow the statement, and return where they end."""
        closes, queue.source = queue.source == "(", ""
        for _, end, line in lines:
            if closes and line.startswith(")"):
                return end
            queue.inline.append(line)
        if closes:
            raise Rejected("a list of queue items without its closing parenthesis")
        return len(self.description.source.lines)
