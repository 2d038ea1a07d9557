"""What the shim needs to know of the submit host, learned when the policy was put in force."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Host:
    __slots__ = ("config", "launcher", "name", "version")

    def __init__(self, name: str, version: tuple[int, ...], config: Mapping[str, str], launcher: str) -> None:
        self.name = name  # in full
        self.version = version  # HTCondor's; empty if it could not be learned
        self.config = config  # the few of HTCondor's settings that matter to us
        self.launcher = launcher
