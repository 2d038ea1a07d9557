"""Which attribute a command has in a job's ad, and whether a schedd can do what the command does."""

from __future__ import annotations

from ...base.errors import NotExportable
from ...base.host import Host
from ...job.accounting import HALVES
from ...language.commands import (
    QUOTED,
    STRING,
    TEXT,
    Command,
    columns_of,
    command_for,
    is_attribute,
    is_htcondors_own,
    shown,
)

NEEDS_CONDOR_SUBMIT = "only condor_submit can turn this command into attributes"


def attribute_of(key: str) -> str:
    """Its name in the ad; empty for a command that has none."""
    if is_attribute(key):
        return key[3:]
    command = command_for(key)
    return command.attributes[0][3:] if command and command.attributes else ""


def attributes_behind(*keys: str) -> set[str]:
    """All that a change to these keys may show in, in lower case."""
    names: set[str] = set()
    for key in keys:
        command = command_for(key)
        names.update([key[3:].lower()] if is_attribute(key) else command.in_ad if command else ())
        if command and command.name in HALVES:
            names.add("accountinggroup")
        if key.endswith("_image"):
            names.add("wantcontainer")
    return names


def cannot_tell_if_given(key: str) -> str:
    return f"a job's ad does not show whether its author set {shown(key)}"


def cannot_tell_the_text(key: str) -> str:
    return f"a job's ad does not show what its author wrote for {shown(key)}"


def is_filled_in(key: str) -> bool:
    """Whether a job that does not give it has its attribute all the same."""
    return not columns_of(key).keys().isdisjoint(("filled", "blank"))


def is_plain_string(command: Command) -> bool:
    """Whether its attribute is its text, and nothing else depends on that."""
    is_untouched = "as-written" in command.columns and command.columns.keys().isdisjoint(("path", "shapes"))
    return command.kind in (STRING, QUOTED) or (command.kind == TEXT and is_untouched)


def settable(key: str, host: Host) -> Command | None:
    """The command for `key`, if any. Raises NotExportable if it does more than set its attribute."""
    command = command_for(key)
    if is_attribute(key):
        if not command.columns.keys().isdisjoint(("derives", "shapes")) if command else _is_derived(key):
            raise NotExportable(f"condor_submit derives the job's requirements from {shown(key)}")
    elif not command or "derives" in command.columns or not _is_simple(command):
        raise NotExportable(NEEDS_CONDOR_SUBMIT)
    elif host.is_before(*command.since):
        raise NotExportable("this host's HTCondor does not have that command")
    return command


def resource_of(key: str) -> str:
    """The machine's resource that `key` requests, if any."""
    name = attribute_of(key)
    return name[7:] if name.lower().startswith("request") and len(name) > 8 else ""


def _is_simple(command: Command) -> bool:
    is_coded = {"codes", "alone"} <= command.columns.keys()
    return command.is_plain or command.name in HALVES or is_coded or is_plain_string(command)


def _is_derived(key: str) -> bool:
    starts = ("require", "wantdocker", "wantcontainer", "filesys")
    return is_htcondors_own(key) and key[3:].lower().startswith(starts)
