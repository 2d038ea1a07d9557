"""The macros at one point of a description."""

from __future__ import annotations

from ..base import reasons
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
NUMBERED_LATER = frozenset({"cluster", "clusterid", "submit_time", "year", "month", "day"})
DIGITS = COUNTERS | NUMBERED_LATER
CHANGING = DIGITS | {"jobid", "node"}
BUILT_IN = {
    "request_cpus": "$(RequestCPUs)",
    "request_memory": "$(RequestMemory)",
    "vm_memory": "$(Request_Memory)",
    "vm_vcpus": "$(Request_CPUs)",
}
HOST_MACROS = ("ARCH", "OPSYS", "OPSYSANDVER", "OPSYSMAJORVER", "OPSYSVER", "SPOOL")


class MacroSet:
    """Unexpanded values, by name in lower case."""

    __slots__ = ("environ", "file", "host", "values")

    def __init__(self, host: Host, environ: Mapping[str, str], file: str) -> None:
        self.host = host
        self.environ = environ
        self.file = file
        self.values: dict[str, str] = {}

    def copy(self) -> MacroSet:
        copy = MacroSet(self.host, self.environ, self.file)
        copy.values = self.values.copy()
        return copy

    def lookup(self, name: str) -> str | None:
        """What `$(name)` gives, outside any one job."""
        if (value := self.values.get(name)) is not None:
            return value
        if name.startswith(ENVIRONMENT):
            return self.environ.get(name[len(ENVIRONMENT) :])
        is_hosts = name.upper() in HOST_MACROS
        if is_hosts and name.upper() in self.host.config:
            return self.host.config[name.upper()]
        if is_hosts or name in CHANGING or (name == "taskid" and not self.host.is_before(25, 10)):
            raise Unsure(reasons.MACRO, name=name)
        if name == "joblistid" and not self.host.is_before(25, 10):
            return "$(Cluster)"
        if name in ("islinux", "iswindows"):
            return "1" if self.lookup("opsys") == name[2:].upper() else "0"
        return self.file if name == "submit_file" else BUILT_IN.get(name)
