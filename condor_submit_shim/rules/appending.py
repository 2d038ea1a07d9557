"""The primitive edit `append`, for the shim. It starts from what the job really has."""

from __future__ import annotations

from ..base import reasons
from ..base.errors import Unsure
from ..classad.quoting import inert, quote
from ..job import marks
from ..job.known import known_value
from ..job.values import Value, value_of
from ..language import words
from ..language.commands import QUOTED, is_attribute, shown
from ..language.lines import list_items
from ..policy.model import stands_alone
from .notes import AUDIT
from .separators import check_items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    from ..job.job import Job
    from ..language.commands import Command
    from ..policy.model import Template
    from .templates import Filler

    class Editor(Protocol):
        edited: Job
        filler: Filler

        def attempt(self, what: str, step: Callable[[], None]) -> None: ...
        def note(self, kind: str, message: str) -> None: ...
        def write(self, key: str, value: str, public: str | None) -> None: ...


def append(editor: Editor, key: str, kind: str, setting: Any) -> None:
    command = editor.edited.command(key)
    key = command.name if command else key
    if kind in ("or", "and"):
        _add_operand(editor, key, command, kind, editor.filler.expression(setting))
    elif kind == "variables":
        _add_variables(editor, setting)
    elif key == "arguments":
        _add_arguments(editor, _items(editor.filler, setting))
    else:
        check_items(key, setting, editor.filler.placeholder)
        _add_items(editor, key, command, _items(editor.filler, setting))


def _add_operand(editor: Editor, key: str, command: Command | None, kind: str, ours: str) -> None:
    job = editor.edited
    theirs = job.text(attribute := job.winning_attribute(key) or key)
    if command and attribute == key and _is_derived(job, command, kind, theirs):
        from ..job.ad import attribute_of  # it asks the real binary

        if not job.submission.ask:
            raise Unsure(reasons.COMPUTED_FROM, key=key)
        theirs = attribute_of(job, command.in_ad[0]) or ""
        if key == "on_exit_remove":  # or its retries would be ORed on again
            key = command.attributes[0]
    if key == "retry_until" and marks.with_zeros(theirs).removeprefix("-").isdigit():
        theirs = f"ExitCode =?= {theirs}"  # which is what a bare number means there
    if theirs:
        editor.write(key, f"({theirs}) {'||' if kind == 'or' else '&&'} ({ours})", None)
        return
    absent = command.columns.get("absent") if command and not _has_retries(job, command) else None
    if absent != ("true" if kind == "or" else "false"):  # else nothing can be added to it
        editor.write(key, ours, ours)


def _is_derived(job: Job, command: Command, kind: str, theirs: str) -> bool:
    """Whether HTCondor has a part of its own in the expression, which the operand must take in."""
    if command.name == "leave_in_queue":
        return job.submission.arguments.spools and not theirs
    return kind == "and" and _has_retries(job, command)


def _has_retries(job: Job, command: Command) -> bool:
    return command.name == "on_exit_remove" and any(map(job.has, command.listed("feeds")))


def _items(filler: Filler, templates: list[Template]) -> list[str]:
    """A placeholder that stands alone and is a list gives all its items."""
    items: list[str] = []
    for template in templates:
        values = getattr(filler.placeholder(template[1]), "items", None) if stands_alone(template) else None
        items += [filler.command_text(template)] if values is None else map(inert, values)
    return items


def _string(job: Job, key: str) -> Value | None:
    value = value_of(job, key)
    if value is not None and value.expression and job.winning_attribute(key):
        value = known_value(job, key)
        if value is not None and value.expression:
            raise Unsure(reasons.NOT_A_STRING, key=shown(job.winning_attribute(key) or key))
    return value


def _add_items(editor: Editor, key: str, command: Command | None, items: list[str]) -> None:
    job, columns = editor.edited, command.columns if command else {}
    if key == "concurrency_limits" and job.gives("concurrency_limits_expr"):
        raise Unsure(reasons.ADD_TO_LIMITS)
    value = _string(job, key)
    if (value is None and columns.get("absent") == "all") or (key == "getenv" and value == "true"):
        return  # the job has them all as it is
    theirs = "" if value is None or (key == "getenv" and value == "false") else value.strip(", ")
    minds_case = "files" in columns or key == "getenv"
    folded = theirs if minds_case else theirs.lower()
    present = [item.strip() for item in folded.split(",")] if "files" in columns else list_items(folded)
    new = [item for item in dict.fromkeys(items) if (item if minds_case else item.lower()) not in present]
    if key in ("transfer_input_files", "transfer_output_files"):
        new = _without_clashes(editor, key, new, present)
    if new:
        # What a `folder/` holds may change. Of two files with one name the later wins, so it goes first.
        folders = [item for item in new if item.endswith("/") and "files" in columns]
        text = ",".join(filter(None, [*folders, theirs, *(item for item in new if item not in folders)]))
        if is_attribute(key) or (command and command.kind == QUOTED and '"' in text):
            text = quote(text)
        editor.write(key, text, None if theirs else text)


def _without_clashes(editor: Editor, key: str, items: list[str], theirs: list[str]) -> list[str]:
    from .name_clashes import replaces_a_file  # few policies add files

    clashing = [item for item in items if replaces_a_file(editor.edited, key, item, theirs)]
    for item in clashing:
        editor.note(AUDIT, f"{marks.with_references(item)} is not added: the job has a file of that name")
    return [item for item in items if item not in clashing]


def _add_arguments(editor: Editor, items: list[str]) -> None:
    job = editor.edited
    if job.uses_shell:
        theirs = f"-c {words.list_word(job.text('shell'))}"
    else:
        value = _string(job, "arguments")
        theirs = "" if value is None else value.words or words.list_word(value)
    ours = [words.list_word(item) if item else "''" for item in items]
    editor.write("arguments", '"' + " ".join([theirs, *ours]).lstrip() + '"', None)


def environment_of(job: Job) -> str:
    """In the syntax of the command, even if the job gave the attribute."""
    value, attribute = _string(job, "environment"), job.winning_attribute("environment")
    if attribute == "MY.Environment":
        return '"' + (value or "").replace('"', '""') + '"'
    return "" if value is None else f'"{value}"' if value.is_quoted else value


def _add_variables(editor: Editor, variables: dict[str, Template]) -> None:
    theirs = environment_of(editor.edited)
    present = words.variables_in(theirs)
    if any("$$(" in name or marks.START in marks.with_zeros(name) for name in present):
        raise Unsure(reasons.VARIABLES)
    new: dict[str, str] = {}
    for name, template in variables.items():
        if name not in present:
            editor.attempt(name, lambda: new.update({name: editor.filler.command_text(template)}))  # noqa: B023
    if new:
        editor.write("environment", words.with_variables(theirs, new), None)
