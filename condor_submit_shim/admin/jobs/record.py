"""What a job's ad says of its way in, and of what the policy did to it. job/stamp.py has the format."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ...job import stamp
from ...rules.notes import MARK
from .ads import Ad

SHIM, OPTED_OUT, BINDINGS, DAG, REAL_BINARY, OTHER = WAYS = (
    *("shim", "opted-out", "bindings", "dag", "real-binary", "other"),
)
ATTRIBUTES = {name.lower() for name in (MARK, "JobSubmitMethod", *stamp.ATTRIBUTES)}
# By JobSubmitMethod. The `htcondor` command and most portals use the bindings.
_METHODS = {0: REAL_BINARY, 1: DAG, 2: BINDINGS, 3: BINDINGS, 4: BINDINGS, 5: BINDINGS}
_CHANGE = re.compile(rf"(?s)([^:]+): (\+?[\w.]+) = (.*?){stamp.ARROW}(.*)")
_CLAUSE = re.compile(rf"(?s)([^:]+): {re.escape(stamp.CLAUSE)}(.*)")
_MESSAGE = re.compile(r"(?s)([^:]+): (?:(warning|refusal): )?(.*)")


@dataclass(frozen=True)
class Entry:
    rule: str  # or several, with commas between them
    kind: str  # change, clause, warning, refusal or undecided
    key: str = ""
    before: str = ""
    after: str = ""  # or the clause, or the message
    is_observed: bool = False

    @property
    def says_something(self) -> bool:
        return self.kind != "change" or self.before != self.after or self.after == stamp.UNKNOWN


@dataclass
class Record:
    way: str
    policy: str = ""  # its digest; empty if the job has no stamp that can be believed
    rules: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    is_cut_short: bool = False
    forged: str = ""  # why its mark or its stamp is not believed

    def enforced(self, kind: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == kind and not entry.is_observed]


def record_of(ad: Ad) -> Record:
    mark, method = ad.string(MARK), ad.number("JobSubmitMethod")
    way = OTHER if method is None else _METHODS.get(method, OTHER)
    if ad.get(MARK.lower(), "undefined") != "undefined":
        if mark not in ("applied", "opted-out"):
            return Record(way, forged=f"its {MARK} is nothing that the shim writes")
        if way == BINDINGS:
            why = "it has the shim's mark, and came from the bindings, which never run the shim"
            return Record(way, forged=why)
        way = SHIM if mark == "applied" else OPTED_OUT
    if all(ad.get(name.lower(), "undefined") == "undefined" for name in stamp.ATTRIBUTES):
        return Record(way)
    try:
        return _stamp_of(ad, way)
    except ValueError as attribute:
        return Record(way, forged=f"its {attribute} is nothing that the shim or the export writes")


def _stamp_of(ad: Ad, way: str) -> Record:
    """Raises ValueError with the attribute's name."""
    if not re.fullmatch("[0-9a-f]{12}", ad.string(stamp.POLICY)):
        raise ValueError(stamp.POLICY)
    record = Record(way, ad.string(stamp.POLICY), list(dict.fromkeys(_parts(ad, stamp.RULES, ","))))
    for attribute in (stamp.CHANGES, stamp.WARNINGS, stamp.UNDECIDED, stamp.OBSERVED):
        for text in _parts(ad, attribute, stamp.BETWEEN):
            if text == stamp.UNKNOWN:
                record.is_cut_short = True
            elif (entry := _entry(attribute, text)).says_something and entry not in record.entries:
                record.entries.append(entry)
    return record


def _parts(ad: Ad, attribute: str, between: str) -> list[str]:
    text = ad.string(attribute)
    is_no_string = not text and ad.get(attribute.lower(), '""') not in ('""', "undefined")
    if is_no_string or len(text) > 20 * stamp.ATTRIBUTE_CHARS:
        raise ValueError(attribute)
    return text.split(between) if text else []


def _entry(attribute: str, text: str) -> Entry:
    is_observed = attribute == stamp.OBSERVED
    if attribute in (stamp.CHANGES, stamp.OBSERVED):
        if found := _CLAUSE.fullmatch(text):
            return Entry(found[1], "clause", "requirements", "", found[2], is_observed)
        if found := _CHANGE.fullmatch(text):
            return Entry(found[1], "change", found[2], found[3], found[4], is_observed)
    found = _MESSAGE.fullmatch(text)
    if found and is_observed and found[2]:
        return Entry(found[1], found[2], after=found[3], is_observed=True)
    if found and attribute in (stamp.WARNINGS, stamp.UNDECIDED):
        kind = "warning" if attribute == stamp.WARNINGS else "undecided"
        return Entry(found[1], kind, after=text.partition(": ")[2])
    raise ValueError(attribute)
