"""Merged RSL, read by Globus's own parser."""

import json
import random

from condor_submit_shim.base.errors import Unsure
from condor_submit_shim.rules.grids import rsl

ORIGIN = {"SubmitHost": "ap1.example.org", "SubmitClusterID": "7"}
OURS = '("+SubmitHost" """ap1.example.org""" ) ("+SubmitClusterID" "7" ) '
PARSER = """
import ctypes, json, sys
library = ctypes.CDLL("libglobus_rsl.so.2")
library.globus_module_activate(library.globus_i_rsl_module)
library.globus_rsl_parse.restype = ctypes.c_void_p
library.globus_rsl_unparse.restype = ctypes.c_char_p
def read(text):
    tree = text is not None and library.globus_rsl_parse(("&(executable=x)" + text).encode())
    return library.globus_rsl_unparse(ctypes.c_void_p(tree)).decode() if tree else None
json.dump([read(text) for text in json.load(sys.stdin)], open("/srv/parsed", "w"))
"""
RELATIONS = [
    *("(queue=short)", "(condor_submit=(Universe java))", "( CondorSubmit = (a b)(c 'd)') )", " "),
    *('(arguments="(condorsubmit=(a b))")', "(x='it''s)')", "(* (condorsubmit=(a b) *)", "(x=^!a)b!)"),
    *('("condor_submit"=(e "f""("))', "(environment=(condorsubmit 1))", "(d=$(HOME)/x)"),
]


def merged(text):
    try:
        return rsl.merge(text, ORIGIN)
    except Unsure:
        return None


def test_the_origin_joins_the_relation_that_counts(root):
    generator = random.Random(1)
    texts = ["".join(generator.choices(RELATIONS, k=generator.randint(0, 4))) for _ in range(1000)]
    texts += [text[: generator.randint(0, len(text))] + generator.choice("()'\"^* ") + text for text in texts]
    root.write("/srv/parse.py", PARSER)
    root.run("python3 /srv/parse.py", input=json.dumps([*texts, *map(merged, texts)]))
    parsed = json.loads((root.path / "srv/parsed").read_text())
    assert all(map(merged, texts[:1000]))
    for text, before, after in zip(texts, parsed, parsed[len(texts) :]):
        if not before:
            assert not after, text  # what is invalid stays so, or is left alone
            continue
        if not merged(text):  # Globus ignores an open string at the very end; the shim sends nothing
            assert any(char in text for char in "'\"^*"), text
            continue
        assert after and OURS in after, text
        if '("condorsubmit" = ' in before.lower().replace("_", ""):
            assert after.replace(OURS, "") == before, text
        else:
            assert after.replace(f'("condorsubmit" = {OURS})', "") == before, text
