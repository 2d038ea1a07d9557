"""A job's own values, as its ad shows them now, and as it was submitted."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from ...base.errors import NotExportable
from ...base.host import Host
from ...classad import bindings
from ...classad.expression import attributes_in, names_in, without_lookups
from ...classad.quoting import quote, unquote
from ...classad.tree import Expr
from ...job import stamp
from ...language.commands import canonical, command_for, is_attribute
from ...rules.actions.provenance import CLUSTER, PROC
from ...rules.dependencies import identity
from ..schedd.attributes import attribute_of
from ..schedd.job_values import JobValue, job_value
from .ads import Ad
from .record import Record

# HTCondor moves these to other attributes for some jobs.
_MOVED = ("accounting_group", "accounting_group_user", "output", "error", "container_image")
_COUNTERS = {CLUSTER.lower(): ("clusterid", "$(Cluster)"), PROC.lower(): ("procid", "$(Process)")}


class Damaged(Exception):
    """An expression of the ad does not parse."""


@dataclass(frozen=True)
class Given:
    key: str  # the spelling under which a submit file would give it
    text: str


class Values:
    """For some keys, which are named as `identity` names them."""

    def __init__(self, keys: Iterable[str], host: Host) -> None:
        self._found = {key: found for key in sorted(keys) if (found := shown_by_an_ad(key, host))}
        self._reads = {key: sorted(_reads_of(key, found)) for key, found in self._found.items()}
        self.attributes = {name for names in self._reads.values() for name in names}

    def in_ad(self, ad: Ad) -> dict[str, Given]:
        """Raises Damaged."""
        given = {}
        for key, found in self._found.items():
            own = tuple((name, ad[name]) for name in self._reads[key] if name in ad)
            if not own or _evaluated(found.is_given, own) is not True:
                continue
            spellings = [name for name in _attributes_of(key) if ad.get(name[3:].lower(), '""') != '""']
            if key in _MOVED:
                given[key] = Given(key, str(_evaluated(found.text, own)))
            elif spellings:
                text, command = ad[spellings[0][3:].lower()], command_for(key)
                is_the_same = command and command.is_plain and command.as_expression(text) == text
                given[key] = Given(key if is_the_same else spellings[0], text)
        return given

    def as_submitted(self, now: dict[str, Given], record: Record, keeps_edits: bool) -> dict[str, Given]:
        """With `keeps_edits`, what its owner has changed in the queue stays changed."""
        given, changes = dict(now), record.enforced("change")
        last = {identity(canonical(entry.key)): entry.after for entry in changes}
        for entry in reversed(changes):
            spelling = canonical(entry.key)
            if (key := identity(spelling)) not in self._found or entry.before == stamp.UNKNOWN:
                continue
            is_known = last[key] != stamp.UNKNOWN
            if keeps_edits and is_known and not has(now.get(key), Given(spelling, last[key])):
                continue
            given.pop(key, None)
            given |= {key: Given(spelling, entry.before)} if entry.before else {}
        return given


def without_its_id(ad: Ad) -> None:
    """So that jobs which differ in nothing else are worked out once."""
    for name, (counter, macro) in _COUNTERS.items():
        if name in ad and ad[name] == ad.get(counter):
            ad[name] = macro


def shown_by_an_ad(key: str, host: Host) -> JobValue | None:
    try:
        return job_value(key, host, as_written=False)
    except NotExportable:
        return None


def own_mentions(ad: Ad, record: Record) -> str:
    """An expression that names what the job's requirements named before any rule added to them."""
    names = _names(ad.get("requirements", ""))
    for entry in record.enforced("clause"):
        for name in _names(entry.after):
            if name in names:
                names.remove(name)
    return f"isList({{{', '.join(dict.fromkeys(names))}}})"


def has(present: Given | None, wanted: Given) -> bool:
    """Whether an ad's value is what condor_submit makes of the wanted text, or of a list, holds it."""
    if not (present and wanted.text):
        return not (present or wanted.text)
    ours, theirs, command = _plain(wanted), _plain(present), command_for(wanted.key)
    if command and (command.is_list or command.name in ("arguments", "environment")):
        return _words(ours) <= _words(theirs)
    if command and "path" in command.columns and not ours.startswith("/"):  # HTCondor may make it absolute
        ours, theirs = ours.removeprefix("./"), theirs.removeprefix("./")
        return bool(re.search(rf"(^|/){_with_wildcards(ours)}$", theirs))
    return bool(re.fullmatch(_with_wildcards(ours), theirs))


def _plain(given: Given) -> str:
    """A string's text, a code's word, or an expression in one spelling."""
    command, text = command_for(given.key), given.text
    if command and not is_attribute(given.key):
        if "codes" in command.columns:
            return command.decoded(text).lower()
        text = command.as_expression(text) or (text if "formula" in command.columns else quote(text))
    if (string := unquote(text)) is not None:
        return string
    return command.decoded(text).lower() if command and "codes" in command.columns else _respelled(text)


@lru_cache(maxsize=10_000)
def _respelled(expression: str) -> str:
    parsed = None if "$" in expression else bindings.parse_expression(expression)
    if parsed is not None and not any(names_in(expression)):
        parsed = parsed.simplify()
    return expression if parsed is None else repr(parsed).lower()


def _with_wildcards(text: str) -> str:
    """The real binary has expanded its macros since."""
    return ".*".join(map(re.escape, re.split(r"\$\w*\([^()]*\)", text, maxsplit=4)))


def _words(text: str) -> set[str]:
    words = re.split(r"[\s,;]+", re.sub("[\"']", "", text).lower())
    return {word for word in words if word and "$(" not in word}


def _names(expression: str) -> list[str]:
    return [f"TARGET.{name.rpartition('.')[2]}" for name in attributes_in(without_lookups(expression))]


def _attributes_of(key: str) -> list[str]:
    command = command_for(key)
    return command.attributes if command else [key]


def _reads_of(key: str, found: JobValue) -> set[str]:
    own = {name[3:].lower() for name in _attributes_of(key)} | {attribute_of(key).lower()}
    return own | found.is_given.reads | (found.text.reads if key in _MOVED else set())


@lru_cache(maxsize=50_000)
def _evaluated(expression: Expr, attributes: tuple[tuple[str, str], ...]) -> object:
    try:
        sources = {name: "0" if text in ("$(Cluster)", "$(Process)") else text for name, text in attributes}
        return bindings.evaluate(str(expression), sources)
    except ValueError:
        raise Damaged from None
