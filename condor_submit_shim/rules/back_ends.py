"""What a rule's parts may ask of the two back ends. Only type checkers need this module."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from ..policy.model import Template
    from ..submission.submitter import Submitter

    Setting = tuple[str, Template]  # "string", "expression", "command" or "text", and the template


class Editor(Protocol):
    """The primitive edits. JobEditor makes changes of them, and the export a transform."""

    def set(self, key: str, value: Setting) -> None:
        """Give a command or a `MY.Attribute` this value, whatever the job says."""

    def default(self, key: str, value: Setting) -> None:
        """The same, if the job as the user wrote it has no value."""

    def unset(self, key: str) -> None:
        """As if the job had not given it."""

    def append(self, key: str, kind: str, setting: object) -> None:
        """Add to the job's value: "variables" by name, "items", or an expression with "or" or "and"."""

    def warn(self, message: Template) -> None: ...

    def add_clause(self, expression: Template, unties: Sequence[str] = ()) -> None:
        """One more condition on the machine. The job stays on the host's Arch and OpSys, but for `unties`."""

    def run_on(self, platforms: list[str]) -> None:
        """Match these platforms, in place of the submit host's."""

    def refuse(self, message: Template) -> None:
        """Queue no job of the submission."""


class Schedd(Editor, Protocol):
    """One rule's share of the exported transform. Strings are ClassAd expressions over the job's ad.

    A condition is true, false, or undefined if it cannot be known. Any method may raise NotExportable.
    """

    @property
    def host(self) -> str: ...

    @property
    def account_is_known(self) -> str:
        """Whether the job's owner had an account at the time of the export."""

    def setting(self, name: str, default: str) -> str:
        """From HTCondor's configuration."""

    def quote(self, text: str) -> str:
        """A string constant."""

    def replaced(self, text: str, *steps: tuple[str, str]) -> str:
        """A string with the matches of each regular expression replaced. None may match the empty text."""

    def string(self, template: Template) -> str:
        """The text of a template."""

    def evaluated(self, template: Template) -> str:
        """An expression of the admin's."""

    def are_set(self, template: Template) -> str:
        """Whether all its placeholders have a value."""

    def for_user(self, template: Template, user: Submitter, **given: str) -> str:
        """The plain text of a template, for one user; empty if a placeholder has no value."""

    def per_user(self, what: object, value_for: Callable[[Submitter], str]) -> str:
        """What the shim would ask Unix about the job's owner; undefined if that is empty."""

    def matches(self, expression: str, globs: list[str], wildcard: str = ".", before: str = "^") -> str:
        """Whether a string ends in one of the globs, after the regular expression `before`."""

    def has(self, key: str) -> str:
        """Whether the job's author gave `key` a value."""

    def passes(self, key: str, test: dict[str, Any]) -> str:
        """Whether that value passes a test of value_tests.py."""

    def was_unset(self, key: str) -> str:
        """Whether an earlier rule has taken it away."""

    def define(self, label: str, expression: str) -> str:
        """A short name for a long expression."""

    def flag(self, label: str, expression: str) -> str:
        """Whether the job, as it arrived, meets `expression`."""

    def frozen(self, label: str, text: str) -> str:
        """A string's value in the job as it arrived."""

    def write(self, lines: list[str], *keys: str, **more: Any) -> object:
        """Lines that change these keys where the rule matches. `more` is for the transform's Edit."""

    def only_if(self, condition: str, lines: list[str]) -> list[str]:
        """The condition is tested on the job as the lines before have left it."""

    def keeping_text(self, attribute: str) -> list[str]:
        """Lines that keep the schedd from expanding `$$(...)` in a string."""

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> None: ...

    def refuse_if(self, when: str, message: str) -> None: ...

    def needs_account(self, when: str = "true") -> None:
        """Follow `on_error` for an owner whose groups the export does not have."""

    def leave_out(self, what: str, reason: str) -> None:
        """Tell the admin of something that the transform does not do."""
