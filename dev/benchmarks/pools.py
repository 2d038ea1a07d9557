"""The test pool, for the parts that need a real schedd."""

from collections.abc import Iterator
from contextlib import contextmanager

import roots
from .bench import Bench
from support.pool.driver import Pool


def can_run(part: str) -> bool:
    """If not, it says why."""
    if reason := roots.why_unavailable():
        print(f"\n{part} is left out: {reason}.")
    return not reason


@contextmanager
def running_pool(bench: Bench, name: str) -> Iterator[Pool]:
    """With our package installed."""
    pool = Pool(bench.root / name)
    pool.run(f"dpkg -i {pool.build('deb')}")
    pool.start()
    try:
        yield pool
    finally:
        pool.stop()
