"""Submit commands: their spellings, and the job attribute that each one sets.

A *key* is a command or `MY.Attribute`. A command that is not in the table works too, under one spelling.
"""

from __future__ import annotations

from ..classad.quoting import quote
from .command_table import COMMANDS, OTHER_ATTRIBUTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# The kinds of command. With the first seven, the text alone gives the attribute.
EXPRESSION, STRING, BOOLEAN, INTEGER, MIB, KIB = "expr", "string", "bool", "int", "MiB", "KiB"
QUOTED = "quoted"  # a string, whose quotes are optional
TEXT = "text"  # a string that HTCondor works over first, such as a path
OTHER = "other"

_PRIVATE_WORDS = ("arg", "env", "shell", "user_data", "userdata", "password", "secret", "token", "credential")
_UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
_LOWERED = COMMANDS.lower()
_found: dict[str, Command | None] = {}
_spellings: dict[str, list[str]] = {}
_private: dict[str, bool] = {}
_canonical: dict[str, str] = {}
_with_column: dict[str, list[Command]] = {}


class Command:
    def __init__(self, name: str, kind: str, attributes: str, spellings: str = "", *, more: str = "") -> None:
        """The arguments are the columns of a row. `more` has those after its bar."""
        self.name = name
        self.kind = kind
        self.is_text = kind in (STRING, QUOTED, TEXT)  # its attribute is a string
        self.is_plain = kind not in (TEXT, OTHER)  # its text alone gives its attribute
        names = [] if attributes == "-" else attributes.split(",")
        self.attributes = [f"MY.{name}" for name in names]
        self.in_ad = [name.lower() for name in names]  # the same, as an ad's names
        others = [] if spellings == "-" else spellings.split(",") if spellings else names[:1]
        self.spellings = [*([] if name in others else [name]), *map(str.lower, others)]
        self.names = [*self.spellings, *map(str.lower, self.attributes)]  # of every macro that gives it
        self.columns = dict([column.partition("=")[::2] for column in more.split()])
        self.rivals = self.listed("rivals")
        unit = self.columns.get("unit", kind)
        self.unit = _UNITS[unit[0]] if unit in (MIB, KIB) else 0  # the bytes in one unit of a size
        is_simple = self.is_plain and "derives" not in self.columns and not name.startswith("request_")
        # All attributes that depend on it, in lower case; None if any may.
        self.has_a_say_in: set[str] | None = None
        if is_simple or "alone" in self.columns or "also" in self.columns:
            self.has_a_say_in = {*self.in_ad, *map(str.lower, self.listed("also"))}

    def listed(self, column: str) -> list[str]:
        return self.columns[column].split(",") if column in self.columns else []

    @property
    def is_list(self) -> bool:
        return "files" in self.columns or "words" in self.columns

    @property
    def since(self) -> tuple[int, ...]:
        return tuple([int(number) for number in self.columns.get("since", "0").split(".")])

    @property
    def codes(self) -> dict[str, str]:
        """Each code, with the word that it stands for."""
        return dict([pair.partition(":")[::2] for pair in self.listed("codes")])

    def lists_retries(self, text: str) -> bool:
        """A request that begins with a size may go on with its retries, as in `1GB, 4GB`."""
        return bool(self.unit) and "feeds" in self.columns and "," in text and text[0].isdigit()

    def decoded(self, text: str) -> str:
        """The word that `text` is a code for, or else `text`."""
        return self.codes.get(text.lower(), text)

    def as_expression(self, text: str) -> str | None:
        """The attribute's value that this text gives, or None if only HTCondor can tell."""
        if self.kind == EXPRESSION:
            return text
        if self.kind == STRING or (self.kind == QUOTED and text[:1] != '"'):
            return quote(text) if text else ""
        if self.kind == BOOLEAN and text.lower() in ("true", "false"):
            return text.lower()
        if self.kind in (INTEGER, MIB, KIB) and text.removeprefix("-").isdecimal():
            return str(int(text))
        if self.kind in (MIB, KIB):
            if (amount := size_in_bytes(text)) is not None:
                return str(-int(-amount // _UNITS[self.kind[0]]))
            unit = text.lstrip("0123456789. ")
            is_size = unit != text and (unit.isalpha() or not unit)  # in a form that we do not know
            has_retries = unit != text and "," in text and "(" not in text.partition(",")[0]
            return None if is_size or has_retries or "$" in text or "\0" in text else text
        return None


def size_in_bytes(text: str) -> float | None:
    """Of a size with a unit, such as `1.5 GB`."""
    number = text.upper().removesuffix("B").rstrip()
    if number[-1:] in _UNITS and number[:-1].strip().removeprefix("+").replace(".", "", 1).isdecimal():
        return float(number[:-1]) * _UNITS[number[-1]]
    return None


def is_attribute(key: str) -> bool:
    return key[:3].lower() == "my."


def command_for(key: str, extended: Mapping[str, Command] | None = None) -> Command | None:
    """The command of this name, or the one that sets this `MY.Attribute`.

    `extended` has those that the schedd adds, by their name in lower case.
    """
    if key not in _found:
        _found[key] = _by_attribute(key[3:].lower()) if is_attribute(key) else _by_name(key.lower())
    return _found[key] or (extended.get(key.lower().removeprefix("my.")) if extended else None)


def command_named(key: str, extended: Mapping[str, Command] | None = None) -> Command | None:
    """As `command_for`, but None for an attribute."""
    return None if is_attribute(key) else command_for(key, extended)


def columns_of(key: str) -> dict[str, str]:
    """Those of its command; none if it has none."""
    command = command_for(key)
    return command.columns if command else {}


def _by_name(name: str) -> Command | None:
    if name and (at := COMMANDS.find(f"\n{name} ")) >= 0 and " " not in name:
        return _row_at(at + 1)
    if name.startswith("request_") and name[8:9] != "_" and len(name) > 9:  # a custom resource
        return Command(name, EXPRESSION, "Request" + name[8:], "-")
    return None


def _by_attribute(name: str) -> Command | None:
    rows = [row for row in _rows_with(name) if name in row.in_ad]
    if rows:
        return max(rows, key=lambda row: "usual" in row.columns)
    return _by_name(f"request_{name[7:]}") if name.startswith("request") else None


def _rows_with(word: str) -> list[Command]:
    """Those that hold it anywhere."""
    rows, at = [], 0
    while word.strip() and (at := _LOWERED.find(word, at)) >= 0:
        start = COMMANDS.rfind("\n", 0, at) + 1
        while COMMANDS[start] == " ":  # a row may go on in indented lines
            start = COMMANDS.rfind("\n", 0, start - 1) + 1
        rows.append(_row_at(start))
        at = COMMANDS.find("\n", at + 1)
    return rows


def _row_at(start: int) -> Command:
    end = COMMANDS.index("\n", start)
    while COMMANDS.startswith(" ", end + 1):
        end = COMMANDS.index("\n", end + 1)
    first, *more = COMMANDS[start:end].split("|")
    return Command(*first.split(), more=" ".join(more))


def all_commands() -> list[Command]:
    names = [row.partition(" ")[0] for row in COMMANDS.split("\n")]
    return list(filter(None, map(command_for, filter(None, names))))


def commands_with(column: str) -> list[Command]:
    if column not in _with_column:
        found = {row.name: row for row in _rows_with(f" {column}") if column in row.columns}
        _with_column[column] = list(found.values())
    return _with_column[column]


def is_htcondors_own(attribute: str) -> bool:
    """Whether HTCondor may give this `MY.Attribute` a value or a meaning. It errs towards yes."""
    name = attribute[3:].lower()
    others = tuple(OTHER_ATTRIBUTES.lower().split())
    return bool(command_for(attribute)) or name.startswith(others) or name.endswith("_containerport")


def is_private(key: str) -> bool:
    """The audit record holds no arguments, environment or credentials, not even the policy's own."""
    if key not in _private:
        command = command_named(key)
        name = key.lower().replace("target", "").replace("charg", "").replace("larg", "")
        sounds_private = any(word in name for word in _PRIVATE_WORDS)
        _private[key] = "private" in command.columns if command else sounds_private
    return _private[key]


def spellings(key: str) -> list[str]:
    """The macros that stand for `key`, in lower case and in the order in which they count."""
    if key not in _spellings:
        command = command_named(key)
        _spellings[key] = command.spellings if command else [key.lower()]
    return _spellings[key]


def canonical(name: str) -> str:
    """The key for a name as people write it: `+Name`, or any spelling of a command."""
    if name.startswith("+") or is_attribute(name):
        return "MY." + name[1 if name[0] == "+" else 3 :]
    if name not in _canonical:
        rows = [command_for(name), *_rows_with(name.lower())]
        _canonical[name] = next((row.name for row in rows if row and name.lower() in row.spellings), name)
    return _canonical[name]


def shown(key: str) -> str:
    """A key as the policy writes it."""
    return "+" + key[3:] if is_attribute(key) else key
