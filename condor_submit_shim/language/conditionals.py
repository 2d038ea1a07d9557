"""`if`, `elif`, `else` and `endif`."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Rejected, Unsure
from .lines import SPACE, first_word
from .macros import expand, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base.host import Host
    from .macros import Lookup

_WORDS = {"true": True, "yes": True, "t": True, "false": False, "no": False, "f": False}
_VERSION_TESTS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "==": (0,), ">=": (0, 1), ">": (1,)}


class Conditions:
    """The open `if` blocks. `live` says whether the lines at this point count."""

    def __init__(self, lookup: Lookup, host: Host) -> None:
        self._lookup = lookup
        self._host = host
        # Per block: whether the lines around it count, whether a branch was taken, its last keyword.
        self.open: list[tuple[bool, bool, str]] = []
        self.live = True

    def take(self, keyword: str, condition: str) -> None:
        if keyword == "if":
            outer, taken = self.live, False
        elif not self.open or (self.open[-1][2] == "else" and keyword != "endif"):
            raise Rejected(f"{keyword} without if")
        else:
            outer, taken, _ = self.open.pop()
        if keyword == "endif":
            self.live = outer
        else:
            self.live = outer and not taken and (keyword == "else" or self._test(condition))
            self.open.append((outer, taken or self.live, keyword))

    def _test(self, condition: str) -> bool:
        text = expand(condition, self._lookup).strip(SPACE)
        negated = text.startswith("!")
        text = text[negated:].lstrip(SPACE)
        return (False if "$" in condition and not text else self._holds(text)) != negated

    def _holds(self, text: str) -> bool:
        text = text.lower()
        keyword, rest = first_word(text, SPACE + "<>=!")
        if keyword == "version":
            return self._version_holds(rest)
        if keyword != "defined":
            return _constant(text)
        name = rest.strip(SPACE)
        if name.startswith("use "):
            raise Unsure(reasons.TEMPLATE, name=name[4:])
        if is_name(name) and name.strip("0123456789."):
            value = self._lookup(name)
            return name in _WORDS if value is None else bool(value)
        if name:
            _constant(name)
        return bool(name)

    def _version_holds(self, text: str) -> bool:
        text = "".join(text.split())
        number = text.lstrip("<>=!")
        operator = text[: len(text) - len(number)]
        parts = number.split(".")
        if not (self._host.version and len(parts) in (2, 3) and all(map(_is_small_number, parts))):
            raise Unsure(reasons.VERSION)
        wanted = tuple(map(int, parts))
        actual = self._host.version[: len(wanted)]
        outcomes = _VERSION_TESTS.get(operator.removeprefix("!"))
        if outcomes is None or wanted < (6,):
            raise Rejected("an invalid version test")
        return ((actual > wanted) - (actual < wanted) in outcomes) != operator.startswith("!")


def _is_small_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 3


def _constant(text: str) -> bool:
    if text in _WORDS:
        return _WORDS[text]
    try:
        if text.isascii() and not text.strip("0123456789.e-"):
            return float(text) != 0
    except ValueError:
        pass
    raise Rejected("an invalid condition")
