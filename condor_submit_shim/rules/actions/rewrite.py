"""Replaces the matches of the regular expression `from` in a value, or in each item of a list, by `to`,
where `\\1` is the first group. A key may have a list of such pairs.
"""

from __future__ import annotations

import re

from ...base.errors import Unsure
from ...classad.quoting import guarded, quote, unguarded
from ...language.commands import is_attribute, shown
from ...language.escaping import LIVE, literal
from ...policy.model import fill
from ...policy.options import KEY, REGEX, TEMPLATE_OR_EMPTY, fields, mapping, one_or_more, required
from ...submission.values import value_of
from ..parts import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Template
    from ..back_ends import Schedd
    from ..job_editor import JobEditor

    Step = tuple[str, Template]


def _check_replacement(step: Step, field: Field) -> None:
    pattern, template = step
    if re.search(r"\$\{?\d", "".join(template[::2])) and re.compile(pattern).groups:
        field.at("to").warn("$1 is plain text here; for a group, write \\1")
    try:
        for text in template[::2]:
            re.sub(pattern, text, "")
    except (re.error, IndexError) as error:
        field.at("to").fail(
            f"this cannot replace a match: {error}; write \\1 for a group, and \\\\ for a backslash"
        )


def export(schedd: Schedd, steps: dict[str, list[Step]]) -> None:
    for key, own in steps.items():
        schedd.rewrite(key, own)


def apply(editor: JobEditor, steps: dict[str, list[Step]]) -> None:
    for key in steps:
        editor.attempt(key, lambda: _rewrite(editor, key, steps[key]))  # noqa: B023


def _rewrite(editor: JobEditor, key: str, steps: list[Step]) -> None:
    job = editor.edited_job().with_live_counters()
    value = value_of(job, key)
    if value is None:
        return
    command = job.command(key)
    before: list[str] = [value] if value.items is None or not command else list(value.items)
    after = before
    for step in steps:
        after = [_replace(editor, text, *step) for text in after]
    if after == before:
        return
    text = ",".join(filter(None, after))
    if not all(re.match(r"\w+\)", piece) for piece in text.split(LIVE)[1:]):
        raise Unsure(f"what becomes of the job's number in {shown(key)}")
    attribute = job.winning_attribute(key) if command else key if is_attribute(key) else None
    if attribute:
        editor.write(attribute, unguarded(literal(text if value.expression else quote(text))), public=False)
    else:
        name = command.name if command and key.lower() != "my.accountinggroup" else key
        is_quoted = job.value(name).startswith('"') and not value.startswith('"')
        text = literal(quote(text) if is_attribute(name) else f'"{text}"' if is_quoted else text)
        editor.write(name, text.replace(guarded("$$("), "$$(DOLLARDOLLAR)("), public=False)


def _replace(editor: JobEditor, text: str, pattern: str, template: Template) -> str:
    def replacement(found: re.Match[str]) -> str:
        pieces = [found.expand(piece) if at % 2 == 0 else piece for at, piece in enumerate(template)]
        return fill(pieces, editor.placeholder, lambda value, _: guarded(value))

    return editor.submission.patterns.replace(pattern, replacement, text)


_STEP = fields(required("from", REGEX), required("to", TEMPLATE_OR_EMPTY)).checked(_check_replacement)
PART = Action(mapping(KEY, one_or_more(_STEP)), apply, export, keys=list)
