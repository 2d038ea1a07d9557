"""condor_submit's command line, read the way the real binary reads it."""

from __future__ import annotations

from ..language.lines import SPACE
from ..language.macros import is_name
from ..language.queue import queue_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

NOTHING, VALUE, WORDS = range(3)

# An option takes one dash or two, and may be cut down to the length given. The first match wins.
OPTIONS = (
    ("verbose", 1, NOTHING),
    ("terse", 3, NOTHING),
    ("disable", 3, NOTHING),
    ("debug", 2, NOTHING),
    ("dry-run", 3, VALUE),
    ("spool", 1, NOTHING),
    ("file", 2, VALUE),
    ("digest", 6, VALUE),
    ("factory", 2, NOTHING),
    ("generator", 1, NOTHING),
    ("address", 2, VALUE),
    ("remote", 1, VALUE),
    ("name", 1, VALUE),
    ("append", 1, VALUE),
    ("batch-name", 1, VALUE),
    ("batch-id", 1, VALUE),
    ("queue", 1, WORDS),
    ("iterate", 2, WORDS),
    ("table", 5, VALUE),
    ("maxjobs", 3, VALUE),
    ("single-cluster", 3, NOTHING),
    ("password", 1, VALUE),  # old versions
    ("stm", 2, VALUE),  # old versions
    ("pool", 2, VALUE),
    ("unused", 1, NOTHING),
    ("dump", 2, VALUE),
    ("force-mpi-universe", 7, NOTHING),
    ("allow-crlf-script", 8, NOTHING),
    ("help", 1, NOTHING),
    ("capabilities", 3, NOTHING),
    ("interactive", 1, NOTHING),
    ("no-shim", 7, NOTHING),
    ("shim-debug", 10, NOTHING),
)
SCHEDD_OPTIONS = ("name", "remote", "address")
OWN_OPTIONS = ("no-shim", "shim-debug")
OPT_OUT_VARIABLE = "CONDOR_SUBMIT_NO_SHIM"  # says the same as --no-shim
# What the shim tells DAGMan in its environment, and so finds in that of each node's submission.
DAG_DIRECT = "_CONDOR_DAGMAN_USE_DIRECT_SUBMIT"
DAG_PROGRAM = "_CONDOR_DAGMAN_CONDOR_SUBMIT_EXE"
DAG_GIVEN = "CONDOR_SUBMIT_SHIM_GAVE"  # the key=value words that pass on what the policy gave DAGMan's job
_QUALIFIED = ("debug", "dry-run", "capabilities")  # as in -dry-run:hash
_BATCH_ATTRIBUTES = {"batch-name": "JobBatchName", "batch-id": "JobBatchId"}


