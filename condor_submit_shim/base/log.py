"""All that goes through structlog. A routine submission never imports this."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TextIO

from .unix import find_packages


def _structlog() -> ModuleType | None:
    """None if it is not installed, which must not stop a submission."""
    find_packages()
    try:
        import structlog
    except ImportError:
        return None
    return structlog


def record_renderer() -> Callable[[object], str] | None:
    """Renders the record of a refusal or a fault."""
    structlog = _structlog()
    if not structlog:
        return None
    logger = structlog.wrap_logger(
        structlog.ReturnLogger(),
        processors=[lambda _, __, event: event["record"], structlog.processors.JSONRenderer()],
    )
    return lambda record: str(logger.warning("submission", record=record))


def stderr_logger(program: str, stream: TextIO | None = None) -> Callable[..., None]:
    """Logs an event and its fields as one line on stderr."""
    structlog = _structlog()
    if not structlog:
        return lambda event, **fields: print(f"{program}: {event} {fields!r}", file=stream or sys.stderr)

    fields = structlog.processors.KeyValueRenderer()

    def render(logger: Any, level: str, event: dict[str, Any]) -> str:
        return f"{program}: {event.pop('event')} {fields(logger, level, event)}".rstrip()

    log: Callable[..., None] = structlog.wrap_logger(
        structlog.PrintLogger(stream or sys.stderr), [render]
    ).info
    return log
