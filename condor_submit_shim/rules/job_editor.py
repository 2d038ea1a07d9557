"""The shim's back end for edits. Actions and checks read one job here, and write their changes here."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import guarded, inside_string, quote, unguarded
from ..language.commands import EXPRESSION, is_attribute, spellings
from ..language.escaping import inert, list_word, literal
from ..policy.model import fill
from .edits import REFUSAL, UNDECIDED, Change, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from ..language.commands import Command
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
        except Unsure as reason:
            if self.job.macros.is_complete:  # it hangs on the rows, which an `if` does not see
                self.undecided(reason)
                return
            command = self.job.command(key)
            commands = [command, *filter(None, map(self.job.command, command.rivals))] if command else []
            names = [name.lower() for it in commands for name in (*it.spellings, *it.attributes)]
            self.set(
                key, value, unless=(*dict.fromkeys([*spellings(key), *names]),)
            )  # the real binary can test it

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
        """A +Requirements with a value replaces `requirements`, and the real binary's own clauses too."""
        attribute, known = "MY.Requirements", self.job.ignoring_unknowns()
        is_set = attribute.lower() in self.changes or known.simplify(known.text(attribute), rows=True).strip()
        return attribute if is_set else "requirements"

    @property
    def transfers_executable(self) -> bool:
        return self.value("transfer_executable")[:1] not in ("f", "F")

    # For actions and checks that work the submit language out by themselves.

    def write(self, key: str, text: str, *, public: bool = True, unless: tuple[str, ...] = ()) -> None:
        """Change a value. `public` is for text that holds nothing of the user's own."""
        self.check_veto(key)
        command = None if is_attribute(key) or unless else self.job.command(key)
        if command:
            self._make_way_for(command)
        self._store(Change(key, text, (self.location,), text if public else None, unless))
        # An attribute beats the command that would set it, so it has to follow. Where only
        # HTCondor can tell its value, the hand-over asks.
        for attribute in command.attributes if command else ():
            is_changed = self.changes.pop(attribute.lower(), None)
            expression = command.as_expression(text) if command else None
            if expression is not None and (is_changed or self._may_have(attribute)):
                self.write(attribute, expression, public=public)

    def support(self, key: str, text: str) -> None:
        """Set something that only serves another change, and that nobody needs to be told of."""
        self._store(Change(key, text, (), None))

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
        return unguarded(literal(self.fill(template, lambda value, _: guarded(inside_string(value)))))

    def _placeholder(self, name: str) -> str:
        submitter = self.submission.submitter
        return self.host if name == "host" else submitter.user if name == "user" else submitter.group

    def _spell(self, key: str, kind: str, template: Template) -> str:
        if kind == "expression":
            return self.expression(template)
        if kind == "string":
            return unguarded(literal(quote(self.fill(template, lambda value, _: guarded(value)))))
        # A command is submit language, so the admin's own $(macros) stay live.
        if key in ("arguments", "environment"):
            return self.fill(template, lambda value, before: inert(_in_list(value, before)))
        if (command := self.job.command(key)) and command.kind == EXPRESSION:
            return self.fill(template, lambda value, _: inert(inside_string(value)))
        return self.fill(template, lambda value, _: inert(value))

    def _store(self, change: Change) -> None:
        self.job.reads.update(spellings(change.key))  # what it replaces may differ from job to job
        self.changes[change.key.lower()] = change

    def _may_have(self, attribute: str) -> bool:
        """With one queue statement, an attribute that is set in vain reaches no other job."""
        is_single = len(self.submission.description.statements) == 1 and attribute != "MY.Requirements"
        return bool(
            self.job.ignoring_unknowns().spelling(attribute) or (is_single and self.job.macros.unread_part)
        )

    def _make_way_for(self, command: Command) -> None:
        """Take away the job's other commands for the same value."""
        known = self.job.ignoring_unknowns()
        known.reads.update(map(str.lower, command.attributes))
        if command.name == "container_image" and known.universe == "docker":
            raise Unsure("how to give a container_image to a job of the docker universe")
        for rival in command.rivals:
            if rival in self.changes or known.text(rival):
                self.support(rival, "")
        if command.name in ("executable", "arguments") and "shell" not in self.changes and known.uses_shell:
            self.support("arguments", f'"-c {list_word(known.simplify(known.text("shell"), rows=True))}"')
            self.support("shell", "")
            if command.name == "arguments":
                self.support("executable", "/bin/sh")
                self.support("transfer_executable", "false")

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
