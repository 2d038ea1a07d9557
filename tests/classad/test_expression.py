"""Our own small evaluator, held against HTCondor's."""

import random

import classad2

from condor_submit_shim.classad import bindings
from condor_submit_shim.classad.expression import UNDEFINED, UNKNOWN, evaluate

ATTRIBUTES = {"i": "7", "r": "2.5", "s": '"Ab"', "b": "true"}
COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "=?=", "=!=", "is", "isnt"]
# The forms of each type. A type's name in braces stands for an expression of that type.
WELL_TYPED = {
    "number": [
        *(f"({{number}} {it} {{number}})" for it in "+-*"),
        *("({number} / 3)", "(-i % 3)", "-{number}", "({truth} ? {number} : {number})"),
    ],
    "string": ['strcat(s, i, "x")', "ifThenElse({truth}, {string}, {string})"],
    "truth": [
        *(f"({{{kind}}} {it} {{{kind}}})" for it in COMPARISONS for kind in ("number", "string")),
        *("{truth} && {truth}", "{truth} || {truth}", "!({truth})", "isUndefined({number})") * 4,
    ],
}
ANY_TYPES = {
    "any": [
        *(f"{{any}} {it} {{any}}" for it in [*"+-*/%", *COMPARISONS, "&&", "||", "&&", "||", "?:"]),
        *("({any})", "!({any})", "-({any})", "{any} ? {any} : {any}", "ifThenElse({any}, {any}, {any})"),
        *("isUndefined({any})", "strcat({any})", "floor({any})"),
    ]
}
ATOMS = {
    "number": ["i", "I", "r", "0", "1", "3", "1.0", "0.25", "nothing"],
    "string": ["s", '"ab"', '""', "undefined"],
    "truth": ["b", "FALSE", "nothing"],
}
ATOMS["any"] = [*(atom for atoms in ATOMS.values() for atom in atoms), "error", "007"]


def expression(generator, grammar, kind, depth=3):
    class Operands(dict):
        def __missing__(self, kind):
            return expression(generator, grammar, kind, depth - 1)

    if depth == 0 or generator.random() < 0.2:
        return generator.choice(ATOMS[kind])
    return generator.choice(grammar[kind]).format_map(Operands())


def both_values(seeds, grammar):
    for seed in range(125 * seeds.start, 125 * seeds.stop):
        generator = random.Random(seed)
        text = expression(generator, grammar, generator.choice(list(grammar)))
        ours = evaluate(text, lambda name: evaluate(ATTRIBUTES.get(name.lower(), "undefined")))
        parses = bindings.parse_expression(text) is not None
        theirs = bindings.evaluate(text, ATTRIBUTES) if parses else classad2.Value.Error
        yield text, ours, UNDEFINED if theirs is None else theirs


def test_it_knows_a_well_typed_expression(seeds):
    for text, ours, theirs in both_values(seeds, WELL_TYPED):
        assert (type(ours), ours) == (type(theirs), theirs), text


def test_any_other_it_knows_or_leaves_to_the_bindings(seeds):
    for text, ours, theirs in both_values(seeds, ANY_TYPES):
        assert ours is UNKNOWN or (type(ours), ours) == (type(theirs), theirs), text
