"""Finds the records among the lines of a file, a syslog daemon or journalctl."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ...policy.migrations import audit_record

TAG = "condor-submit-shim"
# Our tag, as RFC 3164 and journalctl have it, or RFC 5424.
_OURS = re.compile(rf"(?:^|[ >]){TAG}(?:(?:\[\d+\])?: |\[\d+\] | (?:\d+|-) - )")
# A log that others write to as well. Its lines begin with a time, but for journalctl's own remarks.
_SHARED = re.compile(
    r"(?:<\d+>\d? ?)?(?:\w{3,4}\.? [ \d]\d \d\d:\d\d"
    r"|(?:\w{3} )?\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\[? *\d+\.\d{6}\]? |-- )"
)


def records(lines: Iterable[str]) -> Iterator[Any]:
    """The record that each line holds, or None if it is damaged. Other programs' lines are left out."""
    decode = json.JSONDecoder().raw_decode
    is_foreign = False
    for line in lines:
        at = line.find("{")
        if at and not _OURS.search(line, 0, at if at > 0 else len(line)):
            # The further lines of a message are indented.
            is_foreign = bool(_SHARED.match(line)) or (is_foreign and line[0].isspace())
            if is_foreign or line.isspace():
                continue
        is_foreign = False
        try:
            record, end = decode(line, max(at, 0))
            if "MESSAGE" in record:  # journalctl --output=json
                if record.get("SYSLOG_IDENTIFIER") != TAG:
                    continue
                record = json.loads(record["MESSAGE"])
            record = audit_record(record)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            yield None
        else:
            yield record
            if line.find("{", end) > 0:  # another record has run into this line
                yield None
