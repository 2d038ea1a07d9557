"""A whole submission: arguments, description and submitter."""

from __future__ import annotations

from ..base import reasons, unix
from ..base.errors import Rejected, Unknowable, Unsure
from ..base.streams import Caller, is_named_stream, read_part
from ..language.commands import commands_with
from ..language.description import Description, Statement
from ..language.macro_set import MacroSet
from ..language.queue import Queue
from ..language.reader import CommandLine, read_description
from .arguments import SCHEDD_OPTIONS, parse_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from ..base.host import Host
    from ..base.patterns import Patterns
    from ..language.commands import Command
    from .arguments import Arguments
    from .submitter import Submitter

Ad = dict[str, tuple[str, str]]  # by name in lower case: the name as printed, and the expression
_INTERACTIVE = "universe = vanilla\nexecutable = /bin/sh\ntransfer_executable = false\n"


class Submission:
    def __init__(
        self,
        arguments: Arguments,
        submitter: Submitter,
        host: Host,
        environ: Mapping[str, str],
        real: str = "",
    ) -> None:
        self.arguments = arguments
        self.submitter = submitter
        self.host = host.for_user(environ)
        self.real = real  # the real binary, if it may be asked
        self.environ = environ
        self.description = Description(self.name)
        self.as_read = self.description  # even if the reading failed: it has what was used up
        self.text: str | None = None  # the description, once it is read; a policy's test gives its own
        self.is_real = False  # it is going to the real binary, so a rule may start a program
        # What HTCondor makes of one job, if it can be asked: `ad_of`, in handover/asking.py.
        self.ask: Callable[[Any, set[str]], Ad | None] | None = None
        self.ads: dict[object, Ad | None] = {}  # its answers
        self.macros: dict[frozenset[str] | None, list[str]] = {}  # those that have a say in some attributes
        self.spelled: dict[str, str] = {}  # the letter case of the keys that rules and those answers bring in
        self.answers: dict[object, tuple[dict[str, Any], str]] = {}  # of those programs, each asked once
        self.defaults: str | None = None  # a policy's test gives the user's, and the next
        self.given_directory = ""
        self._patterns: Patterns | None = None
        self._job_count: int | None = None
        self.may_be_a_factory = False  # the schedd may materialize the jobs late
        self.universes: dict[int, tuple[str, bool]] = {}  # see job/universe.py
        self.extended: Mapping[str, Command] = {}
        if setting := self.host.config.get("EXTENDED_SUBMIT_COMMANDS"):
            from .extended import commands_in

            self.extended = commands_in(setting)

    @classmethod
    def of_text(
        cls,
        text: str,
        submitter: Submitter,
        host: Host,
        words: Sequence[str] = ("job",),
        directory: str = "/",
    ) -> Submission:
        """One that nobody submits, on which the admin's tools can try a policy."""
        submission = cls(parse_arguments(list(words)), submitter, host, {})
        submission.text, submission.given_directory = text, directory
        return submission

    @property
    def name(self) -> str:
        """What messages call the description."""
        return "<stdin>" if self.arguments.reads_stdin else self.arguments.file or "command line"

    @property
    def file(self) -> str | None:
        """The description for the audit record: its full path, "-" for stdin, or None."""
        file = self.arguments.file
        if file is None or file == "-":
            return "-" if self.arguments.reads_stdin else None
        try:
            return file if file.startswith("/") else f"{unix.getcwd()}/{file.removeprefix('./')}"
        except OSError:  # the working directory has been deleted
            return file

    @property
    def directory(self) -> str:
        try:
            return self.given_directory or unix.getcwd()
        except OSError:
            raise Unsure(reasons.WORKING_DIRECTORY) from None

    @property
    def patterns(self) -> Patterns:
        if not self._patterns:
            from ..base.patterns import Patterns  # `re` is slow to load

            self._patterns = Patterns()
        return self._patterns

    def users_file(self, name: str) -> str:
        """One of the user's own settings; empty if they have no home."""
        home = self.environ.get("HOME") or self.submitter.home
        return f"{home}/.config/condor-submit-shim/{name}" if home else ""

    def job_count(self) -> int:
        """Raises Unsure."""
        if self._job_count is None:
            self._job_count = sum(len(each.selected()) * each.steps() for each in self.description.statements)
        return self._job_count

    @property
    def schedd(self) -> str:
        """As the user named it, or "local" for the host's own."""
        own = {name.upper(): value for name, value in self.environ.items()}.get("_CONDOR_SCHEDD_HOST")
        return self.arguments.schedd or own or "local"

    @property
    def destination(self) -> str:
        """The same, after the options that rules have added."""
        named = [value for name, value in self.arguments.options.items() if name in SCHEDD_OPTIONS]
        return next((name for name in named if name != self.arguments.schedd), self.schedd)

    def mind_factories(self, changed: Iterable[str]) -> None:
        """Works `may_be_a_factory` out. A rule can ask for one too, by one of the `changed` keys."""
        names = self.description.names.union(changed)
        self.may_be_a_factory = len(self.description.statements) == 1 and (  # a job factory takes only one
            self.host.config.get("SUBMIT_FACTORY_JOBS_BY_DEFAULT", "").lower() not in ("", "false")
            or "OPSYS" not in self.host.config  # HTCondor's settings could not be learned
            or self.arguments.asks_for_a_factory
            or any(names.intersection(command.spellings) for command in commands_with("factory"))
        )

    def obstacle_to_a_factory(self) -> str:
        """Why HTCondor would reject it as a job factory, if it would."""
        if self.arguments.interactive:
            return "an interactive job cannot come from a job factory"
        goes_on = self.description.goes_on_after_first_statement and not self.arguments.first_statement_only
        return "a job factory takes no line after its one queue statement" if goes_on else ""

    def read(self) -> Description:
        """The description, which is read when it is first needed. Raises Unreadable."""
        if not self.description.statements:
            arguments = self.arguments
            command_line = CommandLine(
                arguments.macros, arguments.lines_before_queue(), arguments.queue, arguments.reads_stdin
            )
            command_line.first_statement_only = arguments.first_statement_only
            try:
                self.text = self._text() if self.text is None else self.text
                self.as_read = Description(self.name, self.text)
                if self.is_real:
                    self.as_read.caller = Caller(self.environ, not arguments.reads_stdin)
                read_description(self.as_read, command_line, self._macros())
            except OSError as error:
                raise Rejected(f"cannot read {self.name}: {error.strerror}") from None
            except Unsure as reason:
                raise Unknowable(reason) from None
            self.description = self.as_read
        return self.description

    def forget_description(self) -> None:
        """Stand one queue statement, of which nothing is known, in for whatever was read."""
        queue = Queue()
        queue.count, self._job_count, self.universes = "undefined", None, {}
        self.description = Description(self.name)
        self.description.is_unread = True
        self.description.statements.append(Statement(self.description, self._macros(), queue, 0, 0))

    def _macros(self) -> MacroSet:
        arguments = self.arguments
        return MacroSet(self.host, self.environ, "" if arguments.reads_stdin else arguments.file or "null")

    def _text(self) -> str:
        arguments = self.arguments
        if arguments.ambiguous:
            raise Rejected("an option that the shim does not know")
        if arguments.reads_stdin:
            return read_part(None)
        if arguments.file is None:
            return self._default_interactive() if arguments.interactive else ""
        if is_named_stream(arguments.file):
            from ..base.descriptors import adopt

            arguments.words[arguments.file_at] = adopt(arguments.file)
        return read_part(arguments.words[arguments.file_at])

    def _default_interactive(self) -> str:
        try:
            return read_part(self.host.config.get("INTERACTIVE_SUBMIT_FILE", ""))
        except OSError:
            return _INTERACTIVE
