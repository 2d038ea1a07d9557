"""A user's own defaults: `key = value` lines that hold for each job that does not set the key itself."""

from __future__ import annotations

from ..base import unix
from ..language.commands import all_commands, canonical, command_for, is_attribute
from ..language.macros import is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .submission import Submission

_BYTES = 1 << 16


class Default:
    def __init__(self, key: str, text: str, line: int) -> None:
        self.key = key
        self.text = text
        self.line = line


class Defaults:
    def __init__(self, submission: Submission) -> None:
        self.file = submission.users_file("defaults")
        self.values: list[Default] = []
        self.mistakes: list[tuple[int, str]] = []  # with their lines
        text = self._read() if submission.defaults is None else submission.defaults
        given: dict[str, Default] = {}
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            name, equals, value = map(str.strip, line.partition("="))
            key = canonical(name)
            if mistake := _mistake(submission, key, equals, value):
                self.mistakes.append((number, mistake))
            else:
                given[key.lower()] = Default(key, value, number)  # as in a submit file, the last line wins
        self.values = [default for default in given.values() if default.text]

    def _read(self) -> str:
        if not (self.file and unix.is_file(self.file)):
            return ""
        try:
            with open(self.file, "rb") as file:
                content = file.read(_BYTES + 1)
        except OSError as error:
            self.mistakes.append((1, f"it cannot be read ({error.strerror})"))
            return ""
        if len(content) > _BYTES or b"\0" in content:
            self.mistakes.append((1, f"it must be UTF-8 text of at most {_BYTES >> 10} KiB"))
            return ""
        return unix.decode(content.removeprefix(b"\xef\xbb\xbf"))


def _mistake(submission: Submission, key: str, equals: str, value: str) -> str:
    if not equals or not is_name(key) or (is_attribute(key) and not key[3:].isidentifier()):
        return "this is not a `key = value` line"
    pieces = value.replace('\\"', "").split('"')
    unquoted = '"'.join(pieces[::2])
    if " #" in unquoted.expandtabs():
        return "a comment needs a line of its own"
    if value.endswith("\\"):
        return "a value must fit on one line"
    if is_attribute(key):
        if len(pieces) % 2 == 0:
            return "a string's closing quote is missing"
        words = unquoted.lower().split()
        is_prose = len(words) > 1 and all(word.isalnum() and word not in ("is", "isnt") for word in words)
        is_text = is_prose or not unquoted.isascii() or unquoted[:1] in ("'", "/")
        return 'put text in plain double quotes, as in +Name = "text"' if is_text else ""
    command = command_for(key, submission.extended)
    if command and not (key.lower().startswith("request_") and command.spellings == [command.name]):
        return ""
    import difflib  # only a mistake, or a custom resource, gets this far

    near = difflib.get_close_matches(
        key.lower(), [command.name for command in all_commands()], n=1, cutoff=0.85
    )
    way_out = f"did you mean {near[0]}?" if near else "for an attribute, begin it with +"
    return "" if command and not near else f"{key} is no submit command; {way_out}"
