"""Generated cases, and the known faults that some of them meet.

A case is never dropped. If a known fault touches it, it runs in that fault's own test, which is a strict
expected failure. Whether a fault touches a case is told from the case's input, never from its outcome.
"""

from collections.abc import Callable
from dataclasses import dataclass

import pytest


@dataclass(frozen=True)
class Fault:
    name: str
    touches: Callable
    example: object  # a case that it does break, so that its test fails whatever the seeds


def each_fault(faults, *marks):
    """Runs a test once for the cases that no fault touches, and once for each fault."""
    expected = [
        pytest.param(it, id=it.name, marks=[pytest.mark.xfail(reason=it.name, raises=AssertionError), *marks])
        for it in faults
    ]
    return pytest.mark.parametrize("fault", [pytest.param(None, id="sound"), *expected])


def share_of(fault, faults, cases):
    """The cases that one run of such a test gets."""
    own = [case for case in cases if next((it for it in faults if it.touches(case)), None) is fault]
    return [fault.example, *own] if fault else own


def check_each(cases, check):
    """Reports every case that fails, and not only the first."""
    failures = []
    for case in cases:
        try:
            check(case)
        except AssertionError as error:
            failures.append(f"{case}\n{error}")
    assert not failures, f"{len(failures)} of {len(cases)} cases failed:\n\n" + "\n\n".join(failures)
