"""`batch_extra_submit_args`, which blahp writes into the script for the remote batch system.

blahp turns a literal \\n into a line break, and puts the system's directive before the first
line unless the text begins with one. It wraps the whole in single quotes.
"""

from __future__ import annotations

from ...classad.quoting import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    Origin = dict[str, str]  # by attribute name; a number is a mark

_DIRECTIVES = {
    "slurm": "#SBATCH",
    "sfapi": "#SBATCH",  # Slurm, behind NERSC's web interface
    "pbs": "#PBS",
    "lsf": "#BSUB",
    "sge": "#$",
    "flux": "#FLUX:",
}
# The option that takes our list, as we write it. Of two such options the last wins.
_LISTS = {"slurm": "--comment=", "sfapi": "--comment=", "pbs": "-v ", "lsf": "-Jd ", "sge": "-ac "}
_SHORTEST = {"--comment": "--com"}  # sbatch takes any abbreviation that is not ambiguous
SYSTEMS = ("condor", *_DIRECTIVES)
_BREAK = "\\n"


def merge(system: str, text: str, origin: Origin) -> str:
    if system == "condor":
        lines = [f"+{name}={quote(item) if name == 'SubmitHost' else item}" for name, item in origin.items()]
        return _BREAK.join(filter(None, [text, *lines]))
    directive, lines = _DIRECTIVES[system], text.split(_BREAK)
    is_sge = system == "sge"  # blahp adds no directive for it, and it reads those that follow a command
    end = len(lines) if is_sge else _first_command(lines)
    if system == "flux":
        missing = {name: item for name, item in origin.items() if f"user.{name}=" not in text}
        ours = " ".join(f"--setattr=user.{name}={item}" for name, item in missing.items())
        if not ours:
            return text
    else:
        for number in reversed(range(end)):
            line = lines[number]
            is_read = line.startswith(directive) or not (number or is_sge or line.startswith("#"))
            if is_read and (span := _value_span(line, directive, _LISTS[system][:-1])):
                first, last = span
                lines[number] = line[:first] + with_pairs(line[first:last], origin) + line[last:]
                return _BREAK.join(lines)
        ours = _LISTS[system] + with_pairs("", origin)
    if not is_sge and len(lines) == 1 and "#" not in text:
        return f"{text} {ours}".lstrip()
    line = f"{directive} {ours}"
    return _BREAK.join([*lines[:end], line, *lines[end:]]) if text else line


def with_pairs(text: str, origin: Origin) -> str:
    """Add `name=value` pairs to a comma-separated list."""
    present = {item.partition("=")[0].strip() for item in text.split(",")}
    pairs = [f"{name}={value}" for name, value in origin.items() if name not in present]
    return ",".join(filter(None, [text, *pairs]))


def _first_command(lines: list[str]) -> int:
    """After a shell command, Slurm and PBS ignore a directive, and Flux rejects the job for it."""
    commands = (number for number, line in enumerate(lines) if number and line.strip()[:1] not in ("", "#"))
    return next(commands, len(lines))


def _value_span(line: str, directive: str, option: str) -> tuple[int, int] | None:
    """Where the value of the last `option` stands, inside its quotes if it has any."""
    words = _words(line, len(directive) if line.startswith(directive) else 0)
    for index in range(len(words) - 1, -1, -1):
        begin, end = words[index]
        name, equals, _ = line[begin:end].partition("=")
        is_named = option.startswith(name) and name.startswith(_SHORTEST.get(option, option))
        if is_named and equals:
            begin += len(name) + 1
        elif is_named and index + 1 < len(words):
            begin, end = words[index + 1]
        elif len(option) == 2 and name.startswith(option) and not is_named:  # as in -vNAME=1
            begin += 2
        else:
            continue
        quoted = end - begin > 1 and line[begin] == line[end - 1] and line[begin] in "\"'"
        return begin + quoted, end - quoted
    return None


def _words(line: str, begin: int) -> list[tuple[int, int]]:
    """Up to the comment that may end the line."""
    spans = []
    open_quote = ""
    for at, char in enumerate(line[begin:] + " ", begin):
        if char in "\"'" and open_quote in ("", char):
            open_quote = "" if open_quote else char
        elif char in " \t#" and not open_quote and not (char == "#" and line[at - 1 : at] == "\\"):
            if at > begin:
                spans.append((begin, at))
            if char == "#":
                break
            begin = at + 1
    return spans
