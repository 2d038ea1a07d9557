"""Reads ads, as HTCondor's tools print them with -long or -json and as history files hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import IO, Any

from ...classad import bindings
from ...classad.quoting import quote, unquote
from .. import Failure

_CHUNK = 1 << 18
_LARGEST = 16 << 20  # of one ad, in characters
_BETWEEN_ADS = re.compile(r"\n(?:\*\*\*.*|[ \t]*)\n")
_BEFORE_JSON = re.compile(r"[\s,\[\]]*")
_JSON_EXPRESSION = re.compile(r"(?s)/Expr\((.*)\)/")


class Ad(dict[str, str]):
    """Each attribute's expression as a submit file would spell it, by its name in lower case."""

    spellings: Collection[str] = ()  # the names as they were printed, if all attributes were asked for

    def string(self, name: str) -> str:
        """Empty if it is anything else."""
        return unquote(self.get(name.lower(), "")) or ""

    def number(self, name: str) -> int | None:
        text = self.get(name.lower(), "")
        return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None

    def parsed(self) -> Any:
        """As the bindings hold an ad, without what does not parse."""
        ad = bindings.load("classad2").ClassAd()
        for name, text in self.items():
            if (expression := bindings.parse_expression(text)) is not None:
                ad[name] = expression
        return ad

    @property
    def is_a_job(self) -> bool:
        return None not in (self.number("clusterid"), self.number("procid")) and bool(self.string("owner"))

    @property
    def id(self) -> str:
        return f"{self['clusterid']}.{self['procid']}"


def ads_in(stream: IO[str], names: Collection[str] | None, source: str) -> Iterator[Ad]:
    """With only these attributes, or all. What cannot be read comes as an empty ad."""
    chunks = iter(lambda: stream.read(_CHUNK), "")
    first = next(chunks, "")
    read = _from_json if re.match(r"\s*(\[\s*)?(\{|\]|$)", first) else _from_lines
    return read(chain([first], chunks), names, source)


def _from_lines(chunks: Iterator[str], names: Collection[str] | None, source: str) -> Iterator[Ad]:
    wanted = "|".join(map(re.escape, names)) if names else r"\w+"
    attribute, rest = re.compile(rf"(?i)\n({wanted}) *= *(.*)"), ""
    for chunk in chain(chunks, ["\n\n"]):
        *blocks, rest = _BETWEEN_ADS.split(rest + chunk)
        _mind_its_size(rest, source)
        for block in blocks:
            found = attribute.findall("\n" + block)
            if found or block.strip()[:2] not in ("", "--"):  # condor_q may print a title line
                ad = Ad({name.lower(): text for name, text in found})
                if not names:
                    ad.spellings = [name for name, _ in found]
                yield ad


def _from_json(chunks: Iterator[str], names: Collection[str] | None, source: str) -> Iterator[Ad]:
    decoder, rest = json.JSONDecoder(), ""
    for chunk in chunks:
        text, at = rest + chunk, 0
        while (at := _end_of(_BEFORE_JSON, text, at)) < len(text):
            try:
                found, at = decoder.raw_decode(text, at)
            except (ValueError, RecursionError):
                if (following := text.find("\n{", at)) < 0:
                    break  # its end is still to come
                found, at = {}, following
            items = found.items() if isinstance(found, dict) else ()
            yield Ad(
                {name.lower(): _source(value) for name, value in items if not names or name.lower() in names}
            )
        _mind_its_size(rest := text[at:], source)
    if rest:
        yield Ad()


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _source(value: Any) -> str:
    if isinstance(value, list):
        return "{ " + ",".join(map(_source, value)) + " }"
    if isinstance(value, dict):
        return "[ " + "; ".join(f"{name} = {_source(item)}" for name, item in value.items()) + " ]"
    if isinstance(value, str):
        expression = _JSON_EXPRESSION.fullmatch(value)
        return expression[1] if expression else quote(value.replace("\n", " "))
    return "undefined" if value is None else str(value).lower()


def _mind_its_size(text: str, source: str) -> None:
    if len(text) > _LARGEST:
        raise Failure(
            f"{source} has an ad of more than {_LARGEST >> 20} MiB; check that this is the right file"
        )
