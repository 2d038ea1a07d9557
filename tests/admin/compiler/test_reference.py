import copy
import json
import random

import jsonschema
import pytest
import yaml

from condor_submit_shim.admin.compiler import cases, loading

import workspace
from support.harness import SHIPPED

SCHEMA = json.loads((workspace.ROOT / "condor_submit_shim/policy/schema.json").read_text())


def test_the_schema_has_the_validators_keys():
    definitions = SCHEMA["definitions"]
    assert set(SCHEMA["properties"]) == set(loading.KEYS)
    assert set(definitions["rule"]["properties"]) == set(loading.RULE_KEYS)
    assert set(definitions["test"]["properties"]) == set(cases.KEYS)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []:
        yield value, key
        yield from places(value[key])


@pytest.mark.slow
def test_the_schema_and_the_validator_agree_on_mutated_policies():
    """What the schema cannot express, such as whether a platform exists, is the validator's alone."""
    beyond = (
        "`platforms`",
        "unknown platform",
        "ClassAd",
        "is neither",
        "universe cannot",
        "takes one word",
        "also called",
    )
    whole = yaml.safe_load(SHIPPED)
    whole["checks"] = {"unquoted-platform": "fix", "crlf-script": "warn"}
    whole["opt_out"] = {"users": ["a"]}
    whole["rules"].append(
        {"name": "n", "require": "A", "run_on": ["linux"], "paths": {"Z:": "/z"}, "refuse": "m"}
    )
    validator = jsonschema.Draft7Validator(SCHEMA)
    verdicts = set()
    for seed in range(600):
        generator, policy = random.Random(seed), copy.deepcopy(whole)
        holder, key = generator.choice(list(places(policy)))
        value = holder.pop(key)
        if isinstance(holder, dict) and generator.random() < 0.8:
            other = generator.choice([None, True, 3, "word", "fix", [], ["word"], {}, {"word": "word"}])
            holder.update(generator.choice([{key: other}, {key: other}, {"word": value}]))
        mistakes = [it.message for it in loading.load_policy(yaml.dump(policy).encode(), "p").mistakes]
        valid = validator.is_valid(policy)
        if mistakes and valid:
            assert all(any(words in message for words in beyond) for message in mistakes), (seed, mistakes)
        else:
            assert valid == (not mistakes), (seed, key, holder)
        verdicts.add(valid)
    assert verdicts == {True, False}
