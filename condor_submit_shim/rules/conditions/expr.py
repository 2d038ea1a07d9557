"""A ClassAd expression that is true of the job's attributes. Resource requests that the job leaves out
have the pool's defaults.
"""

from __future__ import annotations

from ...base.errors import NotSet
from ...classad.expression import UNDEFINED, tokenize
from ...language.commands import all_commands, command_for
from ...policy.model import fill
from ...policy.options import EXPRESSION
from ..job_ad import attribute_of, evaluate_in
from ..parts import Condition
from ..placeholders import resolve
from ..templates import in_expression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.fields import Field
    from ...policy.model import Policy, Template
    from ...submission.job import Job
    from ..back_ends import Schedd

_WORDS = ("true", "false", "undefined", "error", "is", "isnt")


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
        text = fill(template, lambda name: resolve(name, job, policy), in_expression).replace("\0", "")
    except NotSet:
        return False, {}
    value = evaluate_in(job, text)
    tokens = [token for _, token in tokenize(text)]
    names = [it.removeprefix("MY.") for it, following in zip(tokens, [*tokens[1:], ""]) if following != "("]
    found = {
        it: attribute_of(job, it.lower()) for it in names if it.isidentifier() and it.lower() not in _WORDS
    }
    # As in a job's policy expressions, a number other than 0 is true.
    return value is not UNDEFINED and not isinstance(value, str) and bool(value), found


def export(template: Template, schedd: Schedd) -> str:
    value = schedd.define("value", schedd.evaluated(template))
    return f"{schedd.are_set(template)} && !isString({value}) && ifThenElse({value}, true, false) =?= true"


def show(template: Template) -> str:
    return fill(template, lambda name: f"{{{name}}}")


def why_not(template: Template, found: dict[str, str | None]) -> str:
    values = ", ".join(f"{name} = {text or 'undefined'}" for name, text in found.items())
    return f"{show(template)} is not true" + (f", with {values}" if values else "")


PART = Condition(EXPRESSION.checked(_warn_of_slips), test, export, show=show, why_not=why_not)
