"""The shim's back end for edits. Actions and checks read one job here, and write their changes here."""

from __future__ import annotations

from ..base.errors import NotSet, Unsure
from ..classad.quoting import quote
from ..language.commands import is_attribute, shown, spellings
from ..policy.model import fill
from ..submission import accounting
from ..submission.arguments import parse_arguments
from . import templates
from .edits import AUDIT, NOTES, OPTION, REFUSAL, UNDECIDED, WARNING, Change, Note, is_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from ..language.commands import Command
    from ..policy.model import Escape, Policy, PolicyLocation, Template
    from ..submission.job import Job
    from .back_ends import Setting

    # Changes that the real binary cannot be told to make, by their place and key, with the reason.
    Vetoes = Mapping[tuple[PolicyLocation, str], str]


class JobEditor:
    def __init__(self, policy: Policy, job: Job, vetoes: Vetoes) -> None:
        self.policy = policy
        self.job = job  # as the user wrote it
        self.submission = job.submission
        self.is_observing = False  # whether the rule under way is in observe mode
        self.location = policy.location("rules")  # of whatever is written next
        self.changes: dict[str, Change] = {}  # by key, in lower case
        self.notes: list[Note] = []
        self.kept: set[str] = set()  # macros whose own text the hand-over needs, for every job
        self.used_private = False  # whether the edit under way holds what the audit record must not
        self.said: dict[PolicyLocation, set[str]] = {}  # the messages of all jobs so far
        self._vetoes = vetoes
        self._before_rule: dict[str, Change] = {}
        # Several rules have a say in where a job runs, so placement.py settles these after the last.
        self.clauses: list[Change] = []
        self.platforms: dict[str, str | None] = {}  # where it may run, and its build for there
        self.platforms_location = self.location
        self.choose_builds: tuple[PolicyLocation, Callable[[], None]] | None = None

    def begin_rule(self) -> None:
        self._before_rule = self.changes.copy()

    def attempt(self, what: str, step: Callable[[], None]) -> None:
        """Make one edit. If it needs a value that is unknown or absent, only that edit is lost."""
        self.used_private = False
        try:
            step()
        except Unsure as reason:
            self.undecided(reason)
        except NotSet as reason:
            self.notes.append(Note(AUDIT, self.location, f"{shown(what)} is skipped: {reason}"))

    # The primitive edits, which back_ends.Editor describes.

    def set(self, key: str, value: Setting) -> None:
        self.attempt(key, lambda: self.write(key, templates.setting(self, key, *value)))

    def default(self, key: str, value: Setting) -> None:
        self.attempt(key, lambda: self.write_default(key, lambda: templates.setting(self, key, *value)))

    def unset(self, key: str) -> None:
        from .removing import unset  # like `append`, it is for few policies

        self.attempt(key, lambda: unset(self, key))

    def append(self, key: str, kind: str, setting: object) -> None:
        from .appending import append

        self.attempt(key, lambda: append(self, key, kind, setting))

    def add_clause(self, expression: Template, unties: Sequence[str] = ()) -> None:
        from ..language.default_clauses import keeping_ties  # a policy that only tags jobs has no use for it

        if self._matches_machines():
            self.check_veto(self.requirements_key)
            text = keeping_ties(self.expression(expression), unties)
            self.clauses.append(Change("", text, (self.location,), None if self.used_private else text))

    def run_on(self, platforms: list[str]) -> None:
        if self._matches_machines():
            self.check_veto(self.requirements_key)
            self.platforms, self.platforms_location = dict.fromkeys(platforms), self.location

    def warn(self, message: Template) -> None:
        self._say(WARNING, message)

    def refuse(self, message: Template) -> None:
        self._say(REFUSAL, message)

    # The job after the changes so far.

    def text(self, key: str) -> str:
        change = self.changes.get(key.lower())
        return change.text if change else self.job.text(key)

    def value(self, key: str) -> str:
        return self.job.expand(self.text(key)) if key.lower() in self.changes else self.job.value(key)

    def edited_job(self) -> Job:
        return edited(self.job, self.changes)

    @property
    def requirements_key(self) -> str:
        """A +Requirements with a value replaces `requirements`, and the real binary's own clauses too."""
        attribute, known = "MY.Requirements", self.job.ignoring_unknowns()
        change = self.changes.get(attribute.lower())
        has_value = _has_value(known, attribute, change.text) if change else known.ask(_has_value, attribute)
        return attribute if has_value else "requirements"

    @property
    def transfers_executable(self) -> bool:
        return self.value("transfer_executable")[:1] not in ("f", "F")

    # For actions and checks that work the submit language out by themselves.

    def write(self, key: str, text: str, *, public: bool = True, unless: tuple[str, ...] = ()) -> None:
        """Change a value. `public` is for text that holds nothing of the user's own."""
        self.check_veto(key)
        public = public and not self.used_private and not is_private(key)
        change = Change(key, text, (self.location,), text if public else None, unless)
        if command := None if is_attribute(key) or unless else self.job.command(key):
            self._write_command(command, change)
        else:
            self._store(change)

    def write_default(self, key: str, spell: Callable[[], str]) -> None:
        command = self.job.command(key)
        earlier = self.changes.get(command.name if command else key.lower())
        try:
            if (earlier and not earlier.text) or not self.job.has(key):
                self.write(key, spell())
        except Unsure:
            if self.job.macros.is_complete:  # it hangs on the rows, which an `if` does not see
                raise
            commands = [command, *filter(None, map(self.job.command, command.rivals))] if command else []
            names = [name.lower() for it in commands for name in (*it.spellings, *it.attributes)]
            self.write(key, spell(), unless=(*dict.fromkeys([*spellings(key), *names]),))

    def support(self, key: str, text: str) -> None:
        """Set something that only serves another change, and that nobody needs to be told of."""
        self._store(Change(key, text, (), None))

    def add_options(self, words: list[str]) -> None:
        if words:
            self.notes.append(
                Note(OPTION, self.location, "\0".join(words), None if not self.used_private else words[0])
            )
        if words and not self.is_observing:
            self.submission.arguments.options |= parse_arguments(words).options

    def withdraw(self, key: str) -> None:
        """Take back an earlier rule's change."""
        self.changes.pop(key.lower(), None)

    def check_veto(self, key: str) -> None:
        if self._vetoes and (reason := self._vetoes.get((self.location, key.lower()))):
            raise Unsure(reason)

    def note(self, kind: str, message: str) -> None:
        self.notes.append(Note(kind, self.location, message, "(not recorded)" if self.used_private else None))

    def undecided(self, reason: Unsure | str) -> None:
        self.notes.append(Note(UNDECIDED, self.location, f"the shim cannot know {reason}"))

    # Placeholders.

    @property
    def host(self) -> str:
        return self.policy.submit_host or self.submission.host.name

    def fill(self, template: Template, escape: Escape | None = None, **given: str) -> str:
        """Raises NotSet."""
        return fill(template, lambda name: self.placeholder(name, given), escape)

    def expression(self, template: Template) -> str:
        """A ClassAd expression of the admin's, as submit language."""
        return templates.setting(self, "", "expression", template)

    def placeholder(self, name: str, given: Mapping[str, str] | None = None) -> str:
        if given and name in given:
            return given[name]
        if name in ("user", "group", "host"):
            return self.host if name == "host" else str(getattr(self.submission.submitter, name))
        from .placeholders import resolve  # many policies have no others

        value = resolve(name, self._as_earlier_rules_left_it(), self.policy, given)
        self.used_private |= value.is_private
        return value

    def _as_earlier_rules_left_it(self) -> Job:
        return edited(self.job, self._before_rule).with_live_counters()

    def _say(self, kind: str, template: Template) -> None:
        from .placeholders import message

        job, said = self._as_earlier_rules_left_it(), self.said.setdefault(self.location, set())
        if len(said) >= NOTES:  # no more wordings are kept, so they need not tell jobs apart
            job = job.with_reads(set())
        self.notes.append(note := Note(kind, self.location, *message(template, job, self.policy)))
        if len(said) < NOTES:
            said.add(note.message)

    def _store(self, change: Change) -> None:
        self.kept.update(
            spellings(change.key), accounting.COMMANDS if change.key in accounting.ATTRIBUTES else ()
        )
        self.changes[change.key.lower()] = change

    def _write_command(self, command: Command, change: Change) -> None:
        from . import consequences  # many policies set only attributes

        text, public = change.text, change.public is not None
        following = {}
        if text and command.name in accounting.HALVES:
            following = consequences.accounting_after(command, text, self.edited_job(), self.changes)
        self.kept.update(map(str.lower, command.attributes))
        for key, value in consequences.making_way(command, self.job, self.changes):
            self.support(key, value)
        self._store(change)
        # An attribute beats the command that would set it, so it has to follow. Where only
        # HTCondor can tell its value, the hand-over asks.
        expression = command.as_expression(text) if text else None
        for attribute in command.attributes:
            is_changed = self.changes.pop(attribute.lower(), None)
            if expression is not None and (is_changed or consequences.may_have(self.job, attribute)):
                self.write(attribute, expression, public=public)
        for attribute, value in following.items():
            self.write(attribute, quote(value), public=public)
        if text and (doubt := consequences.doubt_about(command, self.job, self.changes)):
            self.undecided(doubt)

    def _matches_machines(self) -> bool:
        """If part of the description cannot be read, the rest decides, and the doubt is recorded."""
        try:
            return self.job.matches_machines
        except Unsure as reason:
            answer = self.job.ignoring_unknowns().matches_machines
            self.undecided(reason)
            return answer


def _has_value(job: Job, key: str, text: str | None = None) -> bool:
    return bool(job.simplify(job.text(key) if text is None else text, rows=True).strip())


def edited(job: Job, changes: dict[str, Change]) -> Job:
    """The job as these changes leave it."""
    texts = {name: change.text for name, change in changes.items() if not change.unless}
    commands = [job.command(name) for name in texts if not is_attribute(name)]
    beaten = {attribute.lower(): "" for command in commands if command for attribute in command.attributes}
    return job.with_texts(beaten | texts)
