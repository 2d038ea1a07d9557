"""For a user in many groups. Asked for each by its number, the C library reads /etc/group each time."""

from __future__ import annotations

from ..base import unix

NSSWITCH, GROUPS = "/etc/nsswitch.conf", "/etc/group"


def local_names() -> dict[int, str]:
    """By number, the groups of /etc/group, if that is where the C library would look first.

    getgrall() would do, but it may also fetch every group of a directory service.
    """
    try:
        sources = [words[1:] for line in _lines(NSSWITCH) if (words := line.split())[:1] == ["group:"]]
        if len(sources) != 1 or sources[0][:1] != ["files"] or not _first_answer_stands(sources[0]):
            return {}
        entries = [line.split(":") for line in _lines(GROUPS)]
    except OSError:
        return {}
    # Of two with one number, the first counts.
    return {
        int(fields[2]): fields[0].lstrip()
        for fields in reversed(entries)
        if len(fields) > 2 and fields[2].isdecimal() and fields[0].lstrip()[:1] not in "#+-"
    }


def _first_answer_stands(sources: list[str]) -> bool:
    return len(sources) == 1 or sources[1][0] != "[" or sources[1].lower() == "[success=merge]"


def _lines(path: str) -> list[str]:
    with open(path, "rb", buffering=0) as file:
        return unix.decode(file.read()).split("\n")
