"""A valid policy. It is built from plain data, which is what the compiled copy stores."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Data = dict[str, Any]
    Cause = tuple[str, int]  # a rule's or a check's name, and its line in the policy
    Template = list[str]  # text and names of placeholders in turn, beginning and ending with text


class Platform:
    __slots__ = ("arch", "name", "opsys", "require")

    def __init__(self, name: str, data: Data) -> None:
        self.name = name
        self.opsys: str = data["opsys"]
        self.arch: str = data["arch"]
        self.require: Template | None = data.get("require")


class Rule:
    __slots__ = ("actions", "line", "mandatory", "match", "name", "observes", "unless")

    def __init__(self, data: Data) -> None:
        self.name: str = data["name"]
        self.line: int = data["line"]
        self.mandatory: bool = data["mandatory"]
        self.observes: bool = data["mode"] == "observe"
        self.match: dict[str, list[str]] = data["match"]
        self.unless: dict[str, list[str]] = data["unless"]
        self.actions: list[tuple[str, Any, int]] = data["actions"]  # name, setting and line


class Policy:
    __slots__ = (
        "audit",
        "checks",
        "dag_nodes",
        "file",
        "lines",
        "observes",
        "on_error",
        "opt_out",
        "platforms",
        "rules",
        "submit_host",
    )

    def __init__(self, data: Data) -> None:
        self.file: str = data["file"]
        self.lines: dict[str, int] = data["lines"]  # of the top-level keys and of the checks
        self.submit_host: str = data["submit_host"]  # empty for the host's own name
        self.observes: bool = data["mode"] == "observe"
        self.opt_out: dict[str, list[str]] = data["opt_out"]  # patterns for "users" and "groups"
        self.on_error: str = data["on_error"]
        self.audit: str = data["audit"]
        self.dag_nodes: str = data["dag_nodes"]
        self.platforms = {name: Platform(name, value) for name, value in data["platforms"].items()}
        self.rules = [Rule(rule) for rule in data["rules"]]
        self.checks: dict[str, str] = data["checks"]  # only the levels that the policy names

    @property
    def refuses_on_error(self) -> bool:
        return self.on_error == "refuse" and not self.observes

    def cause(self, key: str) -> Cause:
        return key, self.lines.get(key, 0)
