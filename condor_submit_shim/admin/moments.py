"""The option --since."""

from __future__ import annotations

import argparse
import re
from datetime import datetime, timedelta, timezone

_UNITS = ("seconds", "minutes", "hours", "days", "weeks")


def add_since(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since", metavar="WHEN", type=_moment, help="such as 30m, 12h, 7d, 4w, or 2026-01-31 (UTC)"
    )


def _moment(text: str) -> datetime:
    """A time in UTC, as the records have it."""
    span = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]+)(?: ago)?", text.strip().lower())
    if span and span[2] == "m" and "M" in text:
        raise argparse.ArgumentTypeError(
            f"{text} could be minutes or months; write m for minutes, or use d or w"
        )
    try:
        if span:
            (unit,) = (unit for unit in _UNITS if unit.startswith(span[2]))
            return datetime.now(timezone.utc) - timedelta(**{unit: float(span[1])})
        moment = datetime.fromisoformat(text.strip().upper().replace("Z", "+00:00"))
        if "-" in text:  # or a bare number might pass for a date
            return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    except (OverflowError, ValueError):
        pass
    raise argparse.ArgumentTypeError(
        f"{text} is no time; give one such as 30m, 12h, 7d or 4w, or a date such as 2026-01-31"
    )
