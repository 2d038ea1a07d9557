"""HTCondor's Python bindings, which a submission needs only for an expression beyond our own evaluator."""

from __future__ import annotations

import importlib
import os
import warnings
from typing import Any

from ..base.unix import find_packages


class MissingBindings(Exception):
    pass


def load(name: str) -> Any:
    """Import htcondor2 or classad2, without their complaint on a host that has no pool."""
    find_packages()
    before = os.environ.get("CONDOR_CONFIG")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return importlib.import_module(name)
    except ImportError as error:
        raise MissingBindings(
            f"this needs HTCondor's Python bindings, 23.4 or later ({error}); "
            "install python3-condor, or run `pip install htcondor`"
        ) from None
    finally:
        if before is None:  # they set it, and the programs that we start would see that
            os.environ.pop("CONDOR_CONFIG", None)


def modern(text: str) -> str:
    """An expression of a submit file, where a backslash escapes only a quote, in today's syntax."""
    ends_in_backslash = text.endswith('\\"') and text.replace('\\"', "").count('"') % 2
    text = text.replace("\\", "\\\\").replace('\\\\"', '\\"')
    return text[:-1] + '\\"' if ends_in_backslash else text


def parse_expression(text: str) -> Any:
    """An expression as submit files spell it; None if it does not parse."""
    classad = load("classad2")
    try:
        classad.ExprTree(f"({modern(text)})")  # on its own, some versions ignore what trails it
        return classad.ExprTree(modern(text))
    except Exception:  # which one differs between versions
        return None


def evaluate(expression: str, attributes: dict[str, str]) -> Any:
    """Its value in an ad with these attributes, all as submit files spell them; None for `undefined`.

    Raises ValueError.
    """
    load("htcondor2")  # which adds HTCondor's own functions, and MY
    ad = load("classad2").ClassAd()
    for name, text in {**attributes, "ShimValue": expression}.items():
        if (parsed := parse_expression(text)) is None:
            raise ValueError(f"{'it' if name == 'ShimValue' else name} does not parse")
        ad[name] = parsed
    value = ad.eval("ShimValue")
    return None if value is load("classad2").Value.Undefined else value