class Arguments:
    """One command line. `words` is what the real binary gets: all but the shim's own options."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.given: list[str] = []  # the same, before a named pipe is replaced
        self.options: dict[str, str] = {}  # by full name, with the value if it takes one
        self.macros: list[tuple[str, str]] = []  # the key=value words
        self.hidden: list[str] = []  # those that are not the user's, which rules do not see
        self.first_statement_only = False  # what follows the first queue statement is to be ignored
        self.appends: list[str] = []
        self.after_appends = 0  # the place in `words` where a line of ours has the last word
        self.queue: str | None = None  # what follows "queue", if given on the command line
        self.queue_at = range(0)  # the places in `words` that say so
        self.file: str | None = None
        self.file_at = 0
        self.batch_at: dict[int, str] = {}  # the places in `words` of -batch-name and -batch-id
        self.schedd = ""
        self.invalid = False
        self.ambiguous = False  # an option that we do not know leaves open which word is the file

    @property
    def submits(self) -> bool:
        """False if the real binary will stop before it reads any description."""
        options = self.options
        if self.invalid or "help" in options or "capabilities" in options:
            return False
        return not self.is_dry_run or self.file is not None or self.interactive

    @property
    def interactive(self) -> bool:
        return "interactive" in self.options

    @property
    def is_dag_node(self) -> bool:
        """Whether DAGMan has written this command line."""
        return any(line.startswith("dag_node_name") for line in self.appends)

    @property
    def is_dry_run(self) -> bool:
        return "dry-run" in self.options or "dump" in self.options

    @property
    def asks_for_a_factory(self) -> bool:
        return "factory" in self.options or "generator" in self.options

    @property
    def spools(self) -> bool:
        return "spool" in self.options or "remote" in self.options

    @property
    def reads_stdin(self) -> bool:
        if self.file is not None:
            return self.file == "-"
        described = self.queue is not None and bool(self.macros or self.appends)
        return not (described or self.interactive)

    def lines_before_queue(self) -> list[str]:
        """The lines that the real binary reads again before every queue statement."""
        lines = list(self.appends)
        if self.interactive:
            lines.append("MY.InteractiveJob = true")
        return lines + [self._batch_line(option) for option in _BATCH_ATTRIBUTES if option in self.options]

    def make_way_for(self, keys: Container[str]) -> None:
        """-batch-name and -batch-id beat any -append. Where one of these keys is theirs, they become one."""
        for at, option in self.batch_at.items():
            if option.replace("-", "_") in keys or f"my.{_BATCH_ATTRIBUTES[option].lower()}" in keys:
                self.words[at : at + 2] = "-append", self._batch_line(option)
                self.after_appends = max(self.after_appends, at + 2)

    def _batch_line(self, option: str) -> str:
        value = self.options[option]
        return f"MY.{_BATCH_ATTRIBUTES[option]} = " + (value if value[:1] == '"' else f'"{value}"')


def parse_arguments(argv: list[str]) -> Arguments:
    arguments = Arguments()
    words = arguments.words
    moved: list[str] = []
    after_unknown = False
    at = 0
    while at < len(argv):
        word = argv[at]
        end = at + 1
        is_option = word.startswith("-") and word != "-"
        name, takes = _option(word) if is_option else ("", NOTHING)
        if takes == VALUE:
            end += 1
        elif takes == WORDS:
            end = _end_of_words(argv, end)
        if takes == WORDS and _would_swallow(argv, end):
            moved += argv[at:end]
        elif name not in OWN_OPTIONS:
            words += argv[at:end]

        if name:
            had_queue = arguments.queue is not None
            _take_option(arguments, name, takes, argv[at + 1 : end])
            if arguments.queue is not None and not had_queue:
                arguments.queue_at = range(len(words) - (end - at), len(words))
        elif not is_option and "=" in word:
            _take_macro(arguments, word)
        elif not is_option:
            arguments.ambiguous = after_unknown and arguments.file is not None
            arguments.file, arguments.file_at = word, len(words) - 1
        after_unknown = is_option and not name
        if after_unknown and arguments.file is None:
            arguments.ambiguous = True  # until a file follows; stdin may never be read
        at = end
    if moved:
        arguments.queue_at = range(len(words), len(words) + len(moved))
        words += moved
    arguments.given = list(words)
    return arguments


def unfit_as_options(words: list[str]) -> str:
    """Why a rule cannot add these words to a command line, if it cannot."""
    parsed = parse_arguments(words)
    if parsed.invalid or parsed.ambiguous or parsed.file is not None or len(parsed.words) < len(words):
        return "options takes a list of condor_submit's options and their values, one word each"
    if parsed.macros or parsed.lines_before_queue() or parsed.queue is not None:
        return "options cannot describe jobs; use `set`"
    return ""


def without_own_options(argv: list[str]) -> list[str]:
    """The real binary's arguments, for when the shim has failed before it got to them."""
    try:
        return parse_arguments(argv).words
    except Exception:
        return [word for word in argv if word.removeprefix("--") not in OWN_OPTIONS or word[:1] != "-"]


def _option(word: str) -> tuple[str, int]:
    given, qualified, _ = word[2 if word.startswith("--") else 1 :].partition(":")
    for name, shortest, takes in OPTIONS:
        if len(given) >= shortest and name.startswith(given) and (not qualified or name in _QUALIFIED):
            return name, takes
    return "", NOTHING


def _end_of_words(argv: list[str], first: int) -> int:
    end = first
    while end < len(argv) and not argv[end].startswith("-"):
        end += 1
    return end + 1 if end > first and argv[end : end + 1] == ["-"] else end


def _would_swallow(argv: list[str], end: int) -> bool:
    """Whether only options of ours keep -queue from taking the next word as well."""
    following = end
    while argv[following : following + 1] and _is_own(argv[following]):
        following += 1
    return following > end and _end_of_words(["queue", *argv[following:]], 0) > 1


def _is_own(word: str) -> bool:
    return word.startswith("-") and _option(word)[0] in OWN_OPTIONS


def _take_option(arguments: Arguments, name: str, takes: int, values: list[str]) -> None:
    value = arguments.options[name] = " ".join(values)
    queue = None
    if takes != NOTHING and not values:
        arguments.invalid = True
    elif name == "file":
        arguments.file, arguments.file_at = value, len(arguments.words) - 1
        arguments.ambiguous = False
    elif name in SCHEDD_OPTIONS:
        arguments.schedd = value
    elif name in _BATCH_ATTRIBUTES:
        arguments.batch_at[len(arguments.words) - 2] = name
    elif name == "table":
        queue = f"from table {value}"
    elif takes == WORDS:
        queue = value
    elif name == "append" and (queue := queue_arguments(value)) is None:
        arguments.appends.append(value)
        arguments.after_appends = len(arguments.words)
    if queue is not None:
        arguments.invalid |= arguments.queue is not None
        arguments.queue = queue


def _take_macro(arguments: Arguments, word: str) -> None:
    name, _, value = word.partition("=")
    name = name.strip(SPACE)
    arguments.invalid |= not is_name(name)
    arguments.macros.append((name, value.strip(SPACE)))
