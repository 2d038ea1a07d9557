"""A valid policy. It is built from plain data, which is what the compiled copy stores."""

from __future__ import annotations

from ..base.plain_data import PlainData

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from ..submission.submission import Submission
    from .tables import Table

    Data = dict[str, Any]
    Template = list[str]  # text and names of placeholders in turn, beginning and ending with text
    Escape = Callable[[str, str], str]  # from a value and the text before it, to the value's text


def fill(template: Template, value_of: Callable[[str], str], escape: Escape | None = None) -> str:
    """Put values in for the placeholders."""
    text = template[0]
    for name, following in zip(template[1::2], template[2::2]):
        text += (escape(value_of(name), text) if escape else value_of(name)) + following
    return text


def stands_alone(template: Template) -> bool:
    """Whether it is one placeholder and nothing else, which then keeps its type."""
    return len(template) == 3 and not template[0] and not template[2]


class PolicyLocation(PlainData):
    """Where a rule, a check or a top-level key is written. The line is 0 for one left at its default."""

    __slots__ = ("file", "line", "name")

    def __init__(self, name: str, file: str, line: int) -> None:
        self.name = name
        self.file = file
        self.line = line


class Platform:
    def __init__(self, name: str, data: Data) -> None:
        self.name = name
        self.opsys: str = data["opsys"]
        self.arch: str = data["arch"]
        self.require: Template | None = data.get("require")
        self.is_windows = self.opsys.upper() == "WINDOWS"


def on_error_of(rule: Data, policy: Data) -> str:
    """What a rule does in doubt. One that only warns never refuses."""
    if all(name == "warn" for name, _, _ in rule["actions"]):
        return "submit"
    return str(rule.get("on_error") or ("refuse" if rule["mandatory"] else policy["on_error"]))


class RuleAction:
    """One action of a rule. `setting` is what the action's option has read."""

    def __init__(self, name: str, setting: Any, location: PolicyLocation) -> None:
        self.name = name
        self.setting = setting
        self.location = location


class Rule:
    def __init__(self, data: Data) -> None:
        self.name: str = data["name"]
        self.file: str = data["file"]
        self.line: int = data["line"]
        self.mandatory: bool = data["mandatory"]
        self.observes: bool = data["mode"] == "observe"
        self.on_error: str = data["on_error"]
        self.at_schedd: bool = data["at_schedd"]
        self.sees: str = data["sees"]  # empty if the admin has not said
        self.sees_edits = self.sees == "edited"
        # Entries, of which one must hold. Each has its conditions' settings, in the order of testing.
        self.match: list[Data] = data["match"]
        self.unless: list[Data] = data["unless"]
        self._actions = data["actions"]

    @property
    def location(self) -> PolicyLocation:
        return PolicyLocation(self.name, self.file, self.line)

    @property
    def conditions(self) -> list[tuple[str, Any]]:
        """The name and the setting of each, in its `match` and its `unless`."""
        return [condition for entry in (*self.match, *self.unless) for condition in entry.items()]

    @property
    def actions(self) -> list[RuleAction]:
        """Built when asked for: of a long policy, few rules match any one job."""
        return [
            RuleAction(name, setting, PolicyLocation(self.name, self.file, line))
            for name, setting, line in self._actions
        ]

    def without(self, *actions: str) -> Rule:
        other = Rule.__new__(Rule)
        vars(other).update(vars(self), _actions=[item for item in self._actions if item[0] not in actions])
        return other


class Policy:
    def __init__(self, data: Data, compiled_path: str = "", digest: str = "") -> None:
        self.digest = digest[:12]  # of its files, if it is the policy in force
        self.file: str = data["file"]
        self.lines: dict[str, int] = data["lines"]  # of the top-level keys and of the checks
        self.submit_host: str = data["submit_host"]  # empty for the host's own name
        self.observes: bool = data["mode"] == "observe"
        self.opt_out: dict[str, list[str]] = data["opt_out"]  # patterns for "users" and "groups"
        self.on_error: str = data["on_error"]
        self.audit: str = data["audit"]
        self.dag_nodes: str = data["dag_nodes"]
        self.platforms = {name: Platform(name, value) for name, value in data["platforms"].items()}
        self.index: Data | None = data["index"]  # of a long policy; see rules/index.py
        self.checks: dict[str, str] = data["checks"]  # only the levels that the policy names
        self.strings: list[str] = data["strings"]  # the `MY.Attributes` that its rules treat as strings
        self.stamp: bool = data["stamp"]
        self.user_defaults: bool = data["user_defaults"]
        self.export: dict[str, str] = data["export"]  # "to", and perhaps "users"
        # The rules that the export in force holds whole, and that may need the schedd to be decided.
        self.at_schedd: list[str] = data.get("at_schedd", [])
        self.tables: dict[str, Data] = data["tables"]
        self._compiled_path = compiled_path
        self._rule_data: Sequence[Data] = data["rules"]
        self._rules: dict[int, Rule] = {}

    @property
    def rules(self) -> list[Rule]:
        return [self.rule(number) for number in range(len(self._rule_data))]

    @property
    def actions(self) -> list[RuleAction]:
        return [action for rule in self.rules for action in rule.actions]

    def rule(self, number: int) -> Rule:
        if number not in self._rules:
            self._rules[number] = Rule(self._rule_data[number])
        return self._rules[number]

    def with_rules(self, rules: list[Rule]) -> Policy:
        """A copy that has only these."""
        other = Policy.__new__(Policy)
        vars(other).update(vars(self))
        other.index, other._rule_data, other._rules = None, [{}] * len(rules), dict(enumerate(rules))
        return other

    def table(self, name: str, submission: Submission | None = None) -> Table:
        from .tables import Table  # many policies have none

        return Table(self.tables[name], self._compiled_path, name, submission)

    def location(self, key: str) -> PolicyLocation:
        """Of a top-level key or a check."""
        return PolicyLocation(key, self.file, self.lines.get(key, 0))
