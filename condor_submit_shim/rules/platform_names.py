"""The names by which machines advertise their platform, and the comparisons that get one wrong."""

from __future__ import annotations

from ..classad.expression import machine_attribute, tokenize
from ..classad.logic import COMPARISONS
from ..classad.machines import LEVELS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..job.job import Job
    from ..policy.model import Platform

    Name = tuple[tuple[str, ...], str]  # the attributes that may hold it, the usual one first; its spelling

# The attributes that may hold each kind of name.
_SYSTEM = ("OpSys", "OpSysLegacy", "OpSysName", "OpSysShortName", "OpSysLongName", "OpSysAndVer")
_DISTRIBUTION = ("OpSysName", "OpSysShortName", "OpSysLongName")
_RELEASE = ("OpSysAndVer", "OpSysLongName")
_NUMBER = ("opsysmajorver", "opsysver")
_ATTRIBUTES = {"arch", "microarch", *map(str.lower, _SYSTEM), *_NUMBER}

# Each name, and what people write for it.
_SYSTEMS = {
    "LINUX": "gnu/linux",
    "WINDOWS": "win win32 win64 winnt",
    "macOS": "mac macosx darwin",
    "OSX": "",
    "FREEBSD": "",
}
_PROCESSORS = {
    "X86_64": "amd64 x64 x86 x86-64 x8664 intel64",
    "INTEL": "i386 i686",
    "aarch64": "arm64 arm armv8 aarch",
    "ppc64le": "ppc64el",
}
_DISTRIBUTIONS = {
    **dict.fromkeys(("AmazonLinux", "CentOS", "Debian", "Fedora", "openSUSE", "SL", "SUSE", "Ubuntu"), ""),
    "AlmaLinux": "alma",
    "RedHat": "rhel",
    "Rocky": "rockylinux",
}
_LEVELS = {level: f"{level[-2:]} x86-64-{level[-2:]} x86_64_{level[-2:]}" for level in LEVELS}
_IDENTITIES = ("=?=", "=!=", "is", "isnt")  # which mind letter case, and are never undefined
_BOUNDARIES = ("(", ")", "&&", "||", "?", ":", ",")


def wrong_comparisons(
    text: str, job: Job, platforms: Iterable[Platform]
) -> Iterator[tuple[int, int, str, str]]:
    """Where each begins and ends, the comparison that was meant, and what it does as it stands."""
    names = _names(platforms, is_for_a_mac="macos" in text.lower() or "osx" in text.lower())
    for begin, end, left, operator, right in _comparisons(text):
        is_reversed = machine_attribute(left) not in _ATTRIBUTES
        attribute, value = (right, left) if is_reversed else (left, right)
        given, is_quoted = machine_attribute(attribute), value.startswith('"')
        if given not in _ATTRIBUTES or (not is_quoted and job.spelling(f"MY.{value}")):
            continue
        if not (meant := _meant(given, operator.lower(), value, names)):
            continue
        has_both_names = is_quoted and not meant[0] and given not in _NUMBER and meant[1] in text
        if has_both_names:  # to be on the safe side
            continue
        attribute = attribute[: -len(given)] + meant[0] if meant[0] else attribute
        is_ordered = operator[0] in "<>"
        operands = (meant[1], attribute) if is_reversed and is_ordered else (attribute, meant[1])
        effect = "never matches a machine"  # even `!=` is undefined for an unquoted name
        if is_quoted and given not in _NUMBER and is_ordered:
            effect = "compares with a name that no machine has"
        elif operator.lower() in ("=!=", "isnt") or (operator == "!=" and is_quoted and given not in _NUMBER):
            effect = "rules out nothing"
        yield begin, end, f" {operator} ".join(operands), effect


def _meant(attribute: str, operator: str, value: str, names: dict[str, Name]) -> tuple[str, str] | None:
    """The attribute, if it must be another, and the constant. None if all is well, as far as we know."""
    written, is_quoted = value.strip('"'), value.startswith('"')
    if attribute in _NUMBER:
        return ("", written) if is_quoted and written.isdecimal() else None
    stem = written.rstrip("0123456789")
    if written.lower() in names:
        holders, spelling = names[written.lower()]
    elif names.get(stem.lower(), ((), ""))[0] == _DISTRIBUTION:
        holders, spelling = _RELEASE, names[stem.lower()][1] + written[len(stem) :]
    else:
        return None
    is_in_place = attribute in map(str.lower, holders)
    # Only the usual attribute is sure to have the letter case that we know.
    minds_case = operator in _IDENTITIES and attribute == holders[0].lower()
    is_spelled_so = written == spelling if minds_case else written.lower() == spelling.lower()
    if is_quoted and is_in_place and is_spelled_so:
        return None
    if operator[0] in "<>" and attribute != "microarch" and is_quoted:
        return None  # it may be meant as a bound
    return "" if is_in_place else holders[0], f'"{spelling}"'


def _names(platforms: Iterable[Platform], is_for_a_mac: bool) -> dict[str, Name]:
    """By what people write, in lower case. What the policy's own platforms advertise is always right."""
    kinds = {
        _SYSTEM: _SYSTEMS,
        ("Arch",): _PROCESSORS,
        _DISTRIBUTION: _DISTRIBUTIONS,
        ("Microarch",): _LEVELS,
    }
    names: dict[str, Name] = {
        written: (holders, name)
        for holders, kind in kinds.items()
        for name, others in kind.items()
        for written in (name.lower(), *others.split())
    }
    if is_for_a_mac:
        names["arm64"] = ("Arch",), "arm64"
    for platform in platforms:
        for holders, name in ((_SYSTEM, platform.opsys), (("Arch",), platform.arch)):
            if names.get(name.lower(), ((), ""))[1].lower() != name.lower():
                names[name.lower()] = holders, name
    return names


def _comparisons(text: str) -> Iterator[tuple[int, int, str, str, str]]:
    """Where each begins and ends, and its three parts. An unquoted `x86_64-v3` is three tokens."""
    tokens: list[tuple[int, str]] = []
    for at, token in [*tokenize(text), (len(text), ")")]:
        if token not in _BOUNDARIES:
            tokens.append((at, token))
            continue
        operators = [(place, word) for place, word in tokens[1:-1] if word.lower() in COMPARISONS]
        if len(operators) == 1 and token != "(":  # or else it ends in a function's name
            (place, operator), begin, end = operators[0], tokens[0][0], tokens[-1][0] + len(tokens[-1][1])
            yield begin, end, text[begin:place].strip(), operator, text[place + len(operator) : end].strip()
        tokens = []
