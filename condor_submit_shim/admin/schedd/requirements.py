"""Transform lines that change an expression which a job already has, above all its Requirements."""

from __future__ import annotations

from ...language.default_clauses import PLATFORM_TIES
from .syntax import ODD_ESCAPE, for_macro, printed, replaced, string

# A parenthesised group, and one operand of && that holds no weaker operator.
_STRING = r'"(?:\\.|[^"])*+"'
_GROUP = rf'(?<group>\((?:[^()"]++|{_STRING}|(?&group))*+\))'
_TERM = rf'(?<term>(?:(?! && )(?:[^()"|?]|{_STRING}|(?&group)))++)'

# The clauses by which HTCondor ties a job to the submit host.
TIES = {name: rf'\(TARGET\.{name} == "\w+"\)' for name in PLATFORM_TIES}
TIED_TO_WINDOWS = "regexp({}, unparse(Requirements))".format(string(r'\(TARGET\.OpSys == "WINDOWS"\)'))
WINDOWS_LOGIN = r'\(TARGET\.HasWindowsRunAsOwner(?: && \(TARGET\.LocalCredd =\?= "[^"]*"\))?\)'


def text_of(clause: str) -> str:
    """Arguments of strcat() for a pattern that matches the clause in its parentheses."""
    return ", ".join([string(r"\Q"), printed(f"({clause})"), string(r"\E")])


def text_of_one(clauses: list[str]) -> str:
    return '"(?:", ' + ', "|", '.join(map(text_of, dict.fromkeys(clauses))) + ', ")"'


def text_of_some(clauses: list[str]) -> str:
    """The same for one of `clauses`, or several with || between them."""
    one = text_of_one(clauses)
    return ", ".join([one, '"|[(]"', one, '"(?: [|][|] "', one, '")+[)]"'])


def has_clause(pattern: str, attribute: str = "Requirements") -> str:
    """Whether the attribute is a conjunction with the clause in it: `true || (clause)` is not."""
    before = rf"(?(DEFINE){_GROUP}{_TERM})^(?<all>(?:(?&term) && )*(?:"
    after = r"|\((?&all)\))(?: && (?&term))*)$"
    return f"regexp(strcat({string(before)}, {pattern}, {string(after)}), unparse({attribute}))"


def is_tied(name: str) -> str:
    """Whether the job, as it arrived, has HTCondor's tie, and not a like clause of the user's own.

    HTCondor adds it only where nothing else names the attribute, Arch first, and with its own value.
    """
    names = rf"\b(?:{'|'.join(sorted(PLATFORM_TIES[name]))})\b"
    tests = [
        has_clause(string(TIES[name])),
        f'!regexp({string(f"{names}.*{names}")}, unparse(Requirements), "i")',
    ]
    if name == "Arch":
        value = "regexps({}, unparse(Requirements), {})".format(
            string(r'TARGET\.Arch == "(\w+)"'), string(r"\1")
        )
        tests.append(f'(isUndefined(CondorPlatform) || regexp({value}, CondorPlatform, "i"))')
    else:
        tests.append(
            "!regexp({}, unparse(Requirements))".format(
                string(f"^{TIES[name]}|{TIES[name]} && {TIES['Arch']}")
            )
        )
    return " && ".join(tests)


def without(clause: str) -> list[str]:
    """Lines that take the first match of this pattern out of Requirements, if it can pass through text."""
    text = f'replace({string(f"{clause} && | && {clause}(?=[)]|$)")}, unparse(Requirements), "", "i")'
    return [*_as_text("Requirements", text), "  SET Requirements $(theirs)", "endif"]


def combined(attribute: str, operator: str, clause: str, spare: str) -> list[str]:
    """`spare` is an attribute for an expression that cannot pass through text."""
    return [
        *_as_text(attribute, f"unparse({attribute})"),
        f"  SET {attribute} ($(theirs)) {operator} ({clause})",
        "else",
        f"  COPY {attribute} {spare}",
        f"  SET {attribute} {spare} {operator} ({clause})",
        "endif",
    ]


def _as_text(attribute: str, text: str) -> list[str]:
    """Opens an `if`, in which $(theirs) is that text in the syntax of SET."""
    return [
        f"EVALMACRO plain = !regexp({string(ODD_ESCAPE)}, unparse({attribute}))",
        "if $(plain)",
        "  EVALMACRO theirs = " + for_macro(replaced(text, (r"(\\)\\", r"\1"))),
    ]
