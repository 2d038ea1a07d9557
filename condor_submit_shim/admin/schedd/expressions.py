"""An expression of the admin's, for SET. Its placeholders reach it as text, through macros."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...language.escaping import literal
from .syntax import ODD_ESCAPE, for_macro, in_modern_string, is_string_constant, replaced, string

if TYPE_CHECKING:
    from ...policy.model import Template
    from .placeholders import Placeholders
    from .transform import Transform

# A last backslash would escape the quote after it, and the schedd would expand $$(...).
_BREAKS_A_STRING = r"\\\z|[\n\r]|[$][$][(]"


@dataclass
class Expression:
    text: str  # in the syntax of SET
    to_evaluate: str  # the same for `printed`, which converts all but its macros
    preparing: list[str] = field(default_factory=list)  # lines that give those macros their values
    obstacles: list[str] = field(default_factory=list)  # each is true of a job whose value SET cannot hold


def expression_for(template: Template, transform: Transform, placeholders: Placeholders) -> Expression:
    made = Expression(literal(template[0]), literal(template[0]))
    for at in range(1, len(template), 2):
        text = placeholders.value(template[at])
        for_set, to_evaluate = replaced(text, ('"', r"\"")), in_modern_string(text)
        made.obstacles.append(f"""regexp({string(_BREAKS_A_STRING)}, {text} ?: "")""")
        if not "".join(template[:at:2]).replace('\\"', "").count('"') % 2:  # it is outside a string
            typed = transform.define("typed", placeholders.value(template[at], "typed"))
            is_string = is_string_constant(typed)
            for_set, to_evaluate = (
                f'({is_string} ? strcat("\\"", {inside}, "\\"") : {_as_operand(other)})'
                for inside, other in ((for_set, replaced(typed, (r"(\\)\\", r"\1"))), (to_evaluate, typed))
            )
            made.obstacles.append(f'!{is_string} && regexp({string(ODD_ESCAPE)}, {typed} ?: "")')
        names = [transform.new_name("value_") for _ in range(2)]
        made.preparing += [
            f"EVALMACRO {name} = {for_macro(it)}" for name, it in zip(names, (for_set, to_evaluate))
        ]
        made.text += f"$({names[0]})" + literal(template[at + 1])
        made.to_evaluate += f"$({names[1]})" + literal(template[at + 1])
    return made


def _as_operand(text: str) -> str:
    return f'(regexp("^[[:alnum:].]+$|^[{{]", {text}) ? {text} : strcat("(", {text}, ")"))'
