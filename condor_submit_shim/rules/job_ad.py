"""Evaluates an expression in the ad that a job will have, as far as its description tells."""

from __future__ import annotations

from ..base.errors import Unsure
from ..classad.expression import UNDEFINED, UNKNOWN, evaluate, tokenize
from ..classad.quoting import quote
from ..language.commands import OTHER, TEXT
from ..submission.job import UNIVERSE_NUMBERS
from ..submission.paths import resolved
from ..submission.values import value_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..submission.job import Job

_SIZES = ("executablesize", "imagesize", "diskusage", "transferinputsizemb")
_NOT_YET_KNOWN = ("requirements", "clusterid", "procid", "qdate", "enteredcurrentstatus")


def evaluate_in(job: Job, expression: str) -> Any:
    """A boolean, a number or a string; UNDEFINED for anything else, `error` included. Raises Unsure."""
    open_names: list[str] = []

    def lookup(token: str) -> Any:
        name = token.lower().removeprefix("my.")
        if "." in name or name in open_names or name in ("my", "target", "currenttime"):
            return UNKNOWN
        open_names.append(name)
        try:
            text = attribute_of(job, name)
            return UNDEFINED if text is None else evaluate(text, lookup)
        finally:
            open_names.pop()

    value = evaluate(expression, lookup)
    return _with_bindings(job, expression) if value is UNKNOWN else value


def attribute_of(job: Job, name: str) -> str | None:
    """The expression that the job's ad will have under this name, given in lower case."""
    key, host = f"MY.{name}", job.submission.host
    command = job.command(key)
    if name == "jobuniverse":
        return str(UNIVERSE_NUMBERS.get(job.universe, UNIVERSE_NUMBERS["vanilla"]))
    if job.text(key) and job.has(key):
        return job.expand(job.text(key))
    if name in _NOT_YET_KNOWN:
        raise Unsure(f"the job's {name}, which HTCondor works out last")
    if command and (value := value_of(job, key)) is not None and (name not in _SIZES or value.expression):
        if command.kind == OTHER and not value.expression:
            raise Unsure(f"what HTCondor makes of {command.name}")
        if command.kind == TEXT and name in ("args", "arguments"):
            return quote(value) if (name == "arguments") == job.value("arguments").startswith('"') else None
        is_sent = job.value("transfer_executable")[:1] not in ("f", "F")
        is_path = name in ("iwd", "userlog") or (name == "cmd" and is_sent)
        return value.expression or quote(resolved(job, key, value) if is_path else value)
    if name in _SIZES:
        from .sizes import sizes_of  # it looks at the files

        return str({it.lower(): size for it, size in sizes_of(job, [job.value("executable")]).items()}[name])
    if name in ("wantdocker", "wantcontainer"):
        return "true" if job.universe == name[4:] else None
    if name == "owner" or (name == "acctgroupuser" and job.has("accounting_group")):
        return quote(job.submission.submitter.user)
    configured = host.config.get(f"JOB_DEFAULT_{name.upper()}") if name.startswith("request") else None
    return (command.as_expression(configured) if command and configured else None) or host.default_for(name)


def _with_bindings(job: Job, expression: str) -> Any:
    from ..classad import bindings  # they take longer to load than a whole submission

    attributes: dict[str, str | None] = {}
    pending = [expression]
    while pending:
        tokens = [token.lower() for _, token in tokenize(pending.pop())]
        if "eval" in tokens:
            raise Unsure("what eval() refers to")
        for token, following in zip(tokens, [*tokens[1:], ""]):
            name = token.removeprefix("my.").partition(".")[0]
            if name.isidentifier() and following != "(" and name not in attributes:
                attributes[name] = attribute_of(job, name)
                pending.append(attributes[name] or "")
    try:
        value = bindings.evaluate(expression, {name: text for name, text in attributes.items() if text})
    except (bindings.MissingBindings, ValueError) as error:
        raise Unsure(f"the value of an expression: {error}") from None
    return value if type(value) in (bool, int, float, str) else UNDEFINED
