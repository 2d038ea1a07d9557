"""No rule may turn a job that HTCondor takes into one that it rejects. This finds a change that would."""

from __future__ import annotations

from ..base import reasons, unix
from ..base.errors import Contradiction, Unsure
from ..classad.expression import surely_parses
from ..job import marks
from ..job.universe import universe_of
from ..language.commands import EXPRESSION, INTEGER, QUOTED, STRING, spellings
from ..language.lines import list_items
from ..language.words import are_variables, is_well_quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..job.changes import Change
    from ..job.job import Job
    from ..language.commands import Command
    from .job_editor import JobEditor

_REJECTED = "HTCondor would reject the job"


def check(editor: JobEditor, changes: list[Change]) -> None:
    """Raises Contradiction."""
    job, edited = editor.job, editor.edited
    doubtful: list[Change] = []
    for change in changes:
        command = job.command(change.key) if change.locations else None
        try:
            if command and change.value and (problem := _by_the_table(command, job, edited)):
                raise _contradiction(change, _REJECTED if change.is_private else problem)
            doubtful += [change] if command and _is_doubtful(command, change, edited) else []
        except Unsure:  # then only the real binary will tell
            pass
    if doubtful and editor.submission.ask:
        _ask(editor, doubtful)


def _contradiction(change: Change, problem: str) -> Contradiction:
    vetoes = {
        (at, change.key.lower()): Unsure(reasons.CONTRADICTION, rule=at.name, key=change.key, problem=problem)
        for at in change.locations
    }
    return Contradiction(vetoes)


def _by_the_table(command: Command, job: Job, edited: Job) -> str:
    """What is wrong with the change. If the job had the same fault before, it is not the rule's."""
    if command.columns.get("needs") == "transfer" and _has_no_transfer(edited) and _has_no_transfer(job):
        return "" if job.has(command.name) else "the job has should_transfer_files = NO"
    if "factory" in command.columns:
        return job.submission.obstacle_to_a_factory()
    if command.name == "container_image" and universe_of(job) == "docker":
        return "the job is in the docker universe"
    is_in_a_policy_test = job.submission.given_directory
    must_exist = "from-cwd" in command.columns or command.name == "x509userproxy"
    if must_exist and not is_in_a_policy_test:  # our dry runs do not look for these
        missing = _missing(edited, command.name)
        return f"there is no {missing}" if missing and not _missing(job, command.name) else ""
    return ""


def _has_no_transfer(job: Job) -> bool:
    return job.value("should_transfer_files").lower() in ("no", "false")


def _missing(job: Job, key: str) -> str:
    path = job.value(key)
    if key == "x509userproxy" and path and not path.startswith("/"):
        path = f"{job.value('initialdir') or '.'}/{path}"
    if not path or "$$(" in path or "://" in path or unix.exists(path):
        return ""
    if key == "executable":
        is_in_an_image = path.startswith("/") and (job.has("container_image") or universe_of(job) == "docker")
        is_a_label = universe_of(job) in ("vm", "grid")
        return "" if is_in_an_image or is_a_label or not job.transfers_executable else path
    return path


def _is_doubtful(command: Command, change: Change, edited: Job) -> bool:
    """Whether HTCondor might reject the job for it. A dry run costs as much as the rest of the shim."""
    value = change.value
    if command.name == "arguments":
        lacks_a_main_class = not value and edited.uses("jar_files")
        return lacks_a_main_class or not is_well_quoted(value)
    if command.name == "environment":
        return not (is_well_quoted(value) and are_variables(value))
    if command.name == "concurrency_limits" and not _are_limits(value):
        return True
    if command.name == "notification":
        return bool(value) and value.lower() not in command.codes.values()
    if "path" in command.columns and not command.is_list and command.name != "container_image":
        return not value or (" " in value and "from-cwd" not in command.columns)
    if command.name.startswith("accounting_group"):
        return " " in value
    if "integer" in command.columns:
        return bool(value) and not marks.with_zeros(value).removeprefix("-").isdigit()
    if command.unit and any(map(edited.uses, command.listed("feeds"))):
        return True
    if command.has_a_say_in is None and command.kind != EXPRESSION:
        return True
    if not (value and command.is_plain) or command.kind in (STRING, QUOTED):
        return False
    if command.kind == EXPRESSION and change.public == value:  # the admin's own, which was tried at reload
        return False
    expression = command.as_expression(marks.with_zeros(value)) or ""
    if expression.isdigit():
        return False
    return command.kind == INTEGER or not (expression and surely_parses(expression))


def _are_limits(value: str) -> bool:
    return all(map(_is_a_limit, list_items(marks.with_zeros(value))))


def _is_a_limit(item: str) -> bool:
    """As in `db`, `licence.matlab` or `db:2`. HTCondor takes no login with a dash."""
    names = item.partition(":")[0].split(".")
    return len(names) <= 2 and all(name.isidentifier() and name.isascii() for name in names)


def _ask(editor: JobEditor, doubtful: list[Change]) -> None:
    """If HTCondor takes the job as the user wrote it, add one change after another until it does not."""
    job, changes, ask = editor.job, editor.draft.changes, editor.submission.ask
    commands = filter(None, (job.command(change.key) for change in doubtful))
    about = {name for command in commands for name in command.in_ad}
    try:
        if not ask or ask(editor.edited, about) is not None or ask(job, about) is None:
            return
        for number, change in enumerate(doubtful, 1):
            later = {name for other in doubtful[number:] for name in spellings(other.key.lower())}
            so_far = {name: other for name, other in changes.items() if name not in later}
            if ask(job.edited(so_far), about) is None:
                raise _contradiction(change, _REJECTED)
    except Unsure:
        pass
