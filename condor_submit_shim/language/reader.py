"""Reads a description up to each queue statement, and notes the macros that hold there."""

from __future__ import annotations

from ..base import limits, unix
from ..base.errors import OverLimit, Rejected, Unsure
from .description import COMMAND_LINE, UNSURE_IF, Description, Statement
from .lines import SPACE, first_word, logical_lines
from .macros import NAME_CHARS, Budget, evaluate_reference, expand, find_reference, is_file_function
from .queue import Queue, parse_queue, queue_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .conditionals import Conditions
    from .lines import Line
    from .macro_set import MacroSet

_CONDITIONALS = ("if", "elif", "else", "endif")
_KEYWORDS = frozenset((*_CONDITIONALS, "queue"))


class CommandLine:
    """What the command line adds to a description."""

    __slots__ = ("appends", "macros", "queue", "reads_stdin")

    def __init__(
        self, macros: list[tuple[str, str]], appends: list[str], queue: str | None, reads_stdin: bool
    ) -> None:
        self.macros = macros  # set before the description is read
        self.appends = appends  # read again before every queue statement
        self.queue = queue  # the words of -queue
        self.reads_stdin = reads_stdin


def read_description(text: str, name: str, command_line: CommandLine, macros: MacroSet) -> Description:
    """Raises Rejected if the real binary could not parse it, and OverLimit."""
    return _Reader(Description(name, text.split("\n")), command_line, macros).read()


