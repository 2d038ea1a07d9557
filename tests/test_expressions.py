"""Our own small evaluator, held against HTCondor's."""

import random

import classad2

from condor_submit_shim.classad import bindings
from condor_submit_shim.classad.expression import UNDEFINED, UNKNOWN, evaluate

ATTRIBUTES = {"i": "7", "r": "2.5", "s": '"Ab"', "b": "true"}
ATOMS = [
    *ATTRIBUTES,
    "I",
    "nothing",
    "undefined",
    "error",
    "0",
    "1",
    "3",
    "007",
    "1.0",
    "0.25",
    '"ab"',
    '""',
    "FALSE",
]
OPERATORS = [
    "+",
    "-",
    "*",
    "/",
    "%",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "=?=",
    "=!=",
    "is",
    "isnt",
    "&&",
    "||",
    "&&",
    "||",
    "?:",
]


def expression(generator, depth):
    def inner():
        return expression(generator, depth - 1)

    if depth == 0 or generator.random() < 0.2:
        return generator.choice(ATOMS)
    forms = [lambda: f"{inner()} {generator.choice(OPERATORS)} {inner()}"] * 6 + [
        lambda: f"({inner()})",
        lambda: f"{generator.choice('!-')}{inner()}",
        lambda: f"{inner()} ? {inner()} : {inner()}",
        lambda: f"ifThenElse({inner()}, {inner()}, {inner()})",
        lambda: f"{generator.choice(['isUndefined', 'strcat', 'floor'])}({inner()})",
    ]
    return generator.choice(forms)()


def test_what_it_knows_is_what_the_bindings_say(seeds):
    known = 0
    for seed in range(total := 250 * len(seeds)):
        text = expression(random.Random(seed), 3)
        ours = evaluate(text, lambda name: evaluate(ATTRIBUTES.get(name.lower(), "undefined")))
        if ours is not UNKNOWN:
            theirs = bindings.evaluate(text, ATTRIBUTES)
            theirs = UNDEFINED if theirs is classad2.Value.Undefined else theirs
            assert (type(ours), ours) == (type(theirs), theirs), text
            known += 1
    assert known > total / 4  # or too little was compared
