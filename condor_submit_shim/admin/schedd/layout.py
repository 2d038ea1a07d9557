"""Lays edits out as many small transforms.

A schedd parses a transform's REQUIREMENTS once, and its body anew for each job. So every test goes into
REQUIREMENTS if it can. It cannot if it is about the job as it arrived, and an earlier transform may have
changed what it reads. Then a transform ahead of all others makes the test, and leaves the answer in a
macro. A scratch attribute would stay in the job.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ...classad.tree import (
    CALL,
    FALSE,
    OPERATOR,
    SEQUENCE,
    STRING,
    TRUE,
    WORD,
    Expr,
    all_of,
    any_of,
    constant,
    fn,
    holds,
    joined,
    modern_string,
    name,
    old_string,
    word,
)
from ...handover.escaping import literal
from ...language.command_table import UPDATED
from ...rules.checks import UNQUOTED_STRING
from . import stamp
from .edits import (
    ARRIVED,
    ARRIVED_TEXT,
    INSERTED_SOURCE,
    INSERTED_STRING,
    REFUSAL,
    Draft,
    Statement,
    Step,
    assign,
    delete,
    quoted,
    store,
)
from .gates import IS_SURELY_A_JOB, gated
from .requirements import following_request
from .strings import in_modern_string, replaced, text_of

PREFIX = "Shim_"
_IS_LATE = fn.isString(name("JobMaterializeDigestFile")) & IS_SURELY_A_JOB  # a factory has made the job
_INSERTED = (INSERTED_STRING, INSERTED_SOURCE)
# $(MY.Name) would bring a user's own $(...) to life, and take the quotes off a string.
_CANNOT_BE_QUOTED = r'^"|(?<![$])[$]\w*[(]|[$][$][^(]'


@dataclass(frozen=True)
class Title:
    name: str
    comment: str


@dataclass
class Transform:
    name: str
    comment: str  # empty if it goes on with the rule of the one before
    requirements: list[str]  # joined by &&
    body: list[str] = field(default_factory=list)


def transforms_of(draft: Draft) -> list[Transform]:
    layout = _Layout(draft)
    layout.add_unquoted_strings()
    if draft.policy.stamp:
        title = Title("stamp", "Each job carries what the rules below do to it")
        layout.add(title, draft.is_fresh, stamp.beginning(draft, _IS_LATE))
    for edit, gate in gated(draft):
        rule = edit.rule.rule
        place = f", {rule.file.rpartition('/')[2]}:{rule.line}" if rule.line else ""
        title = Title(rule.name, rule.name + place)
        if draft.policy.stamp:
            layout.add(title, *stamp.recording(draft, edit, gate))
        layout.add(title, gate, edit.steps)
    for resource, (may_grow, may_shrink) in draft.requests.items():
        title = Title(f"request_{resource}", f"The requirements follow a rule's change to Request{resource}")
        layout.add(title, TRUE, following_request(resource, draft.host, may_grow, may_shrink))
    if REFUSAL.lower() in layout.written:
        layout.add_holding()
    return layout.ahead + layout.transforms


class _Layout:
    def __init__(self, draft: Draft) -> None:
        self.ahead: list[Transform] = []
        self.transforms: list[Transform] = []
        self.written: set[str] = set()  # by the steps that a job may have had before the one under way
        self._draft = draft
        self._names: set[str] = set()
        self._macros: dict[tuple[Expr, Expr], Expr] = {}  # by the node that each stands for, and its jobs
        self._quotable: set[str] = set()
        # Of the last transform: its rule, its gate, and how many `if`s it has.
        self._last: tuple[Title | None, Expr, int] = None, FALSE, 0
        self._last_writes: set[str] = set()

    def add(self, title: Title, gate: Expr, steps: list[Step]) -> None:
        reach = self._draft.is_fresh if self._draft.is_fresh in gate.terms() else TRUE
        for number, step in enumerate(steps):
            if (whole := gate & step.when) == FALSE:
                continue
            self._note_written([earlier for earlier in steps[:number] if earlier.when & step.when != FALSE])
            self._make_quotable(step)
            if self._last[:2] != (title, whole) or step.when.reads & self._last_writes:
                self._begin(title, whole, reach)
            body, depth = self.transforms[-1].body, self._last[2]
            for statement in step.statements:
                value = statement.value and self._resolved(statement.value, title, reach)
                lines = _lines(Statement(statement.verb, statement.target, value))
                body[len(body) - depth : len(body) - depth] = ["  " * depth + line for line in lines]
                self._last_writes.add(statement.changes)
                if not _stays_quotable(statement):
                    self._quotable.discard(statement.changes)
        self._note_written(steps)

    def _note_written(self, steps: list[Step]) -> None:
        self.written |= {statement.changes for step in steps for statement in step.statements}

    def add_unquoted_strings(self) -> None:
        """Ahead of all else, so that rules see the mended value."""
        policy = self._draft.policy
        level = "off" if policy.observes else policy.checks.get(UNQUOTED_STRING)
        for attribute in (key[3:] for key in policy.strings if level in ("fix", "refuse")):
            text = text_of(attribute)
            is_a_word = fn.regexp(rf"^(?!{'|'.join(UPDATED.split())})[a-z_]\w*$", text, "i")
            gate = self._draft.is_fresh & holds(fn.unresolved(name(attribute)).op("==", text)) & is_a_word
            statement = assign(attribute, text)
            if level == "refuse":
                message = f"+{attribute} is no string; put double quotes around its value [{UNQUOTED_STRING}]"
                statement = assign(REFUSAL, constant(message))
                self.written.add(REFUSAL.lower())
            self._plain(
                f"quote_{attribute}", f"The check {UNQUOTED_STRING}, for +{attribute}", gate, statement
            )
        self.ahead, self.transforms = self.transforms, []

    def add_holding(self) -> None:
        """To refuse a job as it materializes would stop its factory without a word."""
        is_matched = name("JobUniverse").op("!=", 9)  # a grid job ignores Requirements
        self._plain(
            "hold",
            "A factory's later jobs cannot be refused any more, so they are held.",
            fn.isString(name(REFUSAL)) & _IS_LATE & is_matched,
            assign("PeriodicHoldReason", joined("Refused: ", name(REFUSAL))),
            *(store("PeriodicHold", TRUE), store("PeriodicRelease", FALSE), store("Requirements", FALSE)),
            delete(REFUSAL),
        )

    def _begin(self, title: Title, gate: Expr, reach: Expr) -> None:
        outside, inside = list[Expr](), list[Expr]()
        for term in gate.terms():
            test = self._resolved(term, title, reach)
            (inside if _has_macros(test) else outside).append(test)
            if term.kind == ARRIVED and _has_macros(test):  # what is still as it arrived spares most jobs
                outside += [part for part in term.operands[0].terms() if not part.reads & self.written]
        comment = "" if title == self._last[0] else title.comment
        transform = Transform(self._name(title.name), comment, _requirements(all_of(outside)))
        for depth, test in enumerate(inside):
            lines = [] if test.kind == WORD else _lines(Statement("EVALMACRO", "shim_test", holds(test)))
            lines.append(f"if {test if test.kind == WORD else '$(shim_test)'}")
            transform.body += ["  " * depth + line for line in lines]
        transform.body += ["  " * depth + "endif" for depth in reversed(range(len(inside)))]
        self.transforms.append(transform)
        self._last, self._last_writes = (title, gate, len(inside)), set()

    def _resolved(self, expression: Expr, title: Title, reach: Expr) -> Expr:
        def resolve(node: Expr) -> Expr | None:
            if node.kind not in (ARRIVED, ARRIVED_TEXT):
                return None
            inner = node.operands[0].replacing(_as_it_is)
            if not inner.reads & self.written:
                return inner
            if (node, reach) not in self._macros:
                self._macros[node, reach] = self._look_ahead(inner, node.kind == ARRIVED_TEXT, title, reach)
            return self._macros[node, reach]

        return expression.replacing(resolve)

    def _look_ahead(self, expression: Expr, is_text: bool, title: Title, reach: Expr) -> Expr:
        own = self._name(f"{title.name}_{'reads' if is_text else 'matches'}")
        comment = f"{title.comment}, looks at the job before any rule has changed it"
        if is_text:
            lines = _lines(Statement("EVALMACRO", own, _for_macro(_between_quotes(expression, True))))
            self.ahead.append(Transform(own, comment, _requirements(reach), lines))
            return word(f'"$({own})"')
        self.ahead.append(Transform(own, comment, _requirements(reach & expression), [f"{own} = true"]))
        return word(f"$({own}:false)")

    def _make_quotable(self, step: Step) -> None:
        for statement in step.statements:
            attribute = statement.target
            quotes_itself = statement.value and quoted(attribute) in statement.value.walk()
            if not quotes_itself or attribute.lower() in self._quotable:
                continue
            edits = (edit for edit in self._draft.edits if edit.rule.is_for_marked_jobs)
            for_marked_jobs = {written for edit in edits for written in edit.writes}
            is_for_all = any(
                written.startswith((attribute.lower(), "request")) for written in for_marked_jobs
            )
            reach = TRUE if is_for_all else self._draft.is_fresh
            spare = name(f"{attribute}Before{len(self.transforms)}")
            self._plain(
                attribute,
                f"An expression that $(MY.{attribute}) would garble goes into an attribute of its own.",
                reach & fn.regexp(_CANNOT_BE_QUOTED, text_of(attribute)),
                Statement("COPY", attribute, spare),
                store(attribute, spare),
            )
            self._quotable.add(attribute.lower())

    def _plain(self, label: str, comment: str, gate: Expr, *statements: Statement) -> None:
        lines = [line for statement in statements for line in _lines(statement)]
        self.transforms.append(Transform(self._name(label), comment, _requirements(gate), lines))
        self._last = (None, FALSE, 0)

    def _name(self, label: str) -> str:
        chosen = stem = PREFIX + re.sub(r"[^A-Za-z0-9]+", "_", label)
        number = 1
        while chosen.lower() in self._names:
            number += 1
            chosen = f"{stem}_{number}"
        self._names.add(chosen.lower())
        return chosen


def _as_it_is(node: Expr) -> Expr | None:
    return node.operands[0].replacing(_as_it_is) if node.kind in (ARRIVED, ARRIVED_TEXT) else None


def _has_macros(expression: Expr) -> bool:
    return any(
        node.kind in _INSERTED or (node.kind == WORD and "$(" in node.head) for node in expression.walk()
    )


def _stays_quotable(statement: Statement) -> bool:
    if statement.verb != "SET" or not statement.value:
        return statement.verb == "DELETE"
    return statement.value.kind != STRING and not any(
        node.kind in _INSERTED or (node.kind == STRING and "$" in node.head)
        for node in statement.value.walk()
    )


def _requirements(gate: Expr) -> list[str]:
    """They are in the syntax of submit files, and HTCondor expands no macro in them."""
    terms = [term for term in _plainly(gate).terms() if term != TRUE]
    return [re.sub("[\r\n]", " ", term.printed(context=3 * (len(terms) > 1))) for term in terms]


def _plainly(test: Expr) -> Expr:
    """For where whatever is not true is as good as false. Before an ||, an error would be worse."""
    if test.is_operator("!") and all(term.is_operator("!") for term in test.operands[0].terms()):
        test = any_of(~term for term in test.operands[0].terms())
    if test.is_operator("&&"):
        return all_of(map(_plainly, test.operands))
    if test.is_operator("||"):
        return any_of([*test.operands[:-1], _plainly(test.operands[-1])])
    is_wrapped = test.is_operator("=?=") and test.operands[1] == TRUE
    return test.operands[0] if is_wrapped and test.operands[0].kind in (CALL, OPERATOR, SEQUENCE) else test


def _lines(statement: Statement) -> list[str]:
    """SET reads the syntax of submit files. The verbs that evaluate read the modern one."""
    verb, is_modern, lines = statement.verb, statement.verb.startswith("EVAL"), list[str]()
    macros: dict[Expr, str] = {}

    def insert(node: Expr) -> Expr | None:
        if node.kind not in _INSERTED:
            return None
        is_string, text = node.kind == INSERTED_STRING, node.operands[0]
        if node not in macros:
            macros[node] = f"shim_value{len(macros) + 1}"
            if is_string:
                text = _between_quotes(text, is_modern)
            elif not is_modern:
                text = replaced(text, (r"([\\])[\\]", r"\1"))
            lines.extend(_lines(Statement("EVALMACRO", macros[node], _for_macro(text))))
        return word(f'"$({macros[node]})"' if is_string else f"$({macros[node]})")

    if statement.value is None:
        return [f"{verb} {statement.target}"]
    spell = modern_string if is_modern else old_string
    text = statement.value.replacing(insert).printed(lambda string: literal(spell(string)))
    start = {"MACRO": f"{statement.target} =", "EVALMACRO": f"{verb} {statement.target} ="}
    return [*lines, f"{start.get(verb, f'{verb} {statement.target}')} {text}"]


def _between_quotes(text: Expr, is_modern: bool) -> Expr:
    return in_modern_string(text) if is_modern else replaced(text, ('"', r"\""))


def _for_macro(text: Expr) -> Expr:
    """A string that can pass through a macro, in which a user's own $(...) would come alive."""
    return fn.replaceAll("[$][$](*SKIP)(*FAIL)|[$]", text, fn.strcat("$", "(DOLLAR)"))
