"""`batch_extra_submit_args`, which blahp writes into the script for the remote batch system.

blahp turns a literal \\n into a line break, and puts the system's directive before the first
line unless the text begins with one. It wraps the whole in single quotes.
"""

from __future__ import annotations

from ...classad.quoting import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    Origin = dict[str, str]  # by attribute name, in submit language

# system: (directive, option, what joins it to its value)
_OPTIONS = {
    "slurm": ("#SBATCH", "--comment", "="),
    "pbs": ("#PBS", "-v", " "),
    "lsf": ("#BSUB", "-Jd", " "),
    "sge": ("#$", "-ac", " "),
}
SYSTEMS = ("condor", *_OPTIONS)
_BREAK = "\\n"


def merge(system: str, text: str, origin: Origin) -> str:
    if system == "condor":
        lines = [f"+{name}={quote(it) if name == 'SubmitHost' else it}" for name, it in origin.items()]
        return _BREAK.join(filter(None, [text, *lines]))
    directive, option, joiner = _OPTIONS[system]
    if span := _value_span(text, option):  # given twice, the last would win
        begin, end = span
        return text[:begin] + with_pairs(text[begin:end], origin) + text[end:]
    ours = option + joiner + with_pairs("", origin)
    if system == "sge" or _BREAK in text or text.startswith("#"):  # blahp adds no directive for SGE
        return _BREAK.join(filter(None, [text, f"{directive} {ours}"]))
    return f"{text} {ours}".lstrip()


def with_pairs(text: str, origin: Origin) -> str:
    """Add `name=value` pairs to a comma-separated list."""
    present = {item.partition("=")[0].strip() for item in text.split(",")}
    pairs = [f"{name}={value}" for name, value in origin.items() if name not in present]
    return ",".join(filter(None, [text, *pairs]))


def _value_span(text: str, option: str) -> tuple[int, int] | None:
    """Where the value of the last `option` stands, inside its quotes if it has any."""
    words = _words(text)
    for index in range(len(words) - 1, -1, -1):
        begin, end = words[index]
        if text.startswith(option + "=", begin):
            begin += len(option) + 1
        elif text[begin:end] == option and index + 1 < len(words):
            begin, end = words[index + 1]
        else:
            continue
        quoted = end - begin > 1 and text[begin] == text[end - 1] and text[begin] in "\"'"
        return begin + quoted, end - quoted
    return None


def _words(text: str) -> list[tuple[int, int]]:
    text = text.replace(_BREAK, "  ") + " "
    spans = []
    begin, open_quote = 0, ""
    for at, char in enumerate(text):
        if char in "\"'" and open_quote in ("", char):
            open_quote = "" if open_quote else char
        elif char in " \t" and not open_quote:
            if at > begin:
                spans.append((begin, at))
            begin = at + 1
    return spans
