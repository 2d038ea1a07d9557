"""The shim's back end for edits. Actions and checks turn what a rule says into changes to one job."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import NotSet, Unsure
from ..job.changes import Change
from ..job.privacy import has_read_a_secret
from ..job.universe import matches_machines
from ..language.commands import columns_of, is_attribute, is_private, shown
from ..policy.model import PolicyLocation
from ..submission.arguments import parse_arguments
from .draft import Draft
from .notes import AUDIT, OPTION, REFUSAL, WARNING, Note
from .templates import Filler

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from ..job.job import Job
    from ..language.commands import Command
    from ..policy.model import Policy, Rule, Template
    from .back_ends import Setting

    # Changes that cannot be made, by their place and their key in lower case, with the reason.
    Vetoes = Mapping[tuple[PolicyLocation, str], Unsure]

# The keys on which it depends where a job runs and is charged, whichever rule changes them.
ROUTING = ("universe", "my.jobuniverse", "grid_resource", "my.gridresource", "nice_user")
_NOWHERE = PolicyLocation("rules", "", 0)


class JobEditor:
    def __init__(
        self,
        policy: Policy,
        job: Job,
        with_defaults: Job,
        vetoes: Vetoes,
        route: Mapping[str, Change] | None = None,
    ) -> None:
        """`route` has the changes that the rules will make to the keys of ROUTING."""
        self.policy = policy
        self.submission = job.submission
        self.vetoes = vetoes
        self.draft = Draft(job.expansion.reads)
        self.as_written = job
        self.job = with_defaults  # as the user submits it
        self.edited = job.edited(self.draft.changes)  # as the changes so far leave it
        self.routed = with_defaults.edited(route) if route else with_defaults  # ask this where it will run
        self.filler = Filler(policy, with_defaults)
        self.rule: Rule | None = None  # the one under way
        self.location = _NOWHERE  # of whatever is written next

    @property
    def seen(self) -> Job:
        """The job as the conditions of the rule under way saw it."""
        return self.filler.job if self.rule and self.rule.sees_edits else self.job

    def attempt(self, what: str, step: Callable[[], None]) -> None:
        """Make one edit. If it needs a value that is unknown or absent, only that edit is lost."""
        self.filler.used_private = False
        try:
            step()
        except Unsure as reason:
            self.undecided(reason)
        except NotSet as reason:
            self.draft.notes.append(Note(AUDIT, self.location, f"{shown(what)} is skipped: {reason}"))

    # The primitive edits, which back_ends.Editor describes.

    def set(self, key: str, value: Setting) -> None:
        if not self._is_spared(key):
            self.attempt(key, lambda: self._set(key, value))

    def default(self, key: str, value: Setting) -> None:
        if not self._is_spared(key):
            self.attempt(key, lambda: self._default(key, value))

    def unset(self, key: str) -> None:
        from .removing import unset  # like `append`, it is for few policies

        self.attempt(key, lambda: unset(self, key))

    def append(self, key: str, kind: str, setting: object) -> None:
        from .appending import append

        self.attempt(key, lambda: append(self, key, kind, setting))

    def add_clause(self, expression: Template, unties: Sequence[str] = ()) -> None:
        from ..language.default_clauses import keeping_ties  # a policy that only tags jobs has no use for it

        if matches_machines(self.routed):
            self.check_veto(self.requirements_key)
            text = keeping_ties(self.filler.expression(expression), unties)
            public = None if self.filler.used_private else text
            self.draft.new_placement().clauses.append(Change("", text, (self.location,), public))

    def run_on(self, platforms: list[str]) -> None:
        if matches_machines(self.routed):
            self.check_veto(self.requirements_key)
            placement = self.draft.new_placement()
            placement.platforms, placement.location = dict.fromkeys(platforms), self.location

    def warn(self, message: Template) -> None:
        self.draft.notes.append(Note(WARNING, self.location, *self.filler.message(message)))

    def refuse(self, message: Template) -> None:
        self.draft.notes.append(Note(REFUSAL, self.location, *self.filler.message(message)))

    # For actions and checks that work a value out by themselves.

    @property
    def requirements_key(self) -> str:
        """A +Requirements with a value replaces `requirements`, and the real binary's own clauses too."""
        return "MY.Requirements" if self.edited.gives("MY.Requirements") else "requirements"

    def write(self, key: str, value: str, public: str | None) -> None:
        """`public` is what the audit record may show: nothing of the user's own."""
        self.check_veto(key)
        is_shown = public is not None and not self.filler.used_private and not is_private(key)
        change = Change(key, value, (self.location,), public if is_shown else None)
        change.is_private = self.filler.used_private or (
            public != value and has_read_a_secret(self.edited, self.draft.reads)
        )
        if command := None if is_attribute(key) else self.job.command(key):
            from .consequences import write_command  # many policies set only attributes

            write_command(self, command, change)
        else:
            self.draft.store(change)

    def write_default(self, key: str, value: str, public: str | None) -> None:
        try:
            self.write(key, value, public)
        except Unsure as reason:  # a default that contradicts the job has no gap to fill
            if reason.code is not reasons.CONTRADICTION:
                raise

    def for_lack_of(self, missing: NotSet, *keys: str) -> NotSet | Unsure:
        """A value that is meant to win is missing. That is a doubt, unless there is nothing to win over."""
        if missing.no_entry:
            return missing.no_entry
        for key in keys:
            if self.job.has(key) and not self._is_replaced(key):
                return Unsure(reasons.NO_REPLACEMENT, key=shown(key), placeholder=missing.placeholder)
        return missing

    def support(self, key: str, value: str) -> None:
        """Set something that only serves another change, and that nobody needs to be told of."""
        self.draft.store(Change(key, value))

    def add_options(self, words: list[str]) -> None:
        if not words:
            return
        added, arguments = parse_arguments(words), self.submission.arguments
        problem = self.submission.obstacle_to_a_factory() if added.asks_for_a_factory else ""
        if added.spools and self.edited.is_true("hold"):
            problem = "a job with hold = true cannot be spooled"
        if problem:
            raise Unsure(reasons.CONTRADICTION, rule=self.location.name, key="options", problem=problem)
        public = words[0] if self.filler.used_private else None
        self.draft.notes.append(Note(OPTION, self.location, "\0".join(words), public))
        if not (self.rule and self.rule.observes):
            arguments.options |= added.options

    def check_veto(self, key: str) -> None:
        if self.vetoes and (reason := self.vetoes.get((self.location, key.lower()))):
            raise reason.again()

    def note(self, kind: str, message: str) -> None:
        public = "(not recorded)" if self.filler.used_private else None
        self.draft.notes.append(Note(kind, self.location, message, public))

    def undecided(self, reason: Unsure) -> None:
        self.draft.notes.append(Note.undecided(self.location, reason))

    def _is_spared(self, key: str) -> bool:
        if "spares-dagman" not in columns_of(key):
            return False
        from .dagman_job import harm_of

        if harm := harm_of(key, self.routed, self.rule):
            self.note(AUDIT, f"{shown(key)} is skipped: {harm}")
        return bool(harm)

    def _is_replaced(self, key: str) -> bool:
        """By an earlier rule. This rule's own `rewrite` would leave the job's value standing."""
        command = self.job.command(key)
        names = [command.name, *command.attributes] if command else [key]
        changes = filter(None, map(self.draft.change, names))
        return any(self.location.name not in [at.name for at in change.locations] for change in changes)

    def _default(self, key: str, setting: Setting) -> None:
        command = self.job.command(key)
        if earlier := self.draft.change(command.name if command else key):
            is_taken_away = not earlier.value
        else:  # an `unset` of this very rule has withdrawn the edit that it saw
            is_taken_away = self.seen is not self.job and not self.edited.has(key)
        has_a_gap = is_taken_away or not self.seen.has(key)
        if has_a_gap and not (command and self._is_settled_otherwise(command)):
            self.write_default(key, *self.filler.setting(key, *setting))

    def _is_settled_otherwise(self, command: Command) -> bool:
        """The job lacks the command, and has something else that a value for it would undo."""
        others = command.listed("yields")
        if "-spool" in others:
            return self.submission.arguments.spools
        has_another = any(self.seen.has(other) and self.edited.has(other) for other in others)
        return has_another or any(map(self.routed.is_true, command.listed("beats")))

    def _set(self, key: str, setting: Setting) -> None:
        try:
            value, public = self.filler.setting(key, *setting)
        except NotSet as missing:
            raise self.for_lack_of(missing, key) from None
        command = self.job.command(key)
        may_be_a_cap = self.rule and any("job" in entry for entry in self.rule.match)
        if value and self.rule and (may_be_a_cap or (command and command.unit)):
            from .caps import set_within_limit  # a rule that only tags jobs has no use for it

            if set_within_limit(self, self.rule, key, value, public):
                return
        self.write(key, value, public)
