"""`{eval: EXPR}`: the value that an admin's expression has when the job is submitted."""

from __future__ import annotations

from ..base.errors import NotSet
from ..classad.expression import UNDEFINED
from ..classad.quoting import guarded
from ..job.evaluation import Scope
from ..job.expansion import same_but_for_stand_ins
from ..job.privacy import has_read_a_secret
from ..job.values import Value
from ..policy.model import fill
from ..policy.placeholders import as_written
from .operands import in_expression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..job.job import Job
    from ..policy.model import Template


def scope_of(expression: Template, job: Job, value_of: Callable[[str], str]) -> Scope:
    """Raises NotSet, or Unsure."""
    return Scope(job, job.exact(fill(expression, value_of, in_expression).replace(guarded("$$("), "$$(")))


def value_of_eval(placeholder: str, expression: Template, job: Job, resolve: Callable[[str], Value]) -> Value:
    """Raises NotSet if it is undefined, and Unsure if it is an error."""
    values = {name: resolve(name) for name in expression[1::2]}

    def work() -> Value:
        if (result := scope_of(expression, job, values.__getitem__).result()) is UNDEFINED:
            raise NotSet(as_written(placeholder), None)
        return Value.of(result)

    value, reads = job.expansion.recording(lambda: job.expansion.for_any_cluster(work, _with_the_macros))
    value.is_private = has_read_a_secret(job, reads) or any(item.is_private for item in values.values())
    return value


def _with_the_macros(first: Value, second: Value) -> Value | None:
    """The results for two cluster numbers as one, such as `"run.$(Cluster)"`."""
    if first == second:
        return first
    if first.items is not None or (text := same_but_for_stand_ins(first, second)) is None:
        return None
    value = Value(text)
    value.expression = text if first.expression else None
    return value
