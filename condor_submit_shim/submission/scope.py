"""The macros at one point of a description, and which of them cannot be known."""

from __future__ import annotations

from ..errors import Unsure
from .macros import ENVIRONMENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from ..host import Host

# Macros that the real binary defines by itself.
ROW_COUNTERS = frozenset({"row", "itemindex"})
JOB_COUNTERS = frozenset({"process", "procid", "step"})
_CHANGING = ROW_COUNTERS | JOB_COUNTERS | {"cluster", "clusterid", "jobid", "node"}
_CLOCK = frozenset({"submit_time", "year", "month", "day"})
BUILT_IN = {
    "request_cpus": "$(RequestCPUs)",
    "request_memory": "$(RequestMemory)",
    "vm_memory": "$(Request_Memory)",
    "vm_vcpus": "$(Request_CPUs)",
}
HOST_MACROS = ("ARCH", "OPSYS", "OPSYSANDVER", "OPSYSMAJORVER", "OPSYSVER", "SPOOL")


class Scope:
    """Unexpanded values, by name in lower case."""

    __slots__ = ("doubts", "environ", "file", "host", "opaque", "values")

    def __init__(self, host: Host, environ: Mapping[str, str], file: str) -> None:
        self.host = host
        self.environ = environ
        self.file = file
        self.values: dict[str, str] = {}
        self.doubts: dict[str, str] = {}  # names whose value may be another, with the reason
        self.opaque = ""  # the reason why any name that is not in `values` may be defined

    def copy(self) -> Scope:
        copy = Scope(self.host, self.environ, self.file)
        copy.values = self.values.copy()
        copy.doubts = self.doubts.copy()
        copy.opaque = self.opaque
        return copy

    def doubt_everything(self, reason: str) -> None:
        self.opaque = reason
        self.doubts = dict.fromkeys(self.values, reason)

    def defined(self, name: str) -> str | None:
        """What the user set `name` to, if anything."""
        if name in self.doubts:
            raise Unsure(self.doubts[name])
        value = self.values.get(name)
        if value is None and self.opaque:
            raise Unsure(self.opaque)
        return value

    def lookup(self, name: str) -> str | None:
        """What `$(name)` gives, outside any one job."""
        if name.startswith(ENVIRONMENT):
            return self.environ.get(name[len(ENVIRONMENT) :])
        value = self.defined(name)
        if value is not None:
            return value
        if name in _CHANGING or name in _CLOCK:
            raise Unsure(f"the value of $({name})")
        if name.upper() in HOST_MACROS:
            if name.upper() not in self.host.config:
                raise Unsure(f"the value of $({name})")
            return self.host.config[name.upper()]
        if name in ("islinux", "iswindows"):
            return "1" if self.lookup("opsys") == name[2:].upper() else "0"
        return self.file if name == "submit_file" else BUILT_IN.get(name)
