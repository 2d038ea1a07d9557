"""Which machines an expression can match, found by trying it on every kind that it could tell apart.

A machine is a mapping from some attributes, in lower case, to their values. The others could be anything.
"""

from __future__ import annotations

from .expression import (
    UNDEFINED,
    UNKNOWN,
    attributes_in,
    evaluate,
    evaluate_hopefully,
    machine_attribute,
    names_in,
    tokens_of,
)
from .logic import COMPARISONS, split
from .quoting import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Machine = dict[str, Any]

LEVELS = ("x86_64-v1", "x86_64-v2", "x86_64-v3", "x86_64-v4")  # the values of Microarch
_BOUNDARIES = ("", "(", ")", "&&", "||")
_SYSTEM_NAMES = ("opsysandver", "opsyslongname", "opsysname", "opsysshortname")
_MACHINES = 200  # past this many kinds, further attributes stay unknown


def machines_of(opsys: str, arch: str, expressions: list[str]) -> list[Machine]:
    """The kinds of machine of one platform that these expressions could tell apart."""
    machines: list[Machine] = [{"opsys": opsys, "arch": arch}]
    for name, constants in _compared_with(" && ".join(expressions)).items():
        values = _values_of(name, constants, opsys.lower(), arch.lower())
        if values and name not in machines[0] and len(machines) * len(values) <= _MACHINES:
            machines = [machine | {name: value} for machine in machines for value in values]
    return machines


def may_match(expression: str, machine: Machine, ask_bindings: bool = False) -> bool:
    """False only if it surely does not. The bindings know every function, and are slow to load."""
    try:
        return _may_be_true(expression, machine, ask_bindings)
    except RecursionError:
        return True


def _compared_with(expression: str) -> dict[str, list[Any]]:
    """For each attribute, the constant in each of its comparisons; UNKNOWN for any other use of it."""
    tokens = ["", "", "", *tokens_of(expression), "", "", ""]
    found: dict[str, list[Any]] = {}
    for at, token in enumerate(tokens):
        if not any(names_in(token)) or tokens[at + 1] == "(":
            continue
        constant = UNKNOWN
        for way in (1, -1):
            behind, operator, operand, beyond = (tokens[at + way * step] for step in (-1, 1, 2, 3))
            is_whole_test = behind in _BOUNDARIES and beyond in _BOUNDARIES
            if behind in (*_BOUNDARIES, "!") and operator in _BOUNDARIES:
                constant = True
            elif is_whole_test and operator.lower() in COMPARISONS and "\0" not in operand:
                constant = evaluate(operand)
        found.setdefault(machine_attribute(token), []).append(constant)
    return found


def _values_of(name: str, constants: list[Any], opsys: str, arch: str) -> list[Any]:
    """One from each range that the constants mark off; none if the attribute must stay unknown."""
    strings = [constant for constant in constants if isinstance(constant, str)]
    if name == "microarch":
        has_levels = (opsys, arch) == ("linux", "x86_64")
        return [UNDEFINED, *dict.fromkeys([*LEVELS, *strings])] if has_levels else [UNDEFINED]
    types = {type(constant) for constant in constants if constant is not UNDEFINED}
    if types == {str}:
        if name in _SYSTEM_NAMES:
            strings = [string for string in strings if _system_of(string) == _system_of(opsys)]
        return [UNDEFINED, "", *dict.fromkeys(string + more for string in strings for more in ("", " "))]
    if types == {bool}:
        return [UNDEFINED, True, False]
    if types and types <= {int, float}:
        numbers = [constant for constant in constants if constant is not UNDEFINED]
        return [UNDEFINED, *dict.fromkeys(number + more for number in numbers for more in (-1e-6, 0, 1e-6))]
    return []


def _system_of(name: str) -> str:
    return next((start for start in ("win", "mac") if name.lower().startswith(start)), "unix")


def _may_be_true(expression: str, machine: Machine, ask_bindings: bool) -> bool:
    operator, operands = split(expression)
    if operator:
        answers = (_may_be_true(operand, machine, ask_bindings) for operand in operands)
        return any(answers) if operator == "||" else all(answers)
    value = evaluate_hopefully(expression, machine)
    if value is UNKNOWN and ask_bindings:
        return _bindings_allow(expression, machine)
    return value is not False and value is not UNDEFINED


def _bindings_allow(expression: str, machine: Machine) -> bool:
    names = set(map(machine_attribute, attributes_in(expression)))
    if not names or not names <= machine.keys():
        return True
    from . import bindings

    values = {name: machine[name] for name in names if machine[name] is not UNDEFINED}
    attributes = {
        name: quote(value) if isinstance(value, str) else str(value) for name, value in values.items()
    }
    text = " ".join(machine_attribute(token) if token[0] != '"' else token for token in tokens_of(expression))
    try:
        return bindings.evaluate(f"({text}) ? true : false", attributes) is True
    except (bindings.MissingBindings, ValueError):
        return True
