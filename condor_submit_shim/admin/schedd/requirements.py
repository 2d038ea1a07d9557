"""Transform lines that add to a job's finished Requirements."""

from __future__ import annotations

from ...quoting import quote
from .transform import printed

# A parenthesised group, and one operand of && that holds no weaker operator.
_STRING = r"\x22(?:\x5c\x22|[^\x22])*+\x22"
_GROUP = rf"(?<group>\((?:[^()\x22]++|{_STRING}|(?&group))*+\))"
_TERM = rf"(?<term>(?:(?! && )(?:=\?=|[^()\x22|?]|{_STRING}|(?&group)))++)"

# The clauses by which HTCondor ties a job to the submit host's platform come just before these.
_AFTER_PINS = r"(?=\(TARGET\.Disk >= |TARGET\.HasContainer|TARGET\.HasDocker)"
_OPSYS_PIN = r"\(TARGET\.OpSys == \x22\w+\x22\) && "
_PINS = {
    "arch": rf"\(TARGET\.Arch == \x22\w+\x22\) && (?=(?:{_OPSYS_PIN})?{_AFTER_PINS})",
    "opsys": _OPSYS_PIN + _AFTER_PINS,
}


def text_of(clause: str) -> str:
    """Arguments of strcat() that match the clause in its parentheses."""
    return rf'"\Q", {printed(f"({clause})")}, "\E"'


def has_clause(pattern: str) -> str:
    """Whether Requirements is a conjunction with the clause in it: `true || (clause)` is not."""
    before = rf"(?(DEFINE){_GROUP}{_TERM})^(?<all>(?:(?&term) && )*(?:"
    after = r"|\((?&all)\))(?: && (?&term))*)$"
    return f"regexp(strcat({quote(before)}, {pattern}, {quote(after)}), unparse(Requirements))"


def add_clause(clause: str, unpin: list[str], unless: str) -> list[str]:
    text = "unparse(Requirements)"
    for name in unpin:
        text = f'replace({quote(_PINS[name])}, {text}, "")'
    # The text passes through a macro, so a user's own $(...) must not come alive in it.
    text = f'replaceAll("[$][$](*SKIP)(*FAIL)|[$]", {text}, strcat("$", "(DOLLAR)"))'
    return [
        f"if ! {unless}",
        f"  EVALMACRO theirs = {text}",
        f"  SET Requirements ($(theirs)) && ({clause})",
        "endif",
    ]
