"""The macro functions: $INT, $STRING, $CHOICE, $SUBSTR, and those that take a path apart."""

from __future__ import annotations

from ..base import reasons, unix
from ..base.errors import Unsure
from ..classad.expression import evaluate
from .lines import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Resolve = Callable[[str], "str | None"]

_PATH_FUNCTIONS = {"BASENAME": "Fnx", "DIRNAME": "Fp"}


def call(function: str, body: str, resolve: Resolve) -> str:
    """`resolve` gives a macro's expanded value, or None if there is no such macro."""
    result = None
    if "$" not in body:
        function = _PATH_FUNCTIONS.get(function, function)
        if function.startswith("F") and "," not in body:
            result = _path_part(function[1:].lower(), _operand(body, resolve))
        elif function in _FUNCTIONS:
            result = _FUNCTIONS[function](body.split(","), resolve)
    if result is None:
        raise Unsure(reasons.FUNCTION, name=function)
    return result


def integer(text: str) -> int | None:
    """An integer, given as a number or as an expression; None if it is neither, for all we know."""
    digits = text.strip(SPACE).removeprefix("-")
    if digits.isascii() and digits.isdigit() and len(digits) < 19:
        return int(text)
    value = evaluate(text)
    return int(value) if isinstance(value, int) else None


def _operand(word: str, resolve: Resolve) -> str:
    """An operand is a macro's name if there is such a macro, and else stands for itself."""
    value = resolve(word)
    return word if value is None else value


def _int(operands: list[str], resolve: Resolve) -> str | None:
    value = integer(_operand(operands[0], resolve))
    layout = ",".join(operands[1:]) or "%d"
    if value is None or not layout.partition("%")[2].lstrip("0123456789").startswith("d"):
        return None
    return layout % value if layout.count("%") == 1 and len(layout) < 20 and _narrow(layout) else None


def _narrow(layout: str) -> bool:
    return len(layout.partition("%")[2].partition("d")[0].lstrip("0")) < 2


def _string(operands: list[str], resolve: Resolve) -> str | None:
    value = evaluate(_operand(operands[0], resolve))
    return value if isinstance(value, str) and len(operands) == 1 else None


def _choice(operands: list[str], resolve: Resolve) -> str | None:
    index_name, *choices = (operand.strip(SPACE) for operand in operands)
    index = integer(_operand(index_name, resolve))
    if len(choices) == 1:
        choices = [choice.strip(SPACE) for choice in (resolve(choices[0]) or "").split(",")]
    if index is None or not 0 <= index < len(choices) or not all(choices):
        return None
    return choices[index]


def _substr(operands: list[str], resolve: Resolve) -> str | None:
    numbers = [integer(_operand(operand, resolve)) for operand in operands[1:]]
    if len(numbers) not in (1, 2) or None in numbers:
        return None
    rest = unix.encode(resolve(operands[0]) or "")[numbers[0] :]  # it counts bytes
    return unix.decode(rest[: numbers[1]] if len(numbers) == 2 else rest)


def _path_part(flags: str, path: str) -> str | None:
    """p is the directory, n the name without its extension, x the extension, b drops a . or /.

    u turns backslashes into slashes.
    """
    if flags == "u" and '"' not in path and "'" not in path:
        return path.replace("\\", "/")
    if flags.strip("pnxb") or any(char in path for char in "\"'\\") or "//" in path:
        return None
    directory, slash, name = path.rpartition("/")
    dot = name.rfind(".")
    stem, extension = (name[:dot], name[dot:]) if dot > 0 else (name, "")
    bare = "b" in flags
    return {
        "x": extension[bare:],
        "n": stem,
        "nx": name,
        "p": directory if bare else directory + slash,
        "pn": directory + slash + stem,
        "pnx": path,
        "": path,
    }.get("".join(flag for flag in "pnx" if flag in flags))


_FUNCTIONS = {"INT": _int, "STRING": _string, "CHOICE": _choice, "SUBSTR": _substr}
