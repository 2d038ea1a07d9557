"""Transform lines that add to a job's finished Requirements."""

from __future__ import annotations

from .syntax import printed, string

# A parenthesised group, and one operand of && that holds no weaker operator.
_STRING = r'"(?:\\.|[^"])*+"'
_GROUP = rf'(?<group>\((?:[^()"]++|{_STRING}|(?&group))*+\))'
_TERM = rf'(?<term>(?:(?! && )(?:[^()"|?]|{_STRING}|(?&group)))++)'

# The clauses by which HTCondor ties a job to the submit host's platform come just before these.
_AFTER_PINS = r"(?=\(TARGET\.Disk >= |TARGET\.HasContainer|TARGET\.HasDocker)"
_OPSYS_PIN = r'\(TARGET\.OpSys == "\w+"\) && '
_PINS = {
    "Arch": rf'\(TARGET\.Arch == "\w+"\) && (?=(?:{_OPSYS_PIN})?{_AFTER_PINS})',
    "OpSys": _OPSYS_PIN + _AFTER_PINS,
}
# An escape that SET could not read back: a character beyond ASCII, say, or a string's last backslash.
_ODD_ESCAPE = r'(?:\\"|\\\\(?!"))(*SKIP)(*FAIL)|\\'


def text_of(clause: str) -> str:
    """Arguments of strcat() for a pattern that matches the clause in its parentheses."""
    return ", ".join([string(r"\Q"), printed(f"({clause})"), string(r"\E")])


def text_of_some(tests: list[str]) -> str:
    """The same for one of `tests`, or several with || between them."""
    one = '"(?:", ' + ', "|", '.join(map(text_of, tests)) + ', ")"'
    return ", ".join([one, '"|[(]"', one, '"(?: [|][|] "', one, '")+[)]"'])


def has_clause(pattern: str) -> str:
    """Whether Requirements is a conjunction with the clause in it: `true || (clause)` is not."""
    before = rf"(?(DEFINE){_GROUP}{_TERM})^(?<all>(?:(?&term) && )*(?:"
    after = r"|\((?&all)\))(?: && (?&term))*)$"
    return f"regexp(strcat({string(before)}, {pattern}, {string(after)}), unparse(Requirements))"


def add_clause(clause: str, unpin: list[str], unless: str, spare: str) -> list[str]:
    """`spare` is an attribute for requirements that cannot pass through text."""
    text = "unparse(Requirements)"
    for name in unpin:
        text = f'replace({string(_PINS[name])}, {text}, "")'
    text = "replaceAll({}, {}, {})".format(string(r"(\\)\\"), text, string(r"\1"))
    # The text passes through a macro, so a user's own $(...) must not come alive in it.
    text = f'replaceAll("[$][$](*SKIP)(*FAIL)|[$]", {text}, strcat("$", "(DOLLAR)"))'
    return [
        f"EVALMACRO odd = regexp({string(_ODD_ESCAPE)}, unparse(Requirements))",
        f"if {unless}",
        "elif $(odd)",
        f"  COPY Requirements {spare}",
        f"  SET Requirements {spare} && ({clause})",
        "else",
        f"  EVALMACRO theirs = {text}",
        f"  SET Requirements ($(theirs)) && ({clause})",
        "endif",
    ]
