"""Commands and `+Attributes`, each with a [test](#tests-of-a-value). `files` stands for every path that
the job names on the submit host, and `initialdir` is the working directory if it is not given.
"""

from __future__ import annotations

from ...base import reasons
from ...base.errors import Unsure
from ...job import marks
from ...job.known import known_value
from ...job.paths import files_of
from ...job.values import Value
from ...language.commands import command_for, commands_with
from ...policy.options import mapping, text
from .. import value_tests
from ..parts import Condition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...job.job import Job
    from ...policy.fields import Field
    from ...policy.model import Policy
    from ..back_ends import Ad, Verdict
    from ..value_tests import Test

FILES = "files"


def _read_key(key: Field) -> str:
    if key.text().lower() in ("file", "path", "paths"):
        key.warn(f"{key.text()} is no submit command; for every path of the job, write {FILES}")
    return FILES if key.text().lower() == FILES else key.key()


def test(tests: dict[str, Test], job: Job, policy: Policy) -> tuple[bool, dict[str, str | None]]:
    found: dict[str, str | None] = {}
    doubts: list[Unsure] = []
    for key, one in tests.items():
        try:
            passes, found[key] = _test_of(key, one, job, policy)
        except Unsure as reason:
            doubts.append(reason)  # a later key may still rule the job out
        else:
            if not passes:
                return False, found
    if doubts:  # a cap can make do with one open expression, but with no further doubt
        first, *others = sorted(doubts, key=lambda doubt: doubt.code is reasons.NO_AMOUNT_YET)
        if others and first.code is reasons.NO_AMOUNT_YET:
            raise Unsure(reasons.NO_VALUE_YET, **first.fields)
        raise first
    return True, found


def _test_of(key: str, test: Test, job: Job, policy: Policy) -> tuple[bool, str | None]:
    """Whether it passes, and the value that did, or else all."""
    if key == FILES:
        values = [(name, Value(path)) for name, path in files_of(job)]
    elif value_tests.only_has(test, "mentions"):  # which needs no value. And every job has requirements
        text = job.text(job.winning_attribute(key) or key)
        values = [(key, Value(text))] if text or key.lower() in ("requirements", "my.requirements") else []
    else:
        values = [] if (value := known_value(job, key)) is None else [(key, value)]
    for name, value in values:
        if value_tests.Tester(job, policy, name).passes(test, value):
            return True, marks.with_references(value)
    return False, marks.with_references(", ".join([value for _, value in values])) if values else None


def keys(tests: dict[str, Test]) -> list[str]:
    files = [command.name for command in commands_with("path")]
    return [name for key in tests for name in (files if key == FILES else [key])]


def indexed(tests: dict[str, Test]) -> tuple[str, list[str]] | None:
    """By the first key, if its test is plain globs. A size, or a code such as "15" for a signal, is none."""
    key, first = next(iter(tests.items()), (FILES, {}))
    command = command_for(key)
    if key == FILES or "is" not in first or (command and (command.unit or "codes" in command.columns)):
        return None
    are_plain = all(isinstance(item, list) and len(item) == 1 for item in first["is"])
    return (key, [glob.lower() for (glob,) in first["is"]]) if are_plain else None


def texts(key: str, job: Job) -> list[str]:
    value = known_value(job, key)
    if value is not None and (value.is_open or marks.known_start(value) != value):
        raise Unsure(reasons.NO_VALUE_YET, key=key)
    return [] if value is None else [item.lower() for item in value.each]


def export(tests: dict[str, Test], ad: Ad) -> Verdict:
    from ..back_ends import Verdict

    return Verdict.all_of(ad.passes(key, test) for key, test in tests.items())


PART = Condition(
    mapping(text(_read_key), value_tests.TEST),
    test,
    export,
    keys=keys,
    templates=lambda tests: value_tests.templates_in(*tests.values()),
    show=value_tests.show_each,
    why_not=value_tests.why_not,
    index=(indexed, texts),
)
