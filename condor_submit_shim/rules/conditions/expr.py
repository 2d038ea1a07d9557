"""A ClassAd expression that is true of the job's attributes. Resource requests that the job leaves out
have the pool's defaults.
"""

from __future__ import annotations

from ...base import reasons
from ...base.errors import NotSet, Unsure
from ...classad.expression import UNDEFINED, tokenize
from ...job.ad import own_attribute
from ...job.evaluation import Scope, range_of
from ...language.commands import all_commands, command_for, shown
from ...policy.model import fill
from ...policy.options import EXPRESSION
from ..evaluating import scope_of
from ..parts import Condition
from ..placeholders import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.fields import Field
    from ...policy.model import Policy, Template
    from ..back_ends import Ad, Verdict


def _warn_of_slips(_: Template, field: Field) -> None:
    from difflib import get_close_matches  # only at reload

    known = {key[3:].lower(): key[3:] for command in all_commands() for key in command.attributes}
    for _position, token in tokenize(field.text()):
        if (word := token.lower().removeprefix("my.")).isalpha() and word not in known:
            for near in get_close_matches(word, known, n=1, cutoff=0.9):
                field.warn(f"HTCondor sets no {token} at submit time; did you mean {known[near]}?")
        if "_" in token and (command := command_for(token)) and command.attributes and "." not in token:
            name = command.attributes[0].removeprefix("MY.")
            if name.lower() != token.lower():
                field.warn(f"{token} is a submit command, and undefined here; did you mean {name}?")


def test(template: Template, job: Job, policy: Policy) -> tuple[bool, dict[str, str | None]]:
    try:
        scope = scope_of(template, job, lambda name: resolve(name, job, policy))
    except NotSet:
        return False, {}
    ranges = {name: range_of(job, own) for name in scope.attributes if (own := _open_expression(scope, name))}
    # It is decided if it comes out the same at both ends of what the job's open expressions may be.
    answers = {
        _holds(scope.value({name: str(ends[end]) for name, ends in ranges.items()}))
        for end in ((0, 1) if ranges else (0,))
    }
    if len(answers) > 1:
        command = job.command(key := f"MY.{next(iter(ranges))}")
        raise Unsure(reasons.NO_VALUE_YET, key=shown(command.name if command else key))
    names = [token.removeprefix("MY.") for _, token in tokenize(scope.expression)]
    return answers.pop(), {
        name: scope.attributes[name.lower()] for name in names if name.lower() in scope.attributes
    }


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


def show(template: Template) -> str:
    return fill(template, lambda name: f"{{{name}}}")


def why_not(template: Template, found: dict[str, str | None]) -> str:
    values = ", ".join(f"{name} = {text or 'undefined'}" for name, text in found.items())
    return f"{show(template)} is not true" + (f", with {values}" if values else "")


PART = Condition(
    EXPRESSION.checked(_warn_of_slips),
    test,
    export,
    expressions=lambda template: [template],
    show=show,
    why_not=why_not,
)
