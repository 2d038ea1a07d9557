"""The Plan as lines of submit language, where jobs differ or the user's own lines are in the way.

If every queue statement gets the same lines, they are appended, and so follow the user's own `-append`.
Otherwise they go into the description, each before the statement that needs it.
"""

from __future__ import annotations

from ..base.errors import Unsure
from ..language.commands import is_attribute, spellings
from ..language.description import COMMAND_LINE, LEFT_BY_A_ROW
from . import factories
from .escaping import assignment
from .leaks import at_risk
from .lines import APPEND_CHARS, Inexpressible, Lines, marking_as_used
from .texts import WAS, Texts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable

    from ..decide.plan import Plan, QueuePlan
    from ..job.changes import Change
    from ..language.description import Statement
    from ..submission.submission import Submission

    # For each macro, its text in each statement. None leaves it alone.
    Settings = dict[str, "list[str | None]"]


def spell(plan: Plan, submission: Submission) -> Lines:
    """Raises Inexpressible."""
    plans = dict.fromkeys(plan.changes, plan.queues)
    if risky := at_risk(plan, submission):
        from .isolation import isolate  # it is rare, and it starts processes

        restated = isolate(plan, submission, risky)
        plans |= {name: restated for queue in restated for edits in queue.edits[:1] for name in edits.changes}
    common = {name: change for name, change in plan.common.items() if plans[name] is plan.queues}
    statements = [submission.description.statements[queue.statement] for queue in plan.queues if queue.edits]
    lines = _Speller(plans, common, statements, submission).spell()
    lines.appended += marking_as_used(plan, submission, risky)
    return lines


