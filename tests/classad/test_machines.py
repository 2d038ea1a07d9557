import itertools
import random

import classad2

from condor_submit_shim.classad.machines import machines_of, may_match

VALUES = {"Microarch": ["x86_64-v2", "x86_64-v3", "x86_64-v4"], "Cpus": [1, 4, 5, 9], "Fast": [True, False]}


def expression(chance, depth):
    if depth and chance.random() < 0.8:
        left, right = expression(chance, depth - 1), expression(chance, depth - 1)
        return chance.choice([f"{left} && {right}", f"({left} || {right})", f"{left} && !({right})"])
    operator = chance.choice(["==", "!=", "=?=", "=!=", "<", ">="])
    level = chance.choice(VALUES["Microarch"])
    tests = [
        f'Microarch {operator} "{level}"',
        f"{chance.choice([4, 8])} {operator} Cpus",
        f"Cpus * 2 {operator} 8",
    ]
    return chance.choice([*tests, "Fast", "!Fast", "Fast =?= undefined", 'regexp("v3", Microarch)'])


def test_no_expression_that_a_machine_meets_is_ruled_out(seeds):
    everyone = [
        classad2.ClassAd({name: value for name, value in zip(VALUES, values) if value is not None})
        for values in itertools.product(*([None, *values] for values in VALUES.values()))
    ]
    ruled_out = 0
    for seed in seeds:
        chance = random.Random(seed)
        for text in (expression(chance, 2) for _ in range(10)):
            if not any(may_match(text, machine, True) for machine in machines_of("LINUX", "X86_64", [text])):
                ruled_out += 1
                assert not any(classad2.ExprTree(text).eval(ad) is True for ad in everyone), text
    assert ruled_out or len(seeds) < 10
