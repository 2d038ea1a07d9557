"""An expression of the admin's, for SET. Its placeholders reach it as text, through macros."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...handover.escaping import literal
from .syntax import ODD_ESCAPE, any_of, for_macro, in_modern_string, is_string_constant, replaced, string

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


class Expressions:
    def __init__(self, transform: Transform, placeholders: Placeholders) -> None:
        self._out = transform
        self._values = placeholders
        self.obstacles: list[
            str
        ] = []  # of the edit under way: each is true of a job whose value SET cannot hold

    def of(self, template: Template) -> Expression:
        made = Expression(literal(template[0]), literal(template[0]))
        for at in range(1, len(template), 2):
            is_in_string = "".join(template[:at:2]).replace('\\"', "").count('"') % 2 == 1
            texts = self._texts(template[at], is_in_string)
            names = [self._out.new_name("value_") for _ in texts]
            made.preparing += [f"EVALMACRO {name} = {for_macro(item)}" for name, item in zip(names, texts)]
            made.text += f"$({names[0]})" + literal(template[at + 1])
            made.to_evaluate += f"$({names[1]})" + literal(template[at + 1])
        return made

    def can_fill(self, template: Template) -> str:
        """Whether its placeholders have values, which the expressions of the edit under way can hold."""
        are_set = self._values.are_set(template)
        return f"{are_set} && !{any_of(self.obstacles)}" if self.obstacles else are_set

    def _texts(self, placeholder: str, is_in_string: bool) -> list[str]:
        """What stands for it in the syntax of SET, and in the modern one."""
        text = self._values.value(placeholder)
        self.obstacles.append(f"""regexp({string(_BREAKS_A_STRING)}, {text} ?: "")""")
        between_quotes = [replaced(text, ('"', r"\"")), in_modern_string(text)]
        if is_in_string:
            return between_quotes
        typed = self._out.define("typed", self._values.value(placeholder, "typed"))
        is_string = is_string_constant(typed)
        self.obstacles.append(f'!{is_string} && regexp({string(ODD_ESCAPE)}, {typed} ?: "")')
        return [
            f'({is_string} ? strcat("\\"", {inside}, "\\"") : {_as_operand(other)})'
            for inside, other in zip(between_quotes, [replaced(typed, (r"(\\)\\", r"\1")), typed])
        ]


def _as_operand(text: str) -> str:
    return f'(regexp("^[[:alnum:].]+$|^[{{]", {text}) ? {text} : strcat("(", {text}, ")"))'