class _Reader:
    def __init__(self, description: Description, command_line: CommandLine, macros: MacroSet) -> None:
        self.description = description
        self.command_line = command_line
        self.macros = macros
        self.files = self.included_lines = self.copied = self.remembered = 0  # against the limits
        self.plain_queues: dict[str, Queue] = {}  # those without items, which statements can share

    def read(self) -> Description:
        description = self.description
        for name, value in self.command_line.macros:
            self.assign(name, value, COMMAND_LINE, 0, True)
        appends = self.command_line.appends
        lines = logical_lines(description.lines)
        while (found := self.block(lines, description.name, 0)) or not description.statements:
            for append in appends:
                parts = (part.strip(SPACE) for part in append.split("\n"))
                self.block(((-1, 0, part) for part in parts if part[:1] not in "#"), COMMAND_LINE, 1)
            if found and self.command_line.queue is not None:
                raise Rejected("-queue as well as a queue statement")
            end = len(description.lines)
            self.queue(found or (end, end, self.command_line.queue or ""), lines)
        variables = {name for statement in description.statements for name in statement.queue.variables}
        description.names = {*self.macros.values, *self.macros.unknown, *variables}
        description.changing |= variables
        description.is_complete = all(statement.macros.is_complete for statement in description.statements)
        return description

    def lookup(self, name: str) -> str | None:
        if self.description.statements:
            self.description.read_while_parsing.add(name)
        return self.macros.lookup(name)

    def block(self, lines: Iterator[Line], source: str, depth: int) -> Line | None:
        """Take lines up to a queue statement, and return that with its arguments as the text."""
        conditions: Conditions | None = None
        live: bool | None = True
        for first, end, line in lines:
            if conditions and conditions.open:
                line = line.removeprefix(":")  # once a way to hide a block from old versions
            name, equals, value = line.partition("=")
            name = name.rstrip(SPACE)
            name = "MY." + name[1:] if name[:1] == "+" else name
            if equals and name and not name.strip(NAME_CHARS) and name.lower() not in _KEYWORDS:
                if live is not False:  # nearly every line is of this kind
                    self.assign(name, value.lstrip(SPACE), source, first + 1, live)
                continue
            if line == "queue" and live and not depth:  # and of many lines, every other one
                return first, end, ""
            keyword, rest = first_word(line.removeprefix(":"))
            if keyword.lower() in _CONDITIONALS:
                conditions = conditions or self.conditions()
                conditions.take(keyword.lower(), rest)
                live = conditions.live
            elif live is False or not line.strip(SPACE):
                continue
            elif source is COMMAND_LINE or (words := queue_arguments(line)) is None:
                from .directives import take  # most descriptions have none

                take(self, line, lines, source, first + 1, live, depth)
            elif depth:
                raise Rejected("a queue statement in an included file")
            elif live:  # one that is reached inside an `if` makes the `endif` an error
                return first, end, words
        if conditions and conditions.open and source is not COMMAND_LINE:
            raise Rejected("if without endif")
        return None

    def conditions(self) -> Conditions:
        from .conditionals import Conditions  # most descriptions have none

        return Conditions(self.lookup, self.macros.host.version)

    def assign(self, name: str, value: str, source: str, number: int, live: bool | None) -> None:
        macros, description = self.macros, self.description
        spelled, name = name, name.lower()
        description.spelled.setdefault(name, spelled)
        if name.startswith("submit."):  # outranks the plain name, for good
            name = name.removeprefix("submit.")
            description.outranked.add(name)
        elif name in description.outranked:
            return
        if description.statements:
            description.changing.add(name)
        unknown = "" if live else UNSURE_IF
        if "$" in value and name in value.lower():
            try:
                value = self.without_self_reference(name, value)
            except Unsure as reason:
                unknown = str(reason)
        if unknown:
            macros.unknown[name] = unknown
            return
        macros.values[name] = value
        macros.unknown.pop(name, None)
        description.assignments.append((name, source, number))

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
        queue = self.plain_queues.get(words) or self.parse_queue(words)
        if not queue.mode and "$" not in words:
            self.plain_queues[words] = queue
        elif queue.source == "(" or (queue.source == "-" and self.command_line.reads_stdin):
            end = self.inline_items(queue, lines)
        elif queue.names_a_file and not unix.exists(queue.source):
            raise Rejected("the file of queue items is missing")
        macros = self.macros.copy()
        if queue.table is not None:
            from .rows import NEW_ITERATOR, table_variables

            if () < macros.host.version < NEW_ITERATOR:
                raise Rejected("this version has no `queue from table`")
            try:
                queue.variables = table_variables(queue)
            except Unsure as reason:
                macros.pass_unread(str(reason))
        self.remembered += len(macros.values)
        if self.remembered > limits.REMEMBERED_MACROS:
            raise OverLimit(f"macros times queue statements pass {limits.REMEMBERED_MACROS}")
        self.description.statements.append(
            statement := Statement(self.description, macros, queue, first, end)
        )
        if queue.variables and self.leaves_variables(statement):
            self.macros.values |= dict.fromkeys(queue.variables, "<Queue_item>")

    def leaves_variables(self, statement: Statement) -> bool:
        """The real binary overwrites them afterwards, unless the statement had no items."""
        lines = self.description.lines
        if not any(lines[at].strip(SPACE) for at in range(statement.end, len(lines))):
            return False  # nothing follows that could look, so the items stay unread
        return not statement.is_empty()

    def parse_queue(self, words: str) -> Queue:
        from_unknown = ""
        try:
            words = expand(words, self.lookup)
        except Unsure as reason:
            from_unknown = str(reason)
        if not from_unknown:
            return parse_queue(words)
        # The names of the variables are still there to be read, around whatever is not.
        while reference := find_reference(words):
            words = f"{words[: reference[0]]}1{words[reference[1] :]}"
        queue = parse_queue(words)
        queue.count = "undefined"
        queue.unknown = from_unknown
        return queue

    def inline_items(self, queue: Queue, lines: Iterator[Line]) -> int:
        """Take the items that follow the statement, and return where they end."""
        closes, queue.source = queue.source == "(", ""
        for _, end, line in lines:
            if closes and line.startswith(")"):
                return end
            queue.inline.append(line)
        if closes:
            raise Rejected("a list of queue items without its closing parenthesis")
        return len(self.description.lines)
