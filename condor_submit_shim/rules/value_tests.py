"""The tests that `job`, `jobs` and `env` hold a value to.

A test is a mapping, all of whose entries must pass. A bare glob, boolean or number, or a list of
them, is kept under the key `is`.
"""

from __future__ import annotations

from ..base.errors import NotSet, Unsure
from ..base.globs import matches
from ..classad.expression import number
from ..language.commands import KIB, MIB, shown, size_in_bytes
from ..language.escaping import LIVE
from ..policy import options
from ..policy.model import fill
from ..submission.paths import normalized, resolved
from .placeholders import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..policy.fields import Field
    from ..policy.model import Policy, Template
    from ..submission.job import Job
    from ..submission.values import Datum

    Test = dict[str, Any]

COMPARISONS = {"above": (1,), "below": (-1,), "at_least": (0, 1), "at_most": (-1, 0)}
TRUTHS = dict.fromkeys(("true", "t", "yes", "1"), True) | dict.fromkeys(("false", "f", "no", "0"), False)
_UNITS = {MIB: 1 << 20, KIB: 1 << 10}
_SIZES = {"image_size": KIB, "disk_usage": KIB, "gpus_minimum_memory": MIB, "vm_memory": MIB}


def _read_value(field: Field) -> Any:
    return field.scalar() if field.constant() else field.template(may_be_empty=True)


def _warn_of_a_comparison(_: object, field: Field) -> None:
    if field.is_scalar and field.node.value.startswith(("<", ">", "!=", "==")):
        field.warn(f"{field.text()} is a glob here; to compare, use {', '.join(COMPARISONS)} or not")


def _needs_an_entry(_: Test, field: Field) -> None:
    if not field.entries():
        field.fail(f"{field.name} has no test; give it a value, or one of: {', '.join(ENTRIES)}")


def _read_limit(field: Field) -> Template:
    template = field.template()
    if len(template) == 1 and size_in_bytes(template[0]) is None and not field.is_arithmetic():
        field.fail(f"{field.name} takes a number, or a size such as 64GB")
    return template


def _read_folder(field: Field) -> Template:
    template = field.template()
    if template[0][:1] != "/" and (template[0] or len(template) == 1):
        field.fail("under takes a folder's absolute path")
    return template


# A test can hold another, so the JSON Schema has DEFINITION once, and refers to it.
TEST: options.Option[Test] = options.Option(
    {"$ref": "#/definitions/value_test"}, lambda it: DEFINITION.read(it)
)
ENTRIES: dict[str, options.Option[Any]] = {
    **dict.fromkeys(COMPARISONS, options.text(_read_limit)),
    "in": options.MEMBERS,
    "under": options.one_or_more(options.text(_read_folder)),
    "regex": options.REGEX,
    "not": TEST,
}
_BARE = options.one_or_more(options.scalar(_read_value)).checked(_warn_of_a_comparison)
DEFINITION: options.Option[Test] = options.either(
    options.is_mapping,
    options.some_of(ENTRIES).checked(_needs_an_entry),
    _BARE.then(lambda values: {"is": values}),
)


def show(test: Test) -> str:
    def text(setting: Any) -> str:
        is_template = isinstance(setting, list)
        return fill(setting, lambda name: f"{{{name}}}") if is_template else str(setting).lower()

    shows = {"is": lambda it: " or ".join(map(text, it)), "not": lambda it: f"not {show(it)}"}
    shows |= {"under": lambda it: f"under {shows['is'](it)}", "regex": lambda it: f"a match of {it}"}
    shows["in"] = lambda it: f"in {it}"
    parts = (
        shows[name](it) if name in shows else f"{name.replace('_', ' ')} {text(it)}"
        for name, it in test.items()
    )
    return " and ".join(parts).replace("job.MY.", "job.+")


def show_each(tests: dict[str, Test]) -> str:
    return ", ".join(f"{shown(key)} is {show(test)}" for key, test in tests.items())


def why_not(tests: dict[str, Test], found: dict[str, str | None]) -> str:
    """The last key that was looked at is the one that failed."""
    key, value = list(found.items())[-1]
    return (
        f"{shown(key)} is not set"
        if value is None
        else f"{shown(key)} is {value}, and must be {show(tests[key])}"
    )


def unit_of(job_command: Any) -> int:
    """The bytes in one unit of a command's value; 1 for what is no size."""
    return _UNITS.get(_SIZES.get(job_command.name, job_command.kind), 1) if job_command else 1


