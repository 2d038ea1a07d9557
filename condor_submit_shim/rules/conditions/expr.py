"""A ClassAd expression that is true of the job's attributes. Resource requests that the job leaves out
have the pool's defaults.
"""

from __future__ import annotations

from ...base import reasons
from ...base.errors import NotSet, Unsure
from ...classad.expression import UNDEFINED, attributes_in, number, tokens_of
from ...classad.logic import is_monotonic, judged
from ...job.ad import own_attribute
from ...job.evaluation import Scope, range_of
from ...job.known import known_value
from ...language.commands import all_commands, canonical, command_for, shown
from ...policy.options import EXPRESSION
from ...policy.placeholders import as_typed
from ..evaluating import scope_of
from ..parts import Condition
from ..placeholders import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...job.values import Value
    from ...policy.fields import Field
    from ...policy.model import Policy, Template
    from ..back_ends import Ad, Verdict


_NEVER, _MAYBE, _SURELY = 0b00, 0b01, 0b11  # so that & and | combine them


def _warn_of_slips(_: Template, field: Field) -> None:
    from difflib import get_close_matches  # only at reload

    known = {key[3:].lower(): key[3:] for command in all_commands() for key in command.attributes}
    for token in tokens_of(field.text()):
        if (word := token.lower().removeprefix("my.")).isalpha() and word not in known:
            for near in get_close_matches(word, known, n=1, cutoff=0.9):
                field.warn(f"HTCondor sets no {token} at submit time; did you mean {known[near]}?")
        if "_" in token and (command := command_for(token)) and command.attributes and "." not in token:
            name = command.attributes[0].removeprefix("MY.")
            if name.lower() != token.lower():
                field.warn(f"{token} is a submit command, and undefined here; did you mean {name}?")


def test(template: Template, job: Job, policy: Policy) -> tuple[bool, dict[str, str | None]]:
    try:
        scope = scope_of(template, job, lambda name: _operand(name, job, policy))
    except NotSet:
        return False, {}
    names = [token.removeprefix("MY.") for token in tokens_of(scope.expression)]
    ranges = {name: range_of(job, own) for name in scope.attributes if (own := _open_expression(scope, name))}
    _count_retries(scope, ranges)

    if not ranges:
        holds = _holds(scope.value())
    elif (answer := judged(scope.expression, lambda part: _judge(scope, part, ranges))) == _MAYBE:
        key = "MY." + next(name for name in [*names, *ranges] if name.lower() in ranges)
        command = job.command(key)
        raise Unsure(reasons.NO_VALUE_YET, key=shown(command.name if command else key))
    else:
        holds = answer == _SURELY
    return holds, {name: scope.attributes[name.lower()] for name in names if name.lower() in scope.attributes}


def _operand(placeholder: str, job: Job, policy: Policy) -> Value:
    """A value that may yet change is named by its attribute, and not copied in, so that this is seen."""
    value = resolve(placeholder, job, policy)
    if value.is_open or value.retries:
        command = job.command(key := canonical(value.key))
        value.expression = command.attributes[0] if command and command.attributes else key
    return value


def _count_retries(scope: Scope, ranges: dict[str, tuple[float, float]]) -> None:
    """Puts each request at its largest retry, as `job` does: in the scope, or among the open ones."""
    for name in dict.fromkeys(attributes_in(scope.expression)):
        if retries := _retries_of(scope.job, name):
            first = ranges.pop(name, None) or _only(scope.value(part=name))
            low, high = map(max, first, *retries)
            if low == high:
                scope.attributes[name] = str(low)
            else:
                ranges[name] = low, high


def _retries_of(job: Job, name: str) -> list[tuple[float, float]]:
    """The range of each, if the attribute is a request."""
    command = job.command(f"MY.{name}")
    request = known_value(job, command.name) if command and command.unit and command.listed("feeds") else None
    return [
        range_of(job, retry.expression or "") if retry.is_open else _only(number(retry.expression or ""))
        for retry in (request.retries if request else ())
    ]


def _only(amount: object) -> tuple[float, float]:
    """The range of a plain value."""
    return (amount, amount) if isinstance(amount, (int, float)) else (0, 0)


def _judge(scope: Scope, test: str, ranges: dict[str, tuple[float, float]]) -> int:
    """A test is decided if it comes out the same at both ends of what its open expression may be."""

    mentions = sum(name in ranges for name in attributes_in(test))
    if mentions > 1 or (mentions and not is_monotonic(test)):
        return _MAYBE
    low, high = (
        _holds(scope.value({name: str(ends[end]) for name, ends in ranges.items()}, test)) for end in (0, 1)
    )
    return _MAYBE if low != high else _SURELY if low else _NEVER


def _open_expression(scope: Scope, name: str) -> str | None:
    """The job's own, if it stands for an amount. A formula is for later, and a bare word is undefined."""
    command, own = scope.job.command(f"MY.{name}"), own_attribute(scope.job, name)
    if not own or (command and "formula" in command.columns) or (own.isidentifier() and not command):
        return None
    return own if scope.is_open(own) else None


def _holds(value: object) -> bool:
    """As in a job's policy expressions, a number other than 0 is true."""
    return value is not UNDEFINED and not isinstance(value, str) and bool(value)


def export(template: Template, ad: Ad) -> Verdict:
    return ad.is_true(template)


def why_not(template: Template, found: dict[str, str | None]) -> str:
    values = ", ".join(f"{name} = {text or 'undefined'}" for name, text in found.items())
    return f"{as_typed(template)} is not true" + (f", with {values}" if values else "")


PART = Condition(
    EXPRESSION.checked(_warn_of_slips),
    test,
    export,
    expressions=lambda template: [template],
    show=as_typed,
    why_not=why_not,
)
