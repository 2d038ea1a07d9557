"""Replaces the matches of the regular expression `from` in a value, or in each item of a list, by `to`,
where `\\1` is the first group. A key may have a list of such pairs.
"""

from __future__ import annotations

import re

from ...base import reasons
from ...base.errors import Unsure
from ...classad.quoting import guarded, inert, quote_guarded, unguarded
from ...job import accounting
from ...job.expansion import same_but_for_stand_ins
from ...job.known import known_value
from ...job.values import value_of
from ...language.commands import is_attribute, shown
from ...policy.model import fill
from ...policy.options import KEY, REGEX, TEMPLATE_OR_EMPTY, fields, mapping, one_or_more, required
from ..operands import as_text
from ..parts import Action
from ..separators import check_items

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
    job, command = editor.edited, editor.job.command(key)
    attribute = job.winning_attribute(key)
    value = value_of(job, key)
    is_computed = attribute and value is not None and value.expression
    is_accounting = command and command.name in accounting.HALVES
    if is_accounting or (is_computed and not (command and command.is_plain)):
        value = known_value(job, key)
    if value is None or value.is_a_bare_word:
        return
    items: list[str] = list(value.each) if command else [value]

    def rewritten() -> str:
        """A line break, which no value holds, if nothing has changed."""
        before = after = [job.exact(as_text(item)) for item in items]
        for pattern, template in steps:
            old, after = after, [_replace(editor, text, pattern, template) for text in after]
            if command and command.is_list and after != old:  # a match may lie in the middle of an item
                check_items(key, [["...", name, "..."] for name in template[1::2]], editor.filler.placeholder)
        if any(_at_match_time(old) != _at_match_time(new) for old, new in zip(before, after) if "$$(" in old):
            raise Unsure(reasons.AT_MATCH_TIME, key=shown(key))
        return "\n" if after == before else ",".join(filter(None, after))

    text = job.expansion.for_any_cluster(rewritten, same_but_for_stand_ins)
    if text == "\n":
        return
    if command and is_accounting:
        from ..accounting.renaming import rename  # few policies rewrite these

        rename(editor, key, command, job.exact(value), text)
        return
    if command and "codes" in command.columns:  # the rule has seen the command's word, and not its code
        attribute = None
    name = attribute or (command.name if command else key)
    if is_attribute(name):
        editor.write(name, unguarded(text) if value.expression else quote_guarded(text), None)
    else:
        text = text.replace(guarded("$$("), inert("$$("))
        is_an_empty_list = value.items and not text and key.endswith("output_files")  # no value would be all
        editor.write(name, f'"{text}"' if value.is_quoted or is_an_empty_list else text, None)


def _at_match_time(text: str) -> list[str]:
    """What the schedd will fill in. A rewrite may go around that, but must not break it."""
    return re.findall(r"\$\$\((?:\[.*?\]|[^)]*)\)", text)


def _replace(editor: JobEditor, text: str, pattern: str, template: Template) -> str:
    def placeholder(name: str) -> str:
        return guarded(editor.job.exact(as_text(editor.filler.placeholder(name))))

    ends: list[int] = []

    def replacement(found: re.Match[str]) -> str:
        if ends[-1:] == [found.end()]:  # as in sed, `(.*)` does not match again at the end
            return ""
        ends.append(found.end())
        if len(template) == 1 and "\\" not in template[0]:
            return template[0]
        pieces = [
            found.expand(piece) if at % 2 == 0 and "\\" in piece else piece
            for at, piece in enumerate(template)
        ]
        return fill(pieces, placeholder)

    return editor.submission.patterns.replace(pattern, replacement, text)


_STEP = fields(required("from", REGEX), required("to", TEMPLATE_OR_EMPTY)).checked(_check_replacement)
PART = Action(
    mapping(KEY, one_or_more(_STEP)),
    apply,
    export,
    keys=list,
    templates=lambda steps: [template for own in steps.values() for _, template in own],
)
