"""HTCondor's Python bindings, for the admin's commands. A submission never imports this."""

from __future__ import annotations

import importlib
import os
import warnings
from typing import Any


class MissingBindings(Exception):
    pass


def load(name: str) -> Any:
    """Import htcondor2 or classad2, without their complaint on a host that has no pool."""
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


def parse_expression(text: str) -> Any:
    """An expression as submit files spell it, where a backslash escapes only a quote.

    Returns None if it does not parse.
    """
    ends_in_backslash = text.endswith('\\"') and text.replace('\\"', "").count('"') % 2
    modern = text.replace("\\", "\\\\").replace('\\\\"', '\\"')
    if ends_in_backslash:
        modern = modern[:-1] + '\\"'
    classad = load("classad2")
    try:
        classad.ExprTree(f"({modern})")  # on its own, some versions ignore what trails it
        return classad.ExprTree(modern)
    except Exception:  # which one differs between versions
        return None
