"""A whole submission: arguments, description and submitter."""

from __future__ import annotations

import posix

from ..errors import OverLimit, Rejected, Unsure
from .queue import Queue
from .reader import read_description
from .scope import Scope
from .statement import Description, Statement
from .streams import adopt, is_named_stream, read_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..host import Host
    from .arguments import Arguments
    from .submitter import Submitter

_LATE = (
    "max_materialize",
    "max_idle",
    "materialize_max_idle",
    "jobmaterializelimit",
    "jobmaterializemaxidle",
)
_INTERACTIVE = "universe = vanilla\nexecutable = /bin/sh\ntransfer_executable = false\n"


class Submission:
    __slots__ = ("arguments", "description", "environ", "host", "rejected", "submitter", "text", "unread")

    def __init__(
        self, arguments: Arguments, submitter: Submitter, host: Host, environ: Mapping[str, str]
    ) -> None:
        self.arguments = arguments
        self.submitter = submitter
        self.host = host
        self.environ = environ
        self.description = Description(self.name, [])
        self.text: str | None = None  # a description to take in place of the one that is named
        self.unread = ""  # why nothing is known of its jobs
        self.rejected = False  # and that is because the real binary will reject it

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
            return file if file.startswith("/") else f"{posix.getcwd()}/{file.removeprefix('./')}"
        except OSError:  # the working directory has been deleted
            return file

    @property
    def may_materialize_late(self) -> bool:
        setting = "SUBMIT_FACTORY_JOBS_BY_DEFAULT"
        by_default = self.environ.get(f"_CONDOR_{setting}") or self.host.config.get(setting, "")
        return (
            by_default.lower() not in ("", "false")
            or not self.host.config  # HTCondor's settings could not be learned
            or not self.arguments.options.keys().isdisjoint(("factory", "generator"))
            or not self.description.names.isdisjoint(_LATE)
            or bool(self.description.statements[0].scope.opaque)
        )

    def read(self) -> Description:
        """The description, which is read when it is first needed."""
        if not self.description.statements:
            try:
                text = self._text() if self.text is None else self.text
                self.description = read_description(text, self.name, self.arguments, self._scope())
            except OSError as error:
                self.give_up(Rejected(f"cannot read {self.name}: {error.strerror}"))
            except (OverLimit, Rejected, Unsure) as reason:
                self.give_up(reason)
        return self.description

    def give_up(self, reason: Exception) -> Description:
        """Stand one statement, of which nothing is known, in for whatever was read."""
        self.unread = str(reason)
        self.rejected = isinstance(reason, Rejected)
        scope = self._scope()
        scope.doubt_everything("the description")
        self.description = Description(self.name, [])
        queue = Queue()
        queue.count = "undefined"
        self.description.statements.append(Statement(self.description, scope, queue, 0, 0))
        return self.description

    def _scope(self) -> Scope:
        arguments = self.arguments
        return Scope(self.host, self.environ, "" if arguments.reads_stdin else arguments.file or "null")

    def _text(self) -> str:
        arguments = self.arguments
        if arguments.ambiguous:
            raise Rejected("an option that the shim does not know")
        if arguments.reads_stdin:
            return read_part(None)
        if arguments.file is None:
            return self._default_interactive() if arguments.interactive else ""
        if is_named_stream(arguments.file):
            arguments.words[arguments.file_at] = adopt(arguments.file)
        return read_part(arguments.words[arguments.file_at])

    def _default_interactive(self) -> str:
        try:
            return read_part(self.host.config.get("INTERACTIVE_SUBMIT_FILE", ""))
        except OSError:
            return _INTERACTIVE
