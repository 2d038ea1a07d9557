"""What a rule's parts may ask of the two back ends. A submission never imports this module."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, Protocol

from ..classad.tree import TRUE, Expr

if TYPE_CHECKING:
    from ..base.host import Host
    from ..policy.model import Rule, Template
    from ..submission.submitter import Submitter

    Setting = tuple[str, Template]  # "string", "expression", "command" or "text", and the template


class Editor(Protocol):
    """The primitive edits. JobEditor makes changes of them, and the export transforms."""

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


class Verdict:
    """Of a condition that the schedd may be unable to decide. Both tests are true or false."""

    def __init__(self, surely: Expr, maybe: Expr | None = None) -> None:
        self.surely = surely
        self.maybe = maybe or surely

    def __and__(self, other: Verdict) -> Verdict:
        return Verdict(self.surely & other.surely, self.maybe & other.maybe)

    def __or__(self, other: Verdict) -> Verdict:
        return Verdict(self.surely | other.surely, self.maybe | other.maybe)

    def __invert__(self) -> Verdict:
        return Verdict(~self.maybe, ~self.surely)

    @staticmethod
    def all_of(verdicts: Iterable[Verdict]) -> Verdict:
        return reduce(Verdict.__and__, verdicts, Verdict(TRUE))


class Ad(Protocol):
    """A job's ad at the schedd, as expressions of classad/tree.py. Any method may raise NotExportable."""

    rule: Rule
    host: Host
    host_name: str
    account_is_known: Expr  # whether the job's owner had an account at the time of the export

    def string(self, template: Template) -> Expr:
        """The text of a template, where its placeholders have values."""

    def are_set(self, template: Template) -> Expr:
        """Whether they have."""

    def for_user(self, template: Template, user: Submitter, **given: str) -> str:
        """The plain text of a template, for one user; empty if a placeholder has no value."""

    def per_user(self, what: object, text_for: Callable[[Submitter], str]) -> Expr:
        """What the shim would ask Unix about the job's owner; undefined if that is empty."""

    def is_in_table(self, table: str, key: Expr) -> Expr: ...

    def matches(self, text: Expr, globs: list[str], wildcard: str = ".", before: str = "^") -> Expr:
        """Whether a string ends in one of the globs, after the regular expression `before`."""

    def has(self, key: str) -> Expr:
        """Whether the job's author gave `key` a value."""

    def passes(self, key: str, test: dict[str, Any]) -> Verdict:
        """Whether that value passes a test of value_tests.py."""

    def is_true(self, template: Template) -> Verdict:
        """Whether an expression of the admin's holds."""

    def was_unset(self, key: str) -> Expr:
        """Whether an earlier rule has taken it away. This is about the job as it arrived."""


class Schedd(Editor, Ad, Protocol):
    """One rule's share of the export."""

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> None: ...

    def step(self, when: Expr, values: Mapping[str, Expr | None]) -> Any:
        """Gives attributes these values, in a job that meets `when` as the steps before have left it.

        None is `undefined`, for an attribute that the job lacks.
        """

    def write(self, steps: list[Any], *keys: str, uses: Sequence[Template] = (), **more: Any) -> object:
        """Steps that change these keys where the rule matches. `more` is for the export's Edit."""

    def arrived_text(self, text: Expr) -> Expr:
        """A string's value in the job as it arrived."""

    def is_edited(self, *keys: str) -> bool:
        """Whether an earlier edit may change one of them."""

    def protect(self, *keys: str) -> None:
        """If the rule is mandatory, a job's owner cannot edit these in the queue."""

    def refuse_if(self, when: Expr, message: Expr) -> None:
        """`when` is about the job as it arrived."""

    def needs_value(self, template: Template, when: Expr, is_own: Expr) -> None:
        """Follows `on_error` if the last edit has no value: for lack of an entry, or beside the job's own."""

    def needs_account(self, *templates: Template, when: Expr = ...) -> None:
        """The same if they need the owner's groups, and the export does not have those."""

    def leave_out(self, what: str, reason: str) -> None:
        """Tells the admin of something that the export does not do."""
