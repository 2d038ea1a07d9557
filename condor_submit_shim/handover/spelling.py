"""The Plan as lines of submit language, where jobs differ or the user's own lines are in the way.

What is the same for every queue statement is appended, and so follows the user's own `-append`.
The rest goes into the description, around its statement.
"""

from __future__ import annotations

from ..language.commands import is_attribute, spellings
from ..language.description import COMMAND_LINE
from ..language.escaping import assignment
from ..submission.job import Job
from .leaks import at_risk
from .lines import APPEND_CHARS, Inexpressible, Lines
from .values import Assignment, Values, unchanged, users_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..decide.plan import JobEdits, Plan, QueuePlan
    from ..language.description import Description
    from ..submission.submission import Submission
    from .values import Block


def spell(plan: Plan, submission: Submission) -> Lines:
    """Raises Inexpressible."""
    queues = plan.queues
    if keys := at_risk(queues, submission):
        from .isolation import isolate  # it is rare, and it starts processes

        queues = isolate(plan, submission, keys)
    lines = _Speller(queues, submission).spell()
    # Some commands are read only for a cluster's first job, and would be reported as unused.
    lines.appended += [
        it for key in sorted(keys) if not is_attribute(key) for it in (f"if defined {key}", "endif")
    ]
    return lines


class _Speller:
    def __init__(self, queues: list[QueuePlan], submission: Submission) -> None:
        self.submission = submission
        self.description: Description = submission.description
        self.queues = [queue for queue in queues if queue.edits]
        self.values = Values(
            {it: Job(submission, it.job) for queue in queues for it in queue.edits}, submission
        )
        self.lines = Lines()
        self.by_row: set[str] = set()  # the keys whose text is looked up in a table
        self._alike: dict[JobEdits, Block] = {}
        self.blocks = [self._block(queue) for queue in self.queues]
        self.distinct = list({id(block): block for block in self.blocks}.values())
        self.targets = self._outranking()

    def spell(self) -> Lines:
        shared = self._shared()
        relays = self._relays(shared)
        relaying = {key: Assignment(f"$({relay})") for key, relay in relays.items()}
        self.lines.appended = _assignments((shared | relaying).items(), self.targets)
        if any(len(block) > len(shared) for block in self.distinct):
            self._insert(shared, relays)
        self._restore()
        self._mark_used()
        return self.lines

    def _block(self, queue: QueuePlan) -> Block:
        """What one statement needs set. Statements that are alike share one object."""
        statement = self.description.statements[queue.statement]
        if len(queue.edits) > 1:
            from .tables import by_row  # few submissions need one

            block, looked_up = by_row(statement, queue, self.values)
            self.by_row.update(looked_up)
        elif (block := self._alike.get(queue.edits[0], {})) == {}:
            block = self._alike[queue.edits[0]] = self.values.of_job(queue.edits[0])
        return block | self.values.of_pinned(statement) if self.values.pinned else block

    def _shared(self) -> Block:
        """What all statements have in common, if one argument can hold it."""
        first, *others = self.distinct
        shared = {key: it for key, it in first.items() if all(block.get(key) == it for block in others)}
        if len(self.queues) > 1:  # appended lines are read once for each statement, and these would add up
            shared = {key: it for key, it in shared.items() if not it.added}
        too_long = sum(len(key) + len(it.text or "") + 4 for key, it in shared.items()) > APPEND_CHARS
        return {} if too_long else shared

    def _outranking(self) -> dict[str, str]:
        """The keys that are set as SUBMIT.key, which outranks the plain macro and a queue variable.

        It slows every look-up of the real binary's, so it is used only where it is needed.
        """
        statements = self.description.statements
        wanted = self.description.outranked.union(*(it.queue.variables for it in statements))
        if len(statements) > 1:
            wanted.add("executable")  # the plain macro's spelling decides where clusters begin
        if self.submission.may_materialize_late:
            wanted.add("executable")  # old versions put the working directory before the plain one
            wanted |= self.by_row & {"requirements"}  # the plain one is evaluated once, for all jobs
        return {
            key: f"SUBMIT.{key}"
            for name, key in self.values.keys.items()
            if name in wanted and not is_attribute(key)
            if all(block[key].text is not None and not block[key].unless for block in self.distinct)
        }

    def _relays(self, shared: Block) -> dict[str, str]:
        """The user's own -append would undo a line of ours in the description.

        So for such a key the description sets a macro of ours, and our -append copies it to the key.
        """
        theirs = {name for name, source, _ in self.description.assignments if source is COMMAND_LINE}
        relays = {
            key: f"shim.now.{key}"
            for block in self.distinct
            for key in block
            if key not in shared and key not in self.targets and key.lower() in theirs
        }
        for key in relays:
            # The copy is made for every statement, so each must have a text for it, come what may.
            always_set = all(key in block and not block[key].unless for block in self.distinct)
            if key.lower() in self.values.unknown or not always_set:
                raise Inexpressible(f"what {key} is after the command line has set it", key)
        return relays

    def _insert(self, shared: Block, relays: dict[str, str]) -> None:
        """Before each statement, its own lines. A key is left alone until some job has a change to it."""
        touched = set(relays)
        stuck: set[str] = set()  # set by us for good, if the user's text for it cannot be known later
        spelled: dict[tuple[int, int], list[str]] = {}
        for queue, block in zip(self.queues, self.blocks):
            if (id(block), len(touched)) not in spelled:
                touched.update(key for key, it in block.items() if it.is_change)
                own = [(key, it) for key, it in block.items() if key in touched and key not in shared]
                spelled[id(block), len(touched)] = _assignments(
                    [(key, it) for key, it in own if not it.added], self.targets | relays
                )
            statement = self.description.statements[queue.statement]
            lines = self.lines.inserted.setdefault(statement.first, [])
            lines += spelled[id(block), len(touched)]
            for key, it in block.items() if self.values.unknown else ():
                if it.text is None and key in stuck and not key.startswith("shim."):
                    raise Inexpressible(f"what {key} is in the jobs that no rule changes", key)
                if it.added:  # by reference, so that it can be taken back after the statement
                    lines += [
                        assignment(added := f"shim.added.{queue.statement}", "$(shim.nothing)" + it.added)
                    ]
                    lines += _adding(f"$({added})")
                    self.lines.inserted.setdefault(statement.end, []).append(f"{added} =")
                elif (
                    it.is_change
                    and (key.lower() in self.values.unknown)
                    and not self._is_restored(queue, key)
                ):
                    stuck.add(key)

    def _is_restored(self, queue: QueuePlan, key: str) -> bool:
        """Whether `_restore` can give the user's text back after this statement."""
        return users_text(self.values.jobs[queue.edits[0]], key) is not None

    def _restore(self) -> None:
        """Give the user's text back after a statement, where what follows could tell the difference."""
        values, read = self.values, self.description.read_while_parsing
        watched = [
            name for name in values.keys if name in values.unknown or read.intersection(spellings(name))
        ]
        for queue in self.queues[:-1] if watched else []:
            job = values.jobs[queue.edits[0]]
            restored: Block = {}
            for name in watched:
                key = values.keys[name]
                if name in read or any(
                    name in it.changes and not it.changes[name].unless for it in queue.edits
                ):
                    restored[key] = Assignment(
                        unchanged(job, key) if is_attribute(key) else users_text(job, key)
                    )
            if after := _assignments(restored.items(), self.targets):
                self.lines.inserted.setdefault(self.description.statements[queue.statement].end, [])[:0] = (
                    after
                )

    def _mark_used(self) -> None:
        """The real binary warns of a macro that nothing has read, as of one that ours outranks."""
        description, lines = self.description, self.lines
        names = [
            spelling
            for name, key in self.values.keys.items()
            for spelling in spellings(name)[0 if key in self.targets else 1 :]
            if spelling in description.names and spelling not in description.outranked
        ]
        if names:
            marks = [line for it in names for line in (f"{it} = $({it})", f"if defined {it}", "endif")]
            first_line = description.statements[self.queues[0].statement].first
            start = lines.inserted.setdefault(first_line, []) if lines.inserted else lines.appended
            start[:0] = ["if ! defined shim.begun", "shim.begun = true", *marks, "endif"]


def _assignments(block: Iterable[tuple[str, Assignment]], targets: dict[str, str]) -> list[str]:
    by_guard: dict[tuple[str, ...], list[str]] = {}
    for key, it in block:
        if it.added:
            by_guard.setdefault(it.unless, []).extend(_adding(it.added))
        elif it.text is not None:
            by_guard.setdefault(it.unless, []).append(assignment(targets.get(key, key), it.text))
    lines: list[str] = []
    for unless, guarded in by_guard.items():
        lines += [*(f"if ! defined {name}" for name in unless), *guarded, *["endif"] * len(unless)]
    return lines


def _adding(text: str) -> list[str]:
    """Lines that add to requirements which we cannot read, in whichever way they were given."""
    attribute, command = (f"{key} = ($({key}:true)){text}" for key in ("MY.Requirements", "requirements"))
    return ["if defined MY.Requirements", attribute, "else", command, "endif"]
