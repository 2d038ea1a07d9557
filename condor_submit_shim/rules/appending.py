"""The primitive edit `append`, for the shim."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.quoting import quote, unquote
from ..language import environment
from ..language.commands import is_attribute, shown
from ..language.escaping import in_new_syntax, inert, list_word
from ..language.lines import SPACE, list_items
from ..submission.values import FILE_LISTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    from ..policy.model import Escape, Template
    from ..submission.job import Job

    class Editor(Protocol):
        job: Job

        def attempt(self, what: str, step: Callable[[], None]) -> None: ...
        def edited_job(self) -> Job: ...
        def fill(self, template: Template, escape: Escape | None = None) -> str: ...
        def placeholder(self, name: str) -> str: ...
        def expression(self, template: Template) -> str: ...
        def withdraw(self, key: str) -> None: ...
        def write(self, key: str, text: str, *, public: bool = True) -> None: ...


def append(editor: Editor, key: str, kind: str, setting: Any) -> None:
    command = editor.job.command(key)
    key = command.name if command else key
    job = editor.edited_job()
    common = job.simplify(_current(job, key, is_expression=kind in ("or", "and"))).strip(SPACE)
    # One text for all rows is far cheaper to hand over than one for each, so it is kept where it can be.
    own = job.simplify(common, rows=True).strip(SPACE) if "$" in common else common
    if kind in ("or", "and"):
        ours = editor.expression(setting)
        text = f"({common}) {'||' if kind == 'or' else '&&'} ({ours})" if own else ours
        editor.write(key, text, public=not own)
    elif kind == "variables":
        _add_variables(editor, common if own[:1] == common[:1] else own, own, setting)
    elif key == "arguments":
        _add_arguments(editor, common if own[:1] == common[:1] == '"' else own, _items(editor, setting))
    else:
        present = own.split(",") if key in FILE_LISTS else list_items(own.lower())
        new = [it for it in dict.fromkeys(_items(editor, setting)) if not _is_among(it, present, key)]
        if new:
            _add_items(editor, key, common if own else "", new)


def _current(job: Job, key: str, is_expression: bool) -> str:
    """The job's value in the syntax of the command, even if it gave the attribute."""
    command = job.command(key)
    attribute = job.winning_attribute(key) if command else key if is_attribute(key) and job.has(key) else None
    if not attribute:
        rivals = [name for name in command.rivals if name != "concurrency_limits_expr"] if command else []
        if key == "arguments" and job.uses_shell:
            return f'"-c {list_word(job.simplify(job.text("shell"), rows=True))}"'
        if key == "concurrency_limits" and job.text("concurrency_limits_expr"):
            raise Unsure("how to add to concurrency_limits_expr")
        return "" if is_attribute(key) else next(filter(None, map(job.text, [key, *rivals])), "")
    if is_expression:
        return job.text(attribute)
    string = unquote(job.simplify(job.text(attribute), rows=True))
    if string is None:
        raise Unsure(f"how to add to {shown(attribute)}, which is not a plain string")
    return (
        '"' + string.replace('"', '""') + '"' if attribute in ("MY.Environment", "MY.Arguments") else string
    )


def _items(editor: Editor, templates: list[Template]) -> list[str]:
    """A placeholder that stands alone and is a list gives all its items."""
    items: list[str] = []
    for template in templates:
        alone = (
            editor.placeholder(template[1]) if len(template) == 3 and not template[0] + template[2] else None
        )
        values = getattr(alone, "items", None)
        items += [editor.fill(template, lambda it, _: inert(it))] if values is None else map(inert, values)
    return items


def _is_among(item: str, present: list[str], key: str) -> bool:
    return (item if key in FILE_LISTS else item.lower()) in [it.strip(SPACE) for it in present]


def _add_items(editor: Editor, key: str, theirs: str, new: list[str]) -> None:
    text = ",".join([theirs.rstrip(", "), *new] if theirs else new)
    if is_attribute(key):
        text = quote(text)
    editor.write(key, text, public=not theirs)


def _add_arguments(editor: Editor, theirs: str, words: list[str]) -> None:
    if theirs and not theirs.startswith('"'):  # the old syntax
        theirs = f'"{in_new_syntax(theirs)}"'
    ours = [list_word(word) if word else "''" for word in words]
    editor.write("arguments", '"' + " ".join([theirs[1:-1], *ours]).lstrip() + '"')


def _add_variables(editor: Editor, theirs: str, own: str, variables: dict[str, Template]) -> None:
    present = environment.variables_in(own)
    if any("$" in name for name in present):
        raise Unsure("which variables the job's environment has")
    new: dict[str, str] = {}
    for name, template in variables.items():
        if name not in present:
            editor.attempt(name, lambda: new.update({name: editor.fill(template, lambda it, _: inert(it))}))  # noqa: B023
    if new:
        editor.write(
            "environment", environment.with_variables(own if ";" in "".join(new.values()) else theirs, new)
        )
