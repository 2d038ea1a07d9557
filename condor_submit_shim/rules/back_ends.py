"""What a rule's parts may ask of the two back ends. Only type checkers need this module."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ..policy.model import Rule, Template
    from ..submission.submitter import Submitter

    Setting = tuple[str, Template]  # "string", "expression" or "command", and the text


class Editor(Protocol):
    """The primitive edits. JobEditor spells them in submit language, and the export as a transform."""

    def set(self, key: str, value: Setting) -> None:
        """Give a command or a `MY.Attribute` this value, whatever the job says."""

    def default(self, key: str, value: Setting) -> None:
        """The same, if the job as the user wrote it has no value."""

    def unset(self, key: str) -> None:
        """As if the job had not given it."""

    def append(self, key: str, kind: str, setting: object) -> None:
        """Add to the job's value: "variables" by name, "items", or an expression with "or" or "and"."""

    def warn(self, message: Template) -> None: ...

    def add_clause(self, expression: Template) -> None:
        """One more condition on the machine."""

    def run_on(self, platforms: list[str]) -> None:
        """Match these platforms, in place of the submit host's."""

    def refuse(self, message: Template) -> None:
        """Queue no job of the submission."""


class Schedd(Editor, Protocol):
    """One rule's share of the exported transform. Strings are ClassAd expressions over the job's ad."""

    rule: Rule
    matched: str  # whether the rule matches

    @property
    def host(self) -> str: ...

    def setting(self, name: str, default: str) -> str:
        """From HTCondor's configuration."""

    def quote(self, text: str) -> str:
        """A string constant."""

    def string(self, template: Template, convert: Callable[[str], str] = str) -> str:
        """The text of a template, for the job's owner."""

    def fill(self, template: Template, user: Submitter, **given: str) -> str:
        """The plain text of a template, for one user."""

    def per_user(self, value_for: Callable[[Submitter], str]) -> str:
        """What the shim would ask Unix about the job's owner; undefined if that is empty."""

    def matches(self, expression: str, globs: list[str], wildcard: str = ".", before: str = "^") -> str:
        """Whether a string ends in one of the globs, after the regular expression `before`."""

    def has(self, key: str) -> str:
        """Whether the job's author gave `key` a value."""

    def define(self, name: str, expression: str) -> str:
        """A short name for a long expression."""

    def flag(self, label: str, expression: str) -> str:
        """Whether the job, as it arrived, meets `expression`."""

    def applies(self, when: str, what: str, already: str = "false") -> str:
        """A flag for `when`, unless the shim has dealt with this job. See the implementation."""

    def write(self, flag: str, *lines: str) -> None:
        """Lines of the transform, which run in the order of the rules."""

    def last_rule_wins(self, what: str, flag: str, *lines: str) -> None:
        """The same, but of the rules that set `what`, only the last that applies runs."""

    def refuse_if(self, flag: str, message: str) -> None: ...

    def leave_out(self, what: str, reason: str) -> None:
        """Tell the admin of something that the transform does not do."""
