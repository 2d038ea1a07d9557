"""The shim's back end for edits. Actions and checks read one job here, and write their changes here."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import inside_string, quote
from ..language.commands import COMMANDS, EXPRESSION, as_expression, attribute_for, counterpart, spellings
from ..language.escaping import list_word, literal
from ..policy.model import fill
from .edits import REFUSAL, UNDECIDED, Change, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ..policy.model import Escape, Policy, PolicyLocation, Template
    from ..submission.job import Job
    from .back_ends import Setting

    # Changes that the real binary cannot be told to make, by their place and key, with the reason.
    Vetoes = Mapping[tuple[PolicyLocation, str], str]

# The audit record holds no arguments, environment or credentials, not even the policy's own.
_PRIVATE = ("arg", "env", "password", "secret", "token", "credential")


class JobEditor:
    def __init__(self, policy: Policy, job: Job, vetoes: Vetoes) -> None:
        self.policy = policy
        self.job = job  # as the user wrote it
        self.submission = job.submission
        self.location = policy.location("rules")  # of whatever is written next
        self.changes: dict[str, Change] = {}  # by key, in lower case
        self.notes: list[Note] = []
        self._vetoes = vetoes
        # Several rules have a say in where a job runs, so placement.py settles these after the last.
        self.clauses: list[tuple[PolicyLocation, str]] = []
        self.platforms: dict[str, str | None] = {}  # where it may run, and its build for there
        self.platforms_location = self.location
        self.choose_builds: tuple[PolicyLocation, Callable[[], None]] | None = None

    # The primitive edits, which back_ends.Editor describes.

    def set(self, key: str, value: Setting, unless: tuple[str, ...] = ()) -> None:
        public = not any(word in key.lower() for word in _PRIVATE)
        try:
            self.write(key, self._spell(key, *value), public=public, unless=unless)
        except Unsure as reason:  # the action's other keys can still be set
            self.undecided(reason)

    def default(self, key: str, value: Setting) -> None:
        try:
            if not self.job.has(key):
                self.set(key, value)
        except Unsure:  # the real binary can test it
            other = counterpart(key)
            self.set(key, value, unless=(*spellings(key), *(spellings(other) if other else ())))

    def add_clause(self, expression: Template) -> None:
        if self._matches_machines():
            self.check_veto(self.requirements_key)
            self.clauses.append((self.location, self.expression(expression)))

    def run_on(self, platforms: list[str]) -> None:
        if self._matches_machines():
            self.check_veto(self.requirements_key)
            self.platforms, self.platforms_location = dict.fromkeys(platforms), self.location

    def refuse(self, message: Template) -> None:
        self.note(REFUSAL, self.fill(message))

    # The job after the changes so far.

    def text(self, key: str) -> str:
        change = self.changes.get(key.lower())
        return change.text if change else self.job.text(key)

    def value(self, key: str) -> str:
        return self.job.expand(self.text(key)) if key.lower() in self.changes else self.job.value(key)

    @property
    def requirements_key(self) -> str:
        """+Requirements replaces `requirements`, and the real binary's own clauses with it."""
        attribute = "MY.Requirements"
        is_set = attribute.lower() in self.changes or self.job.ignoring_unknowns().text(attribute)
        return attribute if is_set else "requirements"

    @property
    def transfers_executable(self) -> bool:
        return self.value("transfer_executable")[:1] not in ("f", "F")

    # For actions and checks that work the submit language out by themselves.

    def write(self, key: str, text: str, *, public: bool = True, unless: tuple[str, ...] = ()) -> None:
        """Change a value. `public` is for text that holds nothing of the user's own."""
        self.check_veto(key)
        self.job.reads.update(spellings(key))  # what it replaces may differ from job to job
        self.changes[key.lower()] = Change(key, text, (self.location,), text if public else None, unless)
        # An attribute beats the command that would set it, so it has to follow.
        if key in COMMANDS and not unless and (attribute := attribute_for(key)):
            expression = as_expression(key, text)
            if expression is not None and (
                attribute.lower() in self.changes or self.job.ignoring_unknowns().spelling(attribute)
            ):
                self.write(attribute, expression, public=public)

    def withdraw(self, key: str) -> None:
        """Take back an earlier rule's change."""
        self.changes.pop(key.lower(), None)

    def check_veto(self, key: str) -> None:
        if self._vetoes and (reason := self._vetoes.get((self.location, key.lower()))):
            raise Unsure(reason)

    def note(self, kind: str, message: str) -> None:
        self.notes.append(Note(kind, self.location, message))

    def undecided(self, reason: Unsure | str) -> None:
        self.note(UNDECIDED, f"the shim cannot know {reason}")

    # Placeholders.

    @property
    def host(self) -> str:
        return self.policy.submit_host or self.submission.host.name

    def fill(self, template: Template, escape: Escape | None = None, **given: str) -> str:
        return fill(template, lambda name: given[name] if name in given else self._placeholder(name), escape)

    def expression(self, template: Template) -> str:
        """A ClassAd expression of the admin's, as submit language."""
        return literal(self.fill(template, lambda value, _: inside_string(value)))

    def _placeholder(self, name: str) -> str:
        submitter = self.submission.submitter
        return self.host if name == "host" else submitter.user if name == "user" else submitter.group

    def _spell(self, key: str, kind: str, template: Template) -> str:
        if kind == "expression":
            return self.expression(template)
        if kind == "string":
            return literal(quote(self.fill(template)))
        # A command is submit language, so the admin's own $(macros) stay live.
        if key in ("arguments", "environment"):
            return self.fill(template, lambda value, before: literal(_in_list(value, before)))
        if key in COMMANDS and COMMANDS[key][0] == EXPRESSION:
            return self.fill(template, lambda value, _: literal(inside_string(value)))
        return self.fill(template, lambda value, _: literal(value))

    def _matches_machines(self) -> bool:
        """If part of the description cannot be read, the rest decides, and the doubt is recorded."""
        try:
            return self.job.matches_machines
        except Unsure as reason:
            answer = self.job.ignoring_unknowns().matches_machines
            self.undecided(reason)
            return answer


def _in_list(value: str, before: str) -> str:
    return list_word(value, before.count("'") % 2 == 1) if before.startswith('"') else value
