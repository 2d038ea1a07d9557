"""The text that each job gets for each macro that we touch.

A macro that we set stays set for the jobs that follow, and cannot be removed. So once any job
has a change to it, every job gets a text: the change, or what comes to the same as no change.
Other macros may refer to it; those are pointed at a copy of the user's own text, `shim.was.*`.
"""

from __future__ import annotations

from ..errors import Unsure
from ..quoting import quote
from ..submission import accounting
from ..submission.commands import (
    COMMANDS,
    EXPRESSION,
    STRING,
    as_expression,
    is_attribute,
    twin_of,
)
from ..submission.macros import names_in
from ..submission.scope import BUILT_IN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..draft import Draft
    from ..plan import Plan
    from ..submission.statement import Statement

    # A text (None if it cannot be known), the macros that would cancel it, and if it is a change.
    Value = tuple["str | None", tuple[str, ...], bool]
    Block = dict[str, Value]  # by key

_WAS = "shim.was."
# A job inherits from its cluster's first job whatever it leaves unsaid, so we say it.
_WHEN_ABSENT = {"requirements": "", "priority": "0", "rank": "0.0", "request_gpus": "0"}


class Values:
    def __init__(self, plan: Plan) -> None:
        self.keys = {name: change.key for draft in plan.drafts for name, change in draft.changes.items()}
        self.unknown = {
            name for name in self.keys if any(users_text(draft, name) is None for draft in plan.drafts)
        }
        self._copies = self.keys.keys() - self.unknown
        macros = {item for batch in plan.batches for item in batch.statement.scope.values.items()}
        referring = {name for name, text in macros if "$" in text and self._redirected(text) != text}
        self.pinned = sorted(referring.difference(self.keys))
        texts = [text for name, text in macros if name in referring]
        texts += [change.text for draft in plan.drafts for change in draft.changes.values()]
        self._copied = {text[begin:end].lower() for text in set(texts) for begin, end in names_in(text)}
        self._still_used = {
            (name, draft.job.raw(name))
            for draft in plan.drafts
            for name in self._copies - draft.changes.keys()
        }
        self._cleared = self._strings_to_clear(plan.drafts)

    def of_job(self, draft: Draft) -> Block:
        values: Block = {}
        for name, key in self.keys.items():
            change = draft.changes.get(name)
            text = change.text if change else unchanged(draft, key)
            if name in self._copies and text is not None:
                spelling, own = draft.job.definition(name)
                # Macros that only the replaced text used would be reported as unused.
                replaced = "$" in own and own not in text and (name, own) not in self._still_used
                if replaced:
                    text += f"$SUBSTR({spelling},0,0)"
                if replaced or name in self._copied:
                    was = own if spelling == name else BUILT_IN.get(name, "")
                    values[_WAS + name] = (self._redirected(was), (), True)
            text = text and self._redirected(text)
            values[key] = (text, change.unless if change else (), bool(change))
            if twin := self._cleared.get(name):
                attribute = draft.job.raw(twin) or as_expression(key, text or "")
                values[twin] = (attribute, (), bool(change))
        return values

    def of_pinned(self, statement: Statement) -> Block:
        scope = statement.scope
        return {
            name: (self._redirected(scope.values[name]), (), True)
            for name in self.pinned
            if name in scope.values and name not in scope.doubts
        }

    def _redirected(self, text: str) -> str:
        for begin, end in sorted(names_in(text), reverse=True):
            if text[begin:end].lower() in self._copies:
                text = text[:begin] + _WAS + text[begin:]
        return text

    def _strings_to_clear(self, drafts: list[Draft]) -> dict[str, str]:
        """Only its attribute can take a string away from a job whose cluster has it."""
        return {
            name: twin
            for name in self._copies
            if name in COMMANDS and COMMANDS[name][0] == STRING
            if (twin := twin_of(name)) and twin.lower() not in self.keys
            if any(name not in draft.changes and not draft.job.raw(name) for draft in drafts)
        }


def users_text(draft: Draft, key: str) -> str | None:
    try:
        return draft.job.raw(key)
    except Unsure:
        return None


def unchanged(draft: Draft, key: str) -> str | None:
    """A text for `key` that leaves this job as it is without us."""
    try:
        return draft.job.raw(key) or (_attribute(draft, key) if is_attribute(key) else _command(draft, key))
    except Unsure:
        return None


def _command(draft: Draft, key: str) -> str:
    if key in _WHEN_ABSENT:
        return _WHEN_ABSENT[key]
    default = draft.submission.host.config.get("JOB_DEFAULT_" + key.replace("_", "").upper())
    return default or ("undefined" if key in COMMANDS and COMMANDS[key][0] == EXPRESSION else "")


def _attribute(draft: Draft, key: str) -> str:
    """Left empty, it would be `undefined`, over whatever the job's commands make it."""
    job = draft.job
    if key in accounting.ATTRIBUTES:
        text = accounting.from_commands(job, draft.submission.submitter.user)[key]
        return quote(text) if text else ""
    command = twin_of(key)
    if not command or command == "requirements":
        return ""
    change = draft.changes.get(command)
    text = job.simplify(change.text if change else job.raw(command), rows=True) or _command(draft, command)
    expression = as_expression(command, text)
    if expression is None and text:
        raise Unsure(f"what HTCondor makes of {command}")
    return expression or ""