class _Speller:
    def __init__(
        self,
        plans: dict[str, list[QueuePlan]],
        common: dict[str, Change],
        statements: list[Statement],
        submission: Submission,
    ) -> None:
        """`plans` has the keys that change, each with the QueuePlans that say how."""
        self.plans = plans
        self.common = common  # the changes that all jobs have
        self.statements = statements
        self.submission = submission
        self.description = submission.description
        self.keys = {name: _key(name, queues) for name, queues in plans.items()}
        self.texts = Texts(self.keys, submission)
        self.lines = Lines()
        assignments = self.description.assignments
        self.on_command_line = {name for name, file, _ in assignments if file is COMMAND_LINE}
        self.columns: dict[Statement, dict[str, list[str]]] = {}  # where rows differ: each key's texts

    def spell(self) -> Lines:
        texts = {name: self._texts_of(name) for name in self.plans}
        settings: Settings = {self._target(name): texts[name] for name in texts}
        for name in self.texts.referring():
            own = [statement.macros.values.get(name) for statement in self.statements]
            is_outranked = name in self.description.outranked
            target = f"SUBMIT.{name}" if is_outranked else self.description.spelled[name]
            settings[target] = [text and self.texts.redirected(text) for text in own]
        self._rewrite_statements()
        while missing := [name for name in sorted(self.texts.copied) if WAS + name not in settings]:
            settings |= {
                WAS + name: [self.texts.copy(each, name) for each in self.statements] for name in missing
            }
        self._place(settings)
        self._restore()
        self._mark_used()
        return self.lines

    def _texts_of(self, name: str) -> list[str | None]:
        """For each statement. A key is left alone until some job has a change to it."""
        texts: list[str | None] = []
        is_touched = self.texts.macros[name] in self.on_command_line
        changing = sorted(self.description.changing & factories.names_around(name, self.submission))
        if (change := self.common.get(name)) and not (changing or change.is_clause):
            return [self._text(self.statements[0], name, [change])] * len(self.statements)
        known: dict[Hashable, str] = {}  # statements that are alike get the same
        for statement in self.statements:
            edits = self.plans[name][statement.index].edits
            is_touched = is_touched or any(name in each.changes for each in edits)
            # What a macro in the requirements stands for decides which parentheses they need.
            has_macros = name.endswith("requirements") and "$" in self.texts.own(statement, name)
            key = statement if has_macros or statement.queue.variables or len(edits) > 1 else edits[0]
            if is_touched and (alike := (key, *map(statement.macros.values.get, changing))) not in known:
                known[alike] = self._text(statement, name, list({each.changes.get(name) for each in edits}))
            texts.append(known[alike] if is_touched else None)
        return texts

    def _text(self, statement: Statement, name: str, changes: list[Change | None]) -> str:
        """`changes` has the different ones that the statement's jobs get."""
        if is_by_row := len(changes) > 1:
            text = self._by_row(statement, name)
        else:
            text = self.texts.of(statement, name, changes[0])
        if any(change and not change.is_clause for change in changes):
            text += self.texts.still_used(statement, name)
        return factories.adapted(text, name, self.submission, is_by_row)

    def _by_row(self, statement: Statement, name: str) -> str:
        """Adds a column, with a text for each of the statement's JobEdits, and refers to it."""
        from .columns import column_name, without_common_ends  # few submissions need one

        edits = self.plans[name][statement.index].edits
        texts = [self.texts.of(statement, name, each.changes.get(name)) for each in edits]
        if self.submission.may_be_a_factory:
            start = end = ""
            texts = [factories.adapted_in_a_row(text, name, self.submission) for text in texts]
        else:
            start, texts, end = without_common_ends(texts)
        columns = self.columns.setdefault(statement, {})
        columns[name] = texts
        return f"{start}$({column_name(len(columns) - 1)}){end}"

    def _target(self, name: str) -> str:
        """SUBMIT.key outranks the plain macro. It slows the real binary, so it is used only if needed."""
        macro = self.texts.macros[name]
        key = self.keys[name] if macro == name else macro
        is_by_row = any(name in columns for columns in self.columns.values())
        # The plain macro's spelling decides where clusters begin.
        starts_clusters = name == "executable" and len(self.description.statements) > 1
        in_a_factory = factories.must_outrank(name, self.submission, is_by_row)
        if macro in self.description.outranked or starts_clusters or in_a_factory:
            return key if is_attribute(key) else f"SUBMIT.{key}"
        return key

    def _rewrite_statements(self) -> None:
        """Those whose rows need columns of ours, or have a variable that would beat a change."""
        macros, cells = set(self.texts.macros.values()), None
        for statement in self.statements:
            beating = macros.intersection(statement.queue.variables)
            if not beating and statement not in self.columns:
                continue
            from .columns import Cells, column_name
            from .rows import STEP_COUNTERS, with_columns

            cells = cells or Cells(self.submission.may_be_a_factory)
            names = self.columns.get(statement, {})
            steps = max([self.plans[name][statement.index].steps for name in names], default=1)
            counters = [
                name for name in STEP_COUNTERS if steps > 1 and name.lower() not in self.description.names
            ]
            try:
                columns = {
                    column_name(at): self._column(statement, name, steps) for at, name in enumerate(names)
                }
                # No row may begin with # or ), so there is always a column of ours.
                columns = columns or {column_name(0): ["0"] * len(statement.rows())}
                rows = with_columns(statement, columns, steps, counters, cells, self.texts.redirected)
            except Unsure as reason:
                raise Inexpressible(reason, *names, *beating) from None
            self.lines.replaced[statement.first, statement.end] = rows
            self._before(statement.first).extend(cells.new_lines())
            if "executable" in beating and statement is not self.description.statements[-1]:
                self._before(statement.end).append(f"executable = {LEFT_BY_A_ROW}")

    def _column(self, statement: Statement, name: str, steps: int) -> list[str]:
        queue, texts = self.plans[name][statement.index], self.columns[statement][name]
        if steps == queue.steps:
            return [texts[choice] for choice in queue.choices]
        return [texts[choice] for choice in queue.choices for _ in range(steps)]

    def _place(self, settings: Settings) -> None:
        shared = {macro: texts[0] for macro, texts in settings.items() if texts.count(texts[0]) == len(texts)}
        is_too_long = sum(len(macro) + len(text or "") + 4 for macro, text in shared.items()) > APPEND_CHARS
        # The real binary reads an -append anew for each statement, and a line of the description once.
        if is_too_long or (len(shared) < len(settings) and len(self.statements) > 1):
            shared = {}
        self.lines.appended += [assignment(macro, text) for macro, text in shared.items() if text is not None]
        for macro, texts in settings.items():
            if macro in shared:
                continue
            if macro.lower() in self.on_command_line:
                # The user's own -append would undo our line. So our -append copies it from another macro.
                self.lines.appended.append(f"{macro} = $(shim.now.{macro})")
                macro = f"shim.now.{macro}"
            may_be_reset = macro.lower() in self.description.changing | self.description.read_while_parsing
            is_repeated, last = may_be_reset or macro.startswith((WAS, "SUBMIT.")), None
            for statement, text in zip(self.statements, texts):
                if text is not None and (is_repeated or text != last):
                    self._before(statement.first).append(assignment(macro, text))
                    last = text

    def _restore(self) -> None:
        """Give the user's text back after a statement, where a later `if` or `include` reads it."""
        for name, macro in self.texts.macros.items():
            for statement in self.statements[:-1] if macro in self.description.read_while_parsing else ():
                is_a_variable = macro in statement.queue.variables
                text = LEFT_BY_A_ROW if is_a_variable else statement.macros.values.get(macro, "")
                self._before(statement.end).insert(0, assignment(self._target(name), text))

    def _before(self, line: int) -> list[str]:
        """Our lines before that one of the user's."""
        return self.lines.inserted.setdefault(line, [])

    def _mark_used(self) -> None:
        """The real binary warns of a macro that nothing has read, as of one that ours outranks."""
        description, lines = self.description, self.lines
        names = [
            spelling
            for name, macro in self.texts.macros.items()
            for spelling in spellings(name)
            if spelling != macro or self._target(name).startswith("SUBMIT.")
            if spelling in description.spelled and spelling not in description.outranked
        ]
        if names:
            marks = [
                line for name in names for line in (f"{name} = $({name})", f"if defined {name}", "endif")
            ]
            start = self._before(self.statements[0].first) if lines.inserted else lines.appended
            start[:0] = ["if ! defined shim.begun", "shim.begun = true", *marks, "endif"]


def _key(name: str, queues: list[QueuePlan]) -> str:
    """As a rule spells it."""
    return next(edits.changes[name].key for queue in queues for edits in queue.edits if name in edits.changes)
