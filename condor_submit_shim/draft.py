"""What the policy makes of one job. Actions and checks read the job here, and write here."""

from __future__ import annotations

from .errors import Unsure
from .quoting import list_word, literal
from .submission.commands import COMMANDS, as_expression, spellings, twin_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .policy.model import Cause, Policy, Template
    from .submission.job import Job
    from .submission.whole import Submission

    Note = tuple[Cause, str]
    Escape = Callable[[str, str], str]  # from a value and the text before it, to the value's text


class Change:
    """A new value for a command or a `MY.Attribute`, in submit language."""

    __slots__ = ("causes", "key", "public", "text", "unless")

    def __init__(
        self, key: str, text: str, causes: list[Cause], public: str | None, unless: tuple[str, ...]
    ) -> None:
        self.key = key
        self.text = text
        self.causes = causes
        self.public = public  # what the audit record may show of it
        self.unless = unless  # left to the real binary: no change if one of these macros is defined


class Draft:
    def __init__(self, policy: Policy, submission: Submission, job: Job) -> None:
        self.policy = policy
        self.submission = submission
        self.job = job
        self.cause: Cause = ("", 0)  # of whatever is written next
        self.rules: list[str] = []  # those that matched
        self.changes: dict[str, Change] = {}  # by key, in lower case
        self.warnings: list[Note] = []
        self.refusals: list[Note] = []
        self.doubts: list[Note] = []  # what the shim could not do, and why
        self.remarks: list[Note] = []  # for the audit record alone
        self.observed: Draft | None = None  # what it would be if nothing were in observe mode
        # Several rules add to these; `placement` turns them into changes.
        self.clauses: list[Note] = []
        self.run_on: tuple[Cause, list[str]] | None = None
        self.builds: tuple[Cause, dict[str, str], bool] | None = None  # files, and if as written
        self.platforms: dict[str, str | None] = {}  # where it may run, and its build for there

    @property
    def host(self) -> str:
        return self.policy.submit_host or self.submission.host.name

    @property
    def requirements_key(self) -> str:
        """+Requirements replaces `requirements`, and the real binary's own clauses with it."""
        attribute = "MY.Requirements"
        is_set = attribute.lower() in self.changes or self.job.as_seen().raw(attribute)
        return attribute if is_set else "requirements"

    @property
    def transfers_executable(self) -> bool:
        return self.value("transfer_executable")[:1] not in ("f", "F")

    def text(self, key: str) -> str:
        """The job's unexpanded text for `key`, after the changes so far."""
        change = self.changes.get(key.lower())
        return change.text if change else self.job.raw(key)

    def value(self, key: str) -> str:
        return self.job.expand(self.text(key)) if key.lower() in self.changes else self.job.value(key)

    def set(self, key: str, text: str, *, public: bool = True, unless: tuple[str, ...] = ()) -> None:
        """Change a value. `public` is for text that holds nothing of the user's own."""
        self.job.reads.update(spellings(key))  # what it replaces may differ from job to job
        self.changes[key.lower()] = Change(key, text, [self.cause], text if public else None, unless)
        # An attribute beats the command that would set it, so it has to follow.
        if key in COMMANDS and not unless and (twin := twin_of(key)):
            expression = as_expression(key, text)
            if expression is not None and (twin.lower() in self.changes or self.job.as_seen().is_set(twin)):
                self.set(twin, expression, public=public)

    def observed_changes(self) -> list[Change]:
        """What would be changed, or changed otherwise, if nothing were in observe mode."""
        made = {name: change.text for name, change in self.changes.items()}
        would = self.observed.changes if self.observed else {}
        return [change for name, change in would.items() if made.get(name) != change.text]

    def leave(self, key: str) -> None:
        """Take back an earlier rule's change."""
        self.changes.pop(key.lower(), None)

    def refuse(self, message: str) -> None:
        self.refusals.append((self.cause, message))

    def doubt(self, reason: Unsure | str) -> None:
        self.doubts.append((self.cause, f"the shim cannot know {reason}"))

    def remark(self, message: str) -> None:
        self.remarks.append((self.cause, message))

    def fill(self, template: Template, escape: Escape | None = None, **given: str) -> str:
        """Put values in for the placeholders."""
        text = template[0]
        for name, following in zip(template[1::2], template[2::2]):
            value = given[name] if name in given else self._placeholder(name)
            text += (escape(value, text) if escape else value) + following
        return text

    def expression(self, template: Template) -> str:
        """A ClassAd expression of the admin's, as submit language."""
        return literal(self.fill(template, in_string))

    def _placeholder(self, name: str) -> str:
        submitter = self.submission.submitter
        return self.host if name == "host" else submitter.user if name == "user" else submitter.group


def in_string(value: str, _: str) -> str:
    if value.endswith("\\"):
        raise Unsure(f"how to put {value} into a ClassAd string")
    return value.replace('"', '\\"')


def in_list(value: str, before: str) -> str:
    return list_word(value, before.count("'") % 2 == 1) if before.startswith('"') else value
