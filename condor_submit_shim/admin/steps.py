"""The tool's log: with --verbose, one line on stderr for each thing that it does."""

from __future__ import annotations

from collections.abc import Callable

from ..base.log import stderr_logger

_loggers: list[Callable[..., None]] = []


def enable(verbose: bool) -> None:
    _loggers[:] = [stderr_logger("condor-submit-shim")] if verbose else []


def log(event: str, **fields: object) -> None:
    for logger in _loggers:
        logger(event, **fields)
