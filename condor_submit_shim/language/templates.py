"""`use template : name(arguments), other`. The host's templates are learned at reload."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..base import reasons
from ..base.errors import Unsure

if TYPE_CHECKING:
    from ..base.host import Host

SETTING = "SUBMIT_TEMPLATE_"  # and a template's name, in upper case
_USE = re.compile(r"([^\s,(]+)\s*(?:\(((?:[^()]|\([^()]*\))*)\))?")
_ARGUMENT = re.compile(r"\$\((\d+)([?#+]?)(?::([^()]*))?\)")


def bodies_of(category: str, names: str, host: Host) -> Iterator[str]:
    for name, arguments in _USE.findall(names):
        body = host.config.get(SETTING + name.upper()) if category.lower() == "template" else None
        if body is None:
            raise Unsure(reasons.TEMPLATE, name=name)
        yield _with_arguments(body, arguments)


def _with_arguments(body: str, arguments: str) -> str:
    """$(1) is the first, $(1?) whether it is given, $(1+) all from there, $(0) all, $(0#) how many."""
    words = [word for word in arguments.split(",") if word.strip()]

    def argument(found: re.Match[str]) -> str:
        index, form, default = int(found[1]), found[2], found[3] or ""
        if index == 0:
            text = str(len(words)) if form in ("#", "+") else arguments
        else:
            text = ",".join(words[index - 1 : None if form in ("#", "+") else index]) or default
        return str(int(bool(text.strip()))) if form == "?" else text.strip()

    for _ in range(body.count("$(")):  # a default may name another argument
        body = _ARGUMENT.sub(argument, body)
    return body
