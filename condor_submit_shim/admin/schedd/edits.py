"""What the rules of a policy come to at the schedd, before it is laid out as transforms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from ...base.host import Host
from ...classad.tree import FALSE, STRING, TRUE, WORD, Expr, fn, name, word
from ...policy.model import Policy, Rule
from ...rules.notes import MARK
from .maps import UserMap

REFUSAL = "CondorSubmitShimRefusal"
WARNING = "CondorSubmitShimWarning"

# Further kinds of node in an expression. layout.py turns each into a macro where it has to.
ARRIVED, ARRIVED_TEXT, INSERTED_STRING, INSERTED_SOURCE = "arrived", "arrived text", "string in", "source in"
# Edits are made in the order of their phase, and then in that of their rules.
UNTYING, IN_ORDER, PLATFORMS = range(3)
# The `what` of edits that leave the job itself alone.
LOOKING, STAMPING = "sees", "stamp"


def arrived(test: Expr) -> Expr:
    """Whether the job met `test` as it arrived, whatever earlier edits have done to it."""
    if test.is_operator("&&", "||", "!") and has_flag(test):
        return Expr(test.kind, test.head, tuple(map(arrived, test.operands)))
    return _by_cases(test, arrived) or (Expr(ARRIVED, "", (test,)) if test.reads else test)


def arrived_text(text: Expr) -> Expr:
    """The same for a string."""
    return _by_cases(text, arrived_text) or Expr(ARRIVED_TEXT, "", (text,))


def has_flag(tree: Expr) -> bool:
    """Whether it holds one that `Draft.so_far` has made. None of them is set yet when a job arrives."""
    return any(node.kind == WORD and node.head.startswith("$(Shim_sees_") for node in tree.walk())


def _by_cases(tree: Expr, read: Callable[[Expr], Expr]) -> Expr | None:
    """If a choice in it depends on a flag: read the job for either answer, and choose later."""
    choices = (node for node in tree.walk() if node.is_operator("?") and has_flag(node.operands[0]))
    if (choice := next(choices, None)) is None:
        return None
    question, *answers = choice.operands
    yes, no = (read(tree.replacing({choice: answer}.get)) for answer in answers)
    return arrived(question).then(yes, no)


def inserted_string(text: Expr) -> Expr:
    """A string constant with the value that `text` has now, for an expression that is stored."""
    return text if text.kind == STRING else Expr(INSERTED_STRING, "", (text,))


def inserted_source(text: Expr) -> Expr:
    """The expression that `text` spells out, as unparse() does."""
    return Expr(INSERTED_SOURCE, "", (text,))


def quoted(attribute: str) -> Expr:
    """The attribute's present expression, as a part of the one that replaces it."""
    return word(f"$(MY.{attribute})")


@dataclass(frozen=True)
class Statement:
    verb: str  # of HTCondor's transform language; MACRO gives a macro its value
    target: str
    value: Expr | None = None

    @property
    def attribute(self) -> str:
        """The one that it changes."""
        return self.value.head if self.verb == "COPY" and self.value else self.target

    @property
    def changes(self) -> str:
        """The same, in lower case."""
        return self.attribute.lower()


def assign(attribute: str, value: Expr) -> Statement:
    """Gives the attribute the value that the expression has now."""
    is_constant = value.kind == WORD or (value.kind == STRING and not value.head.endswith("\\"))
    return Statement("SET" if is_constant else "EVALSET", attribute, value)


def store(attribute: str, expression: Expr) -> Statement:
    """Gives it the expression itself."""
    return Statement("SET", attribute, expression)


def delete(attribute: str) -> Statement:
    return Statement("DELETE", attribute)


@dataclass
class Step:
    """Statements, for the jobs that meet `when` as the steps before have left them."""

    when: Expr
    statements: list[Statement]


@dataclass
class ExportedRule:
    rule: Rule
    matched: Expr = TRUE
    reads: set[str] = field(default_factory=set)  # the attributes that its conditions look at
    needs_schedd: bool = False  # to be decided, so the shim may have left it open
    gaps: list[tuple[str, str]] = field(default_factory=list)  # what is left out, and why
    protects: list[str] = field(default_factory=list)  # attributes that a job's owner must not edit

    @property
    def is_for_marked_jobs(self) -> bool:
        return self.rule.mandatory or self.needs_schedd


@dataclass(eq=False)
class Edit:
    """One change, refusal or warning of a rule. Attributes are named in lower case."""

    rule: ExportedRule
    what: str  # as the admin is told, if it is left out
    steps: list[Step]  # none, if only the shim can make it
    when: Expr = TRUE  # over the job as it arrived, like `looks_made`
    looks_made: Expr = TRUE  # whether the shim may have made it
    writes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # apart from the value that it adds to
    mentions: set[str] = field(default_factory=set)  # in an expression that it stores
    adds: str = ""  # how it adds to the attribute's value. Additions of one kind can be made in any order
    is_repeatable: bool = False  # making it again changes nothing, although it reads what it writes
    is_per_job: bool = False  # skip a factory's cluster: each job would inherit it, and look already edited
    phase: int = IN_ORDER
    says: Expr | None = None  # for the stamp: its clause or its message, with nothing private in it

    @cached_property
    def reads_as_arrived(self) -> set[str]:
        """What its steps look at in the job as it arrived."""
        values = [statement.value for step in self.steps for statement in step.statements if statement.value]
        nodes = (node for tree in (*values, *(step.when for step in self.steps)) for node in tree.walk())
        return {name for node in nodes if node.kind in (ARRIVED, ARRIVED_TEXT) for name in node.reads}


@dataclass
class Draft:
    """The export so far."""

    policy: Policy
    host: Host
    users: UserMap
    rules: list[ExportedRule] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    taken_away: dict[str, Expr] = field(default_factory=dict)  # by attribute: whether it has been unset
    requests: dict[str, tuple[bool, bool]] = field(default_factory=dict)  # may they gain, and lose, a clause

    @property
    def is_fresh(self) -> Expr:
        """Whether the job has not passed the shim."""
        return fn.isUndefined(name(MARK)) if self.policy.export else ~name("JobSubmitMethod").same(0)

    @property
    def is_opted_out(self) -> Expr:
        return name(MARK).same("opted-out") if self.policy.export else FALSE

    def so_far(self, exported: ExportedRule, test: Expr) -> Expr:
        """A test of the job as the rules before this one have left it, to be used like one as it arrived."""
        if not any(edit.writes & test.reads for edit in self.edits):
            return test
        flag = f"Shim_sees_{len(self.edits)}"
        self.edits.append(
            Edit(exported, LOOKING, [Step(test, [Statement("MACRO", flag, TRUE)])], reads=test.reads)
        )
        return word(f"$({flag}:false)")

    def has_applied(self, exported: ExportedRule) -> Expr:
        """Whether the rule applies to the job, here or in the shim."""
        return exported.matched & (TRUE if exported.rule.mandatory else ~self.is_opted_out)
