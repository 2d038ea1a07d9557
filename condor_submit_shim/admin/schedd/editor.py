"""The schedd's back end for edits: rules/back_ends.py describes each method."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...base.errors import NotExportable
from ...base.globs import is_pattern
from ...language.commands import shown
from ...language.default_clauses import PLATFORM_TIES, hidden, keeping_ties
from ...rules.narrowing import WATCHED
from ...rules.placement import any_of, is_platform
from . import requirements, syntax
from .additions import Additions
from .attributes import DEFAULTS, attribute_of, attributes_behind
from .derived import has_derived
from .expressions import Expressions
from .placeholders import Placeholders
from .settings import Settings
from .syntax import only_if, regex_for, replaced, string
from .transform import REFUSAL, WARNING, Edit, ExportedRule, Transform
from .value_tests import ValueTests

if TYPE_CHECKING:
    from ...policy.model import Template
    from ...rules.back_ends import Setting
    from ...rules.value_tests import Test
    from ...submission.submitter import Submitter

_MATCHES_MACHINES = "!member(JobUniverse, {7, 9, 12})"


class ScheddEditor:
    """Writes one rule into the transform."""

    def __init__(self, transform: Transform, rule: ExportedRule) -> None:
        self._out = transform
        self._rule = rule
        self._values = Placeholders(transform)
        self._expressions = Expressions(transform, self._values)
        self._settings = Settings(transform, self._values, self._expressions)
        self._additions = Additions(transform, self._values, self._expressions)
        self.edits: list[Edit] = []
        self.define, self.flag, self.frozen = transform.define, transform.flag, transform.frozen
        self.string, self.evaluated, self.are_set = (
            self._values.string,
            self._values.evaluated,
            self._values.are_set,
        )
        self.for_user = self._values.for_user

    # The primitive edits.

    def set(self, key: str, value: Setting, when: str = "true") -> None:
        with self.editing(key, looks_made := self._settings.looks_made(key, value)):
            lines = self._settings.assign(key, value)
            # The user is set beside the group that the job asks for. And a job that inherits a
            # default would be spared it, and so what has to be derived from it.
            is_per_job = key == "accounting_group_user" or (when != "true" and has_derived(key))
            reads = self._values.reads(value[1])
            self.write(lines, key, reads=reads, when=when, looks_made=looks_made, is_per_job=is_per_job)
            if value == ("command", [""]):
                self._note_removal(key)
            else:
                self._note_value(key, f"({when}) && {self.are_set(value[1])}")

    def default(self, key: str, value: Setting) -> None:
        with self.editing(key, self._settings.looks_made(key, value)):
            self.set(key, value, when=f"!({self.has(key)}) || {self.was_unset(key)}")

    def unset(self, key: str) -> None:
        gone = (
            f"isUndefined({attribute_of(key)})"
            if attribute_of(key).lower() not in ("", *DEFAULTS)
            else "true"
        )
        with self.editing(key, gone):
            self.write(self._settings.remove(key), key, looks_made=gone)
            self._note_removal(key)

    def append(self, key: str, kind: str, setting: Any) -> None:
        with self.editing(key):
            made = self._additions.append(key, kind, setting)
            self.write(
                made.lines,
                key,
                reads=made.reads,
                looks_made=made.seems_made,
                adds=True,
                operator=made.operator,
                is_per_job=attribute_of(key) == "Arguments",  # they would be added twice
            )
            self._note_value(key, made.is_made)

    def add_clause(self, expression: Template, unties: Sequence[str] = ()) -> None:
        clause = self._expressions.of(expression)
        # Tested when its turn comes, because an earlier rule may have added the same clause.
        present = requirements.has_clause(requirements.text_of_one(_spellings(clause.to_evaluate, unties)))
        lines = [*clause.preparing, *only_if(f"!{present}", self._adding(clause.text, unties))]
        self._write_requirements(
            only_if(self._expressions.can_fill(expression), lines), self._values.reads(expression)
        )

    def run_on(self, platforms: list[str]) -> None:
        preparing: list[str] = []

        def spell(template: Template) -> str:
            made = self._expressions.of(template)
            preparing.extend(made.preparing)
            return made.text

        chosen = [self._out.policy.platforms[name] for name in platforms]
        tests = [is_platform(platform, spell) for platform in chosen]
        # `builds` may have narrowed it to some of these platforms.
        present = requirements.has_clause(
            requirements.text_of_some([spelling for test in tests for spelling in _spellings(test)])
        )
        adding = self._adding(any_of(tests), list(PLATFORM_TIES))
        if all(platform.opsys.upper() != "WINDOWS" for platform in chosen):
            adding += only_if(
                'regexp("HasWindowsRunAsOwner", unparse(Requirements))',
                requirements.without(requirements.WINDOWS_LOGIN),
            )
        # DAGMan's own job, and a local one, run on this host, even if they come from Windows.
        from_windows = f"member(JobUniverse, {{7, 12}}) && {requirements.TIED_TO_WINDOWS}"
        self.write(self._untying(list(PLATFORM_TIES)), "MY.Requirements", when=from_windows, adds=True)
        edit = self._write_requirements([*preparing, *only_if(f"!{present}", adding)], set())
        edit.is_last, edit.looks_made = True, "true"
        edit.writes = edit.writes | {"run_on"}
        for earlier in self._out.edits:  # of the rules that match, only the last counts
            if "run_on" in earlier.writes:
                earlier.when += f" && !({self._has_applied})"

    def warn(self, message: Template) -> None:
        text = f"strcat({self._values.message(message)}, {string(f' [{self._rule.rule.name}]')})"
        line = f'EVALSET {WARNING} strcat($(warned:false) ? strcat({WARNING}, " ") : "", {text})'
        self.write([line, "warned = true"], reads=self._out.reads(text), when=self._out.is_fresh)

    def refuse(self, message: Template) -> None:
        self.refuse_if("true", self._values.message(message))

    # Expressions over the job's ad.

    @property
    def host(self) -> str:
        return self._out.policy.submit_host or self._out.host.name

    @property
    def account_is_known(self) -> str:
        return self._out.users.is_known

    def setting(self, name: str, default: str) -> str:
        return self._out.config.get(name, default)

    def quote(self, text: str) -> str:
        return string(text)

    def replaced(self, text: str, *steps: tuple[str, str]) -> str:
        return replaced(text, *steps)

    def per_user(self, what: object, value_for: Callable[[Submitter], str]) -> str:
        return self._out.users.per_user(repr(what), value_for)

    def matches(self, expression: str, globs: list[str], wildcard: str = ".", before: str = "^") -> str:
        choices = "|".join(regex_for(glob, wildcard) for glob in globs)
        pattern = string(f"{before}({choices})$")
        if any(char in glob for glob in globs for char in "?["):
            pattern = syntax.by_characters(pattern, expression)
        return f"regexp({pattern}, {expression})"

    def has(self, key: str) -> str:
        attribute = attribute_of(key)
        if not attribute or is_pattern(key) or attribute.lower() in DEFAULTS or attribute == "AcctGroupUser":
            raise NotExportable(f"a job's ad does not show whether its author set {shown(key)}")
        if attribute.lower() in ("acctgroup", "accountinggroup"):
            return self._values.job_value("accounting_group").is_given
        images = ["containerimage", "dockerimage"]
        names = images if attribute.lower() in images else [attribute]
        return " || ".join(f"!{syntax.is_absent(name)}" for name in names)

    def passes(self, key: str, test: Test) -> str:
        return ValueTests(self._out, self._values).passes(key, test)

    def was_unset(self, key: str) -> str:
        return self._out.taken_away.get(attribute_of(key).lower(), "false")

    def rewrite(self, key: str, steps: list[tuple[str, Template]]) -> None:
        with self.editing(key):
            made = self._additions.rewrite(key, steps)
            when = f"{self._out.is_fresh} || {self._additions.is_stable(key, steps)}"
            self.write(
                made.lines, key, reads=made.reads, when=when, looks_made=made.seems_made, checks_itself=True
            )

    # Lines of the transform.

    def write(self, lines: list[str], *keys: str, uses: Template | None = None, **more: Any) -> Edit:
        edit = Edit(self._rule, lines, {name for key in keys for name in attributes_behind(key)}, **more)
        used = self._values.reads(uses) if uses else frozenset()
        edit.reads = edit.reads | used
        if unknown := self._out.unknown & (used if edit.is_settled else edit.reads):
            raise NotExportable(
                f"it needs {', '.join(sorted(unknown))} as an earlier rule leaves it, which is left out"
            )
        if self._expressions.obstacles and self._out.policy.on_error == "refuse":
            message = (
                "the schedd cannot put a value of this job into an expression; this site refuses such jobs"
            )
            self.refuse_if(f"({edit.when}) && {syntax.any_of(self._expressions.obstacles)}", string(message))
        self._expressions.obstacles = []
        self.edits.append(edit)
        return edit

    def only_if(self, condition: str, lines: list[str]) -> list[str]:
        return only_if(condition, lines)

    def keeping_text(self, attribute: str) -> list[str]:
        return syntax.keeping_text(attribute)

    def refuse_if(self, when: str, message: str) -> None:
        text = f"strcat({message}, {string(f' [{self._rule.rule.name}]')})"
        lines = ["if ! defined refused", f"  EVALSET {REFUSAL} {text}", "  refused = true", "endif"]
        self.edits.append(Edit(self._rule, lines, reads=self._out.reads(when), when=when))

    def needs_account(self, when: str = "true") -> None:
        if self._rule.rule.mandatory and self._out.policy.on_error == "refuse":
            message = (
                "the schedd does not know your account's groups yet; ask your admin to reload the policy"
            )
            self.refuse_if(f"!{self.account_is_known} && ({when})", string(message))

    def leave_out(
        self, what: str, reason: str, keys: list[str] | None = None, looks_made: str = "true"
    ) -> None:
        self._out.left_out.append(f"rule {self._rule.rule.name}, {what}: {reason}")
        self.only_in_the_shim(keys or [], looks_made)

    def only_in_the_shim(self, keys: list[str], looks_made: str = "true") -> None:
        self.edits.append(
            Edit(
                self._rule,
                [],
                {name for key in keys for name in attributes_behind(key)},
                looks_made=looks_made,
            )
        )

    @contextmanager
    def editing(self, key: str, looks_made: str = "true") -> Iterator[None]:
        """What cannot be exported costs only this key."""
        try:
            yield
        except NotExportable as reason:
            self.leave_out(shown(key), str(reason), [key], looks_made)

    def _note_removal(self, key: str) -> None:
        """For `was_unset`. Of a job from the shim, a rule that is not mandatory takes nothing more."""
        applies = f"{self._rule.matched} && {'true' if self._rule.rule.mandatory else self._out.is_fresh}"
        flag = self.flag("unset", f"{self.was_unset(key)} || {applies}")
        self._out.taken_away[attribute_of(key).lower()] = flag

    def _note_value(self, key: str, when: str) -> None:
        if (before := self.was_unset(key)) != "false":
            flag = self.flag("unset", f"{before} && !({self._has_applied} && {when})")
            self._out.taken_away[attribute_of(key).lower()] = flag

    @property
    def _has_applied(self) -> str:
        """Whether the rule applies to the job, here or in the shim."""
        reaches = "true" if self._rule.rule.mandatory else self._out.not_opted_out
        return f"{self._rule.matched} && {reaches}"

    def _adding(self, clause: str, ties: Sequence[str]) -> list[str]:
        spare = self._out.spare("Requirements")
        return self._untying(ties) + requirements.combined("Requirements", "&&", clause, spare)

    def _untying(self, ties: Sequence[str]) -> list[str]:
        lines = []
        for name in ties:
            once = [*requirements.without(requirements.TIES[name]), f"untied_{name} = true"]
            is_tied = self.flag("tied", requirements.is_tied(name))
            lines += [f"if {is_tied}", f"if ! defined untied_{name}", *once, "endif", "endif"]
        return lines

    def _write_requirements(self, lines: list[str], reads: Any) -> Edit:
        return self.write(
            lines, "MY.Requirements", reads=reads, when=_MATCHES_MACHINES, adds=True, looks_made="true"
        )


def _spellings(clause: str, unties: Sequence[str] = ()) -> list[str]:
    """The shim hides some of a clause's machine attributes from condor_submit."""
    sets = [WATCHED - {"cpus", "gpus"}, WATCHED]
    return [clause] + [
        hidden(text, lambda name: name.lower() in names)  # noqa: B023
        for names in sets
        for text in (clause, keeping_ties(clause, unties))
    ]
