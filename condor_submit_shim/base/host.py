"""What the shim needs to know of the submit host, learned when the policy was put in force."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Host:
    def __init__(
        self,
        name: str,
        version: tuple[int, ...],
        config: Mapping[str, str],
        launcher: str,
        defaults: str = "",
    ) -> None:
        self.name = name  # in full
        self.version = version  # HTCondor's; empty if it could not be learned
        self.config = config  # the few of HTCondor's settings that matter to us
        self.launcher = launcher
        self.defaults = defaults  # the `name=expression` lines of the ad of a job that asks for nothing

    def is_before(self, *version: int) -> bool:
        """An unknown version is taken for the newest."""
        return bool(self.version) and self.version < version

    def default_for(self, attribute: str) -> str | None:
        """`attribute` is in lower case."""
        return f"\n{self.defaults}".partition(f"\n{attribute}=")[2].partition("\n")[0] or None

    def for_user(self, environ: Mapping[str, str]) -> Host:
        """With the settings that the user's `_CONDOR_NAME` variables make, in any letter case."""
        own = {name[8:].upper(): value for name, value in environ.items() if name[:8].upper() == "_CONDOR_"}
        if not own:
            return self
        own |= {name[7:]: value for name, value in own.items() if name.startswith("SUBMIT.")}
        return Host(self.name, self.version, {**self.config, **own}, self.launcher, self.defaults)
