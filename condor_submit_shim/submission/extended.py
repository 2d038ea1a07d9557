"""A schedd's EXTENDED_SUBMIT_COMMANDS. Each sets the attribute of its own name."""

from __future__ import annotations

from ..language.commands import BOOLEAN, EXPRESSION, INTEGER, QUOTED, TEXT, Command


def commands_in(setting: str) -> dict[str, Command]:
    """Each line is a name and a sample value, whose type is the command's."""
    commands = {}
    for line in setting.split("\n"):
        name, equals, sample = (part.strip() for part in line.partition("="))
        if equals and name.isidentifier() and sample.lower() not in ("undefined", "error"):
            commands[name.lower()] = Command(name.lower(), _kind(sample.lower()), name, "-")
    return commands


def _kind(sample: str) -> str:
    if sample.startswith('"'):
        return TEXT if "," in sample or sample.startswith('"file') else QUOTED  # a list or a path
    if sample in ("true", "false"):
        return BOOLEAN
    return INTEGER if sample.removeprefix("-").isdecimal() else EXPRESSION
