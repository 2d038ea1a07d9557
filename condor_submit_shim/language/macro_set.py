"""The macros at one point of a description, and which of them cannot be known."""

from __future__ import annotations

from ..base.errors import Unsure
from .macros import ENVIRONMENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..base.host import Host

# Macros that the real binary defines by itself.
ROW_COUNTERS = frozenset({"row", "itemindex"})
JOB_COUNTERS = frozenset({"process", "procid", "step"})
COUNTERS = ROW_COUNTERS | JOB_COUNTERS
CHANGING = COUNTERS | {"cluster", "clusterid", "jobid", "node"}
CHANGING |= {"submit_time", "year", "month", "day"}
BUILT_IN = {
    "request_cpus": "$(RequestCPUs)",
    "request_memory": "$(RequestMemory)",
    "vm_memory": "$(Request_Memory)",
    "vm_vcpus": "$(Request_CPUs)",
}
SLASHED = "shim.slashed."  # and a macro's name: ours, for that macro's value with forward slashes
HOST_MACROS = ("ARCH", "OPSYS", "OPSYSANDVER", "OPSYSMAJORVER", "OPSYSVER", "SPOOL")


class MacroSet:
    """Unexpanded values, by name in lower case."""

    __slots__ = ("environ", "file", "host", "unknown", "unread_part", "values")

    def __init__(self, host: Host, environ: Mapping[str, str], file: str) -> None:
        self.host = host
        self.environ = environ
        self.file = file
        self.values: dict[str, str] = {}
        self.unknown: dict[str, str] = {}  # names that may have another value, each with the reason
        self.unread_part = ""  # an earlier part that we could not read, and that may define any name

    @property
    def is_complete(self) -> bool:
        return not (self.unread_part or self.unknown)

    def copy(self) -> MacroSet:
        copy = self.ignoring_unknowns()
        if self.unknown or self.unread_part:
            copy.unknown, copy.unread_part = self.unknown.copy(), self.unread_part
        return copy

    def ignoring_unknowns(self) -> MacroSet:
        """A copy that is as if the parts which we cannot read were empty."""
        copy = MacroSet(self.host, self.environ, self.file)
        copy.values = self.values.copy()
        return copy

    def pass_unread(self, part: str) -> None:
        """After a part that we cannot read, such as a command's output, any macro may have changed."""
        self.unread_part = part
        self.unknown = dict.fromkeys(self.values, part)

    def defined(self, name: str) -> str | None:
        """What the user set `name` to, if anything."""
        if name in self.unknown:
            raise Unsure(self.unknown[name])
        value = self.values.get(name)
        if value is None and self.unread_part:
            raise Unsure(self.unread_part)
        return value

    def lookup(self, name: str) -> str | None:
        """What `$(name)` gives, outside any one job."""
        if name.startswith(ENVIRONMENT):
            return self.environ.get(name[len(ENVIRONMENT) :])
        if name.startswith(SLASHED):
            return f"$Fu({name[len(SLASHED) :]})"
        value = self.defined(name)
        if value is not None:
            return value
        if name in CHANGING:
            raise Unsure(f"the value of $({name})")
        if name.upper() in HOST_MACROS:
            if name.upper() not in self.host.config:
                raise Unsure(f"the value of $({name})")
            return self.host.config[name.upper()]
        if name in ("islinux", "iswindows"):
            return "1" if self.lookup("opsys") == name[2:].upper() else "0"
        return self.file if name == "submit_file" else BUILT_IN.get(name)
