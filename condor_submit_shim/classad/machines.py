"""Which machines an expression can match, found by trying it on every kind that it could tell apart.

A machine is a mapping from some attributes, in lower case, to their values. The others could be anything.
"""

from __future__ import annotations

from .expression import (
    UNDEFINED,
    UNKNOWN,
    evaluate,
    evaluate_hopefully,
    machine_attribute,
    names_in,
    tokenize,
)
from .quoting import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Machine = dict[str, Any]

LEVELS = ("x86_64-v1", "x86_64-v2", "x86_64-v3", "x86_64-v4")  # the values of Microarch
COMPARISONS = ("==", "!=", "=?=", "=!=", "is", "isnt", "<", "<=", ">", ">=")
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
        return _may_be_true([token for _, token in tokenize(expression)], machine, ask_bindings)
    except RecursionError:
        return True


def _compared_with(expression: str) -> dict[str, list[Any]]:
    """For each attribute, the constant in each of its comparisons; UNKNOWN for any other use of it."""
    tokens = ["", "", "", *(token for _, token in tokenize(expression)), "", "", ""]
    found: dict[str, list[Any]] = {}
    for at, token in enumerate(tokens):
        if not any(names_in(token)) or tokens[at + 1] == "(":
            continue
        constant = UNKNOWN
        for way in (1, -1):
            behind, operator, operand, beyond = (tokens[at + way * step] for step in (-1, 1, 2, 3))
            if behind in (*_BOUNDARIES, "!") and operator in _BOUNDARIES:
                constant = True
            elif (
                operator.lower() in COMPARISONS and {behind, beyond} <= {*_BOUNDARIES} and "\0" not in operand
            ):
                constant = evaluate(operand)
        found.setdefault(machine_attribute(token), []).append(constant)
    return found


def _values_of(name: str, constants: list[Any], opsys: str, arch: str) -> list[Any]:
    """One from each range that the constants mark off; none if the attribute must stay unknown."""
    strings = [constant for constant in constants if isinstance(constant, str)]
    if name == "microarch":
        return [
            UNDEFINED,
            *dict.fromkeys([*LEVELS, *strings] if (opsys, arch) == ("linux", "x86_64") else []),
        ]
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


def _may_be_true(tokens: list[str], machine: Machine, ask_bindings: bool) -> bool:
    if len(list(_operands(tokens, "?"))) == 1:
        for operator, combine in (("||", any), ("&&", all)):
            if len(operands := list(_operands(tokens, operator))) > 1:
                return combine(_may_be_true(operand, machine, ask_bindings) for operand in operands)
        if tokens[:1] == ["("] and next(_operands(tokens, ")")) == tokens[:-1]:
            return _may_be_true(tokens[1:-1], machine, ask_bindings)
    value = evaluate_hopefully(" ".join(tokens), machine)
    if value is UNKNOWN and ask_bindings:
        return _bindings_allow(tokens, machine)
    return value is not False and value is not UNDEFINED


def _operands(tokens: list[str], operator: str) -> Iterator[list[str]]:
    """The parts between those of its occurrences that are outside any brackets."""
    depth = start = 0
    for at, token in enumerate(tokens):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == operator and not depth:
            yield tokens[start:at]
            start = at + 1
    yield tokens[start:]


def _bindings_allow(tokens: list[str], machine: Machine) -> bool:
    names = {machine_attribute(name) for name, is_call in names_in(" ".join(tokens)) if not is_call}
    if not names or not names <= machine.keys():
        return True
    from . import bindings

    values = {name: machine[name] for name in names if machine[name] is not UNDEFINED}
    attributes = {
        name: quote(value) if isinstance(value, str) else str(value) for name, value in values.items()
    }
    text = " ".join(machine_attribute(token) if token[0] != '"' else token for token in tokens)
    try:
        return bindings.evaluate(f"({text}) ? true : false", attributes) is True
    except (bindings.MissingBindings, ValueError):
        return True