class Tester:
    """Holds the values of one key of one job to tests."""

    def __init__(self, job: Job, policy: Policy, key: str) -> None:
        self.job = job
        self.policy = policy
        self.key = key

    def passes(self, test: Test, value: Datum | None) -> bool:
        """A value that is absent passes no test, and a list passes if one item does."""
        items = [] if value is None else [value] if value.items is None else value.items
        return any(self._item_passes(test, item) for item in items)

    def _item_passes(self, test: Test, value: Datum) -> bool:
        return all(self._entry_passes(name, setting, value) for name, setting in test.items())

    def _entry_passes(self, name: str, setting: Any, value: Datum) -> bool:
        if name == "not":
            return not self._item_passes(setting, value)
        if name == "is":
            return any(self._is(value, it) for it in setting)
        if name == "under":
            return any(self._is_under(value, it) for it in setting)
        if name == "regex":
            return self.job.submission.patterns.search(setting, self._exact(value))
        if name == "in":
            return self._is_in(self._exact(value), setting)
        if (limit := self._filled(setting)) is None:
            return False
        ours, theirs = self._amount(limit, None), self._amount(self._exact(value), value.expression)
        if ours is None or theirs is None:
            raise Unsure(
                f"how large {shown(self.key)} is: {'it' if ours is not None else 'its limit'} is no number"
            )
        return (theirs > ours) - (theirs < ours) in COMPARISONS[name]

    def _is(self, value: Datum, wanted: Any) -> bool:
        if isinstance(wanted, list):
            glob = self._filled(wanted, as_glob=True)
            if glob is None:
                return False
            # A counter is some digits, so a glob without any may not need to know which.
            if LIVE in value and not any(char in glob for char in "0123456789?["):
                return matches(_with_counters(value, lambda _: "0").lower(), glob.lower())
            return matches(self._exact(value).lower(), glob.lower()) if glob else not value
        text = self._exact(value).lower()
        if isinstance(wanted, bool):
            truth = TRUTHS[text] if text in TRUTHS else self._evaluate(value.expression)
            return isinstance(truth, (int, float)) and bool(truth) == wanted
        return bool(self._amount(text, value.expression) == wanted)

    def _is_in(self, text: str, members: str) -> bool:
        if members in self.policy.tables:
            return self.policy.table(members).get(text) is not None
        try:
            found = resolve(members, self.job, self.policy)
        except NotSet:
            return False
        return text.lower() in [item.lower() for item in ([found] if found.items is None else found.items)]

    def _is_under(self, value: Datum, template: Template) -> bool:
        folder = self._filled(template)
        if not folder:
            return False
        folder, path = normalized(folder).rstrip("/") + "/", resolved(self.job, self.key, value) + "/"
        fixed = path.partition(LIVE)[0]
        if folder.startswith(fixed) and folder[len(fixed) :][:1].isdigit():  # the counter decides
            path = self._exact(path)
        return path.startswith(folder)

    def _amount(self, text: str, expression: str | None) -> float | None:
        """In the unit of the key. None if it is no number."""
        unit = unit_of(self.job.command(self.key))
        amount = number(text.lstrip("0") if text.isdigit() and text.strip("0") else text)
        if amount is None and (size := size_in_bytes(text)) is not None:
            return -(-size // unit)
        if amount is None:
            amount = self._evaluate(expression or (text if not text.strip("0123456789.e+-*/%() ") else None))
        return amount if type(amount) in (int, float) else None

    def _evaluate(self, expression: str | None) -> Any:
        if not expression:
            return None
        from .job_ad import evaluate_in  # few values are expressions

        return evaluate_in(self.job, self._exact(expression))

    def _exact(self, text: str) -> str:
        return _with_counters(text, self.job.with_live_counters(False).expand)

    def _filled(self, template: Template, as_glob: bool = False) -> str | None:
        def escape(value: str, _: str) -> str:
            text = self._exact(value)
            return "".join(f"[{char}]" if char in "*?[" else char for char in text) if as_glob else text

        try:
            return fill(template, lambda name: resolve(name, self.job, self.policy), escape)
        except NotSet:
            return None


def _with_counters(text: str, value_of: Any) -> str:
    head, *rest = text.split(LIVE)
    pieces = (piece.partition(")") for piece in rest)
    return head + "".join(value_of(f"$({name})") + after for name, _, after in pieces)
