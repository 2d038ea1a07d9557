"""The schedd's back end for edits: rules/back_ends.py describes each method."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from ...base.errors import NotExportable
from ...classad.tree import (
    FALSE,
    TRUE,
    UNDEFINED,
    WORD,
    Expr,
    any_of,
    constant,
    fn,
    joined,
    list_of,
    name,
    parsed,
    word,
)
from ...language.commands import columns_of, command_for, shown
from ...language.default_clauses import PLATFORM_TIES, hidden, keeping_ties
from ...policy.placeholders import as_written
from ...rules import dagman_job
from ...rules.accounting.at_schedd import CHARGES_ITS_OWNER, asked_user, has_nice_user
from ...rules.narrowing import WATCHED
from ...rules.placement import any_of as any_platform
from ...rules.placement import is_platform
from . import requirements, stamp
from .additions import SPOOLED, Additions
from .attributes import attribute_of, attributes_behind, cannot_tell_if_given, resource_of
from .conditions import Conditions
from .edits import (
    PLATFORMS,
    REFUSAL,
    UNTYING,
    WARNING,
    Draft,
    Edit,
    ExportedRule,
    Statement,
    Step,
    arrived,
    arrived_text,
    assign,
    has_flag,
)
from .images import TAKES_AN_IMAGE, setting_image
from .job_values import job_value
from .placeholders import as_it_is, mentioned_in, needs_groups
from .requirements import MATCHES_MACHINES, REQUIREMENTS
from .settings import Change, Settings
from .strings import is_absent

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...rules.back_ends import Setting

_NEW_ACCOUNT = "the schedd does not know your account's groups yet; try again later, or tell your admin"


class ScheddEditor(Conditions):
    """Turns the actions of one rule into edits."""

    def __init__(self, draft: Draft, exported: ExportedRule) -> None:
        super().__init__(draft, exported)
        self._settings = Settings(draft)
        self._additions = Additions(draft, exported.is_for_marked_jobs)
        self.edits: list[Edit] = []
        self.what = ""  # the action or the key under way

    # The primitive edits.

    def set(self, key: str, value: Setting) -> None:
        if value == ("command", [""]):
            self.unset(key)
            return
        with self._editing(key, self._settings.looks_made(key, value)):
            when = self._set(key, value, TRUE)
            is_own = TRUE
            with suppress(NotExportable):
                is_own = arrived(job_value(key, self.host).is_given) & ~self._is_replaced(key)
            self.needs_value(value[1], when, is_own)

    def default(self, key: str, value: Setting) -> None:
        with self._editing(key, self._settings.looks_made(key, value)):
            found = job_value(key, self.host, as_written=False)
            if found.may_be_default != FALSE:
                if self._settings.looks_made(key, value) == found.may_be_default:
                    return  # HTCondor gives the same
                setting = f"JOB_DEFAULT_{attribute_of(key).upper()}"
                way_out = f"; set {setting} in HTCondor's configuration" if resource_of(key) else ""
                raise NotExportable(f"{cannot_tell_if_given(key)}{way_out}")
            lacks_it = ~self.is_given(key, found) & ~self.has_a_stray_group(key)
            if "blank" in columns_of(key):  # in a job from the shim, that value is the user's
                lacks_it &= self._draft.is_fresh
            if self.rule.sees_edits:
                lacks_it = self._draft.so_far(self._exported, lacks_it)
            lacks_it |= self.was_unset(key)
            if attribute_of(key) == "AcctGroup":
                lacks_it &= ~has_nice_user(self.host)
            self._set(key, value, lacks_it)

    def unset(self, key: str) -> None:
        attribute = attribute_of(key)
        is_gone = is_absent(attribute) if attribute and not self.host.default_for(attribute.lower()) else TRUE
        if key == "accounting_group_user":  # beside a group, the owner stands in for it
            is_gone = fn.identicalMember(asked_user(), list_of(["", name("Owner")]))
        with self._editing(key, is_gone):
            change = self._settings.remove(key)
            self._settings.take_retries_away(key, change)
            self._follow_request(key, change, may_grow=change.value is not None)
            self._make(key, change, looks_made=is_gone)
            applies = self._exported.matched & (TRUE if self.rule.mandatory else self._draft.is_fresh)
            self._draft.taken_away[attribute.lower()] = self.was_unset(key) | applies
            if key == "accounting_group":
                self._note_overridden_user(applies)

    def append(self, key: str, kind: str, setting: Any) -> None:
        with self._editing(key):
            looks_made, command = TRUE, command_for(key)
            templates = setting
            if kind in ("or", "and"):
                change, looks_made = self._additions.operand(key, kind, setting)
                templates = [setting]
            elif kind == "variables":
                change, templates = self._additions.variables(setting), setting.values()
            elif command and command.name == "arguments":
                change = self._additions.arguments(setting)
            else:
                change = self._additions.items(key, setting)
                if attribute_of(key) == "TransferInput" and not all("://" in item[0] for item in setting):
                    self.leave_out(f"{shown(key)} under -spool", SPOOLED)
            self._make(key, change, *templates, looks_made=looks_made, adds=kind)
            self._note_value(key, change.is_set)

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> None:
        has_one = ~is_absent(attribute_of(key)) if attribute_of(key) else TRUE
        with self._editing(key, has_one):
            change = self._additions.rewrite(key, steps)
            edit = self._make(key, change, *(to for _, to in steps), looks_made=has_one, is_repeatable=True)
            edit.reads |= edit.writes
            edit.is_per_job = True

    def add_clause(self, expression: Template, unties: Sequence[str] = ()) -> None:
        with self._editing("MY.Requirements", what="require"):
            spellings = [self.placeholders.stored(template)[0] for template in _spellings(expression, unties)]
            self._untie(unties, MATCHES_MACHINES)
            self._require(expression, requirements.pattern_for(*spellings))

    def run_on(self, platforms: list[str]) -> None:
        chosen = [self._draft.policy.platforms[platform] for platform in platforms]
        tests = [is_platform(platform, "\1".join) for platform in chosen]
        spellings = [
            self.placeholders.stored(spelling)[0]
            for test in tests
            for spelling in _spellings(test.split("\1"))
        ]
        one = joined("(?:", requirements.pattern_for(*spellings), ")")
        # DAGMan's own job, and a local one, run on this host, even if they come from Windows.
        from_windows = requirements.RUNS_HERE & requirements.mention(r'\(TARGET\.OpSys == "WINDOWS"\)')
        self._untie(PLATFORM_TIES, MATCHES_MACHINES | from_windows)
        # `builds` may have narrowed it to some of these platforms.
        edit = self._require(any_platform(tests).split("\1"), joined(r"\((?:", one, r"(?: \|\| )?)+\)|", one))
        if not any(platform.is_windows for platform in chosen):
            login = requirements.WINDOWS_LOGIN
            edit.steps.append(requirements.without(login, requirements.mention("HasWindowsRunAsOwner")))
        edit.phase = PLATFORMS
        for earlier in self._draft.edits:  # of the rules that match, only the last counts
            if earlier.phase == PLATFORMS:
                earlier.when &= ~self._draft.has_applied(self._exported)
                earlier.reads |= self._exported.reads

    def warn(self, message: Template) -> None:
        text = joined(self._message(message), f" [{self.rule.name}]")
        if any(edit.what == "warn" for edit in self._draft.edits):
            text = joined(word("$(Shim_warned:false)").then(joined(name(WARNING), " "), ""), text)
        steps = [Step(TRUE, [assign(WARNING, text)])]
        for earlier in (edit for edit in self._draft.edits if edit.what == "warn" and edit.steps):
            earlier.steps[0].statements[1:] = [Statement("MACRO", "Shim_warned", TRUE)]
        when = TRUE if self._exported.needs_schedd else self._draft.is_fresh
        self.edits.append(Edit(self._exported, "warn", steps, when, reads=text.reads - {WARNING.lower()}))
        self.edits[-1].says = self._message(stamp.in_public(message))

    def refuse(self, message: Template) -> None:
        self.refuse_if(TRUE, self._message(message))
        self.edits[-1].says = self._message(stamp.in_public(message))

    # For actions that spell their own steps.

    def write(self, steps: list[Step], *keys: str, uses: Sequence[Template] = (), **more: Any) -> Edit:
        edit = Edit(self._exported, self.what, steps, writes=attributes_behind(*keys), **more)
        edit.reads = edit.reads | self.placeholders.reads(*uses)
        self.edits.append(edit)
        return edit

    def step(self, when: Expr, values: Mapping[str, Expr | None]) -> Step:
        statements = [
            assign(attribute, value) if value else Statement("DEFAULT", attribute, UNDEFINED)
            for attribute, value in values.items()
        ]
        return Step(when, statements)

    def arrived_text(self, text: Expr) -> Expr:
        return arrived_text(text)

    def is_edited(self, *keys: str) -> bool:
        return any(
            edit.steps and edit.writes & attributes_behind(*keys)
            for edit in (*self._draft.edits, *self.edits)
        )

    def protect(self, *keys: str) -> None:
        if self.rule.mandatory:
            self._exported.protects += map(attribute_of, keys)

    def refuse_if(self, when: Expr, message: Expr, now: Expr = TRUE) -> None:
        is_first = TRUE  # of several refusals, the first stands
        if any(edit.what == "refuse" for edit in (*self._draft.edits, *self.edits)):
            is_first = fn.isUndefined(name(REFUSAL))
        step = Step(now & is_first, [assign(REFUSAL, joined(message, f" [{self.rule.name}]"))])
        if when & now != FALSE:
            self.edits.append(
                Edit(self._exported, "refuse", [step], when, reads=(when & now).reads, says=message)
            )

    def needs_value(self, template: Template, when: Expr, is_own: Expr) -> None:
        if self._is_strict and len(template) > 1:
            lacks_it = ~self.placeholders.are_set(template, view=as_it_is)
            is_known = self.account_is_known if needs_groups(*template[1::2]) else TRUE
            missing = self.placeholders.lack_an_entry(template) | (lacks_it & is_known & is_own)
            names = " or ".join(map(as_written, template[1::2]))
            self._refuse_before(
                when, missing, f"the schedd finds no value for {names}; this site refuses such jobs"
            )

    def needs_account(self, *templates: Template, when: Expr = TRUE) -> None:
        is_needed = any(needs_groups(*template[1::2]) for template in templates)
        if is_needed and self._is_strict and self.rule.mandatory:
            self._refuse_before(self._draft.is_fresh & ~self.account_is_known & when, TRUE, _NEW_ACCOUNT)

    def leave_out(self, what: str, reason: str) -> None:
        self._exported.gaps.append((what, reason))

    def only_in_the_shim(self, what: str, reason: str, keys: list[str], looks_made: Expr) -> None:
        self.leave_out(what, reason)
        self.edits.append(
            Edit(self._exported, what, [], looks_made=looks_made, writes=attributes_behind(*keys))
        )

    @contextmanager
    def _editing(self, key: str, looks_made: Expr = TRUE, what: str = "") -> Iterator[None]:
        """What cannot be exported costs only this key."""
        self.what, done = what or shown(key), len(self.edits)
        try:
            yield
        except NotExportable as reason:
            del self.edits[done:]
            self.only_in_the_shim(self.what, str(reason), [] if what else [key], looks_made)

    def _set(self, key: str, value: Setting, when: Expr) -> Expr:
        """Returns the jobs that it is for."""
        is_default, looks_made = when != TRUE, self._settings.looks_made(key, value)
        if dagman_job.is_spared(key, self.rule):
            when &= ~parsed(dagman_job.IN_AD)
        if key == "container_image":
            change = setting_image(value[1], self.host)
            when &= TAKES_AN_IMAGE if is_default else name("JobUniverse").same(5)
            self._untie(["OpSys"], when & TAKES_AN_IMAGE)
        else:
            change = self._settings.assign(key, value)
        if limit := None if is_default else self.cap_on(key):
            change = self._settings.capped(key, change, limit)
            looks_made |= self._settings.looks_capped(key, change)
        elif not is_default:
            self._settings.take_retries_away(key, change)
        # A job that is above a limit has the clause, and so has one with HTCondor's default size.
        has_the_clause = bool(limit) or (is_default and "blank" in columns_of(key))
        self._follow_request(key, change, may_grow=not has_the_clause)
        edit = self._make(key, change, value[1], when=when, looks_made=looks_made)
        # The user is set beside the group that the job asks for. And a job that inherits a
        # default would be spared it, and so what has to be derived from it.
        is_derived_from = len(change.steps) > 1 or len(change.steps[0].statements) > 1
        edit.is_per_job = key == "accounting_group_user" or (is_default and is_derived_from)
        self._note_value(key, when & change.is_set)
        return when

    def _make(self, key: str, change: Change, *templates: Template, when: Expr = TRUE, **more: Any) -> Edit:
        steps = [Step(change.is_set & ~change.obstacle & step.when, step.statements) for step in change.steps]
        edit = self.write(steps, key, uses=templates, when=when, mentions=change.mentions, **more)
        self.needs_account(*templates, when=when)
        if self._is_strict:
            is_open = ~change.is_set & self.placeholders.have_no_value_yet(*templates)
            doubt = (change.is_set & change.obstacle) | change.doubt | is_open
            self._refuse_before(
                when, doubt, f"the schedd cannot give this job the {self.what} that this site demands"
            )
        return edit

    def _refuse_before(self, when: Expr, now: Expr, message: str) -> None:
        """The refusal goes before the last change, after which the job would look different."""
        count = len(self.edits)
        self.refuse_if(when, constant(message), now)
        changes = [at for at, edit in enumerate(self.edits) if edit.writes]
        if changes and len(self.edits) > count:
            self.edits.insert(changes[-1], self.edits.pop())

    def _follow_request(self, key: str, change: Change, may_grow: bool) -> None:
        """Has the requirements follow a request, where it may come to need a clause, or cease to."""
        if not (resource := resource_of(key)):
            return
        value, least = change.value, int(resource.lower() in ("cpus", "memory"))
        is_number = value is not None and value.kind == WORD and value.head.isdigit()
        is_small = bool(value and is_number and int(value.head) <= least)
        may_grow, may_shrink = may_grow and not is_small, is_small or not is_number
        if may_grow or may_shrink:
            requests = self._draft.requests
            resource = next((known for known in requests if known.lower() == resource.lower()), resource)
            grows, shrinks = requests.get(resource, (False, False))
            requests[resource] = (grows or may_grow, shrinks or may_shrink)
            for step in change.steps:
                step.statements.append(Statement("MACRO", requirements.changed_flag(resource), TRUE))

    def _require(self, template: Template, pattern: Expr) -> Edit:
        clause, obstacle = self.placeholders.stored(template)
        adding = requirements.combined(REQUIREMENTS, "&&", clause)
        is_repeated = any(adding in step.statements for edit in self._draft.edits for step in edit.steps)
        is_new = ~requirements.has_clause(pattern)
        if not is_repeated:
            is_new = self._draft.is_fresh | is_new if self._exported.is_for_marked_jobs else TRUE
        change = Change([Step(is_new, [adding])], self.placeholders.can_store(template), obstacle)
        change.mentions = mentioned_in(template)
        says = stamp.clause_of(template, self.placeholders)
        return self._make("MY.Requirements", change, template, when=MATCHES_MACHINES, adds="and", says=says)

    def _untie(self, ties: Iterable[str], when: Expr) -> None:
        if steps := requirements.untying(ties):
            if has_flag(self._exported.matched & when):
                raise NotExportable("a job's platform is freed before any rule's edits can be seen")
            self.write(steps, "MY.Requirements", when=when, adds="and", phase=UNTYING)

    def _message(self, template: Template) -> Expr:
        """A key that every entry of the rule's `match` tests is sure to be set."""
        tested = [
            {f"job.{key}" for key in entry.get("job", ()) if self.was_unset(key) == FALSE}
            for entry in self.rule.match
        ]
        return self.placeholders.message(template, set.intersection(*tested) if tested else set())

    def _is_replaced(self, key: str) -> Expr:
        earlier = [edit for edit in self._draft.edits if edit.writes & attributes_behind(key)]
        return arrived(any_of(self._draft.has_applied(edit.rule) & edit.when for edit in earlier))

    def _note_overridden_user(self, is_group_unset: Expr) -> None:
        """For `was_unset`. A user that `accounting` has overridden goes with the group, and stays away."""
        if any("acctgroupuser" in edit.writes for edit in self._draft.edits):
            is_unset = is_group_unset & self._draft.so_far(self._exported, CHARGES_ITS_OWNER)
            self._draft.taken_away["acctgroupuser"] = self.was_unset("accounting_group_user") | is_unset

    def _note_value(self, key: str, when: Expr) -> None:
        """For `was_unset`."""
        if (before := self.was_unset(key)) != FALSE:
            is_given = self._draft.has_applied(self._exported) & when
            self._draft.taken_away[attribute_of(key).lower()] = before & ~is_given


def _spellings(template: Template, unties: Sequence[str] = ()) -> list[Template]:
    """The shim hides some of a clause's machine attributes from condor_submit."""
    clause = "\1".join(template[::2])
    texts = [clause] + [
        hidden(text, lambda attribute: attribute.lower() in names)  # noqa: B023
        for names in (WATCHED - {"cpus", "gpus"}, WATCHED)
        for text in (clause, keeping_ties(clause, unties))
    ]
    spellings = [list(template) for _ in texts]
    for spelling, text in zip(spellings, texts):
        spelling[::2] = text.split("\1")
    return spellings
