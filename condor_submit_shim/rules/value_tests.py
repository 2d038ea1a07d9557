"""The tests that `job`, `jobs` and `env` hold a value to.

A test is a mapping, all of whose entries must pass. A bare glob, boolean or number, or a list of
them, is kept under the key `is`.
"""

from __future__ import annotations

from ..base import reasons
from ..base.errors import NotSet, Unsure
from ..base.globs import matches
from ..classad.expression import attributes_in, evaluate, number, without_lookups
from ..job import marks
from ..job.paths import normalized, resolved
from ..job.values import Value
from ..language.commands import shown, size_in_bytes
from ..language.words import with_fewer_quotes
from ..policy import options
from ..policy.model import fill, stands_alone
from ..policy.placeholders import as_typed
from .operands import as_text, in_unit
from .placeholders import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..job.job import Job
    from ..language.commands import Command
    from ..policy.fields import Field
    from ..policy.model import Policy, Template

    Test = dict[str, Any]

COMPARISONS = {"above": (1,), "below": (-1,), "at_least": (0, 1), "at_most": (-1, 0)}
TRUTHS = dict.fromkeys(("true", "t", "yes", "1"), True) | dict.fromkeys(("false", "f", "no", "0"), False)


_WORDINGS = {"is": "", "regex": "a match of ", "mentions": "one that mentions "}  # others go by their name


def _read_value(field: Field) -> Any:
    return field.scalar() if field.constant() else field.template(may_be_empty=True)


def _warn_of_a_comparison(_: object, field: Field) -> None:
    if field.is_scalar and field.node.value.startswith(("<", ">", "!=", "==")):
        field.warn(f"{field.text()} is a glob here; to compare, use {', '.join(COMPARISONS)} or not")


def _needs_an_entry(_: Test, field: Field) -> None:
    if not field.entries():
        field.fail(f"{field.name} has no test; give it a value, or one of: {', '.join(ENTRIES)}")


def _warn_of_an_empty_range(test: Test, field: Field) -> None:
    def limits(*names: str) -> list[tuple[bool, float]]:
        """The constant ones, each with whether it has a unit. Only two of one kind can be compared."""
        texts = [test[name][0] for name in names if len(test.get(name, ())) == 1]
        sizes = [(size_in_bytes(text), number(text)) for text in texts]
        return [(size is not None, size or plain or 0) for size, plain in sizes if size or plain is not None]

    for has_unit, low in limits("above", "at_least"):
        if any(low > high for is_a_size, high in limits("below", "at_most") if is_a_size == has_unit):
            field.warn(
                "no value passes both of these limits; for either one, give `match` a list of two entries"
            )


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


def _read_attribute(field: Field) -> str:
    name = field.text().removeprefix("+").rpartition(".")[2]
    if not (name.isascii() and name.isidentifier()):
        field.fail("mentions takes the name of an attribute, such as OpSysMajorVer")
    return name


# A test can hold another, so the JSON Schema has DEFINITION once, and refers to it.
TEST: options.Option[Test] = options.Option(
    {"$ref": "#/definitions/value_test"}, lambda item: DEFINITION.read(item)
)
ENTRIES: dict[str, options.Option[Any]] = {
    **dict.fromkeys(COMPARISONS, options.text(_read_limit)),
    "in": options.MEMBERS,
    "under": options.one_or_more(options.text(_read_folder)),
    "regex": options.REGEX,
    "mentions": options.one_or_more(options.text(_read_attribute)),
    "not": TEST,
}
_BARE = options.one_or_more(options.scalar(_read_value)).checked(_warn_of_a_comparison)
DEFINITION: options.Option[Test] = options.either(
    options.is_mapping,
    options.some_of(ENTRIES).checked(_needs_an_entry).checked(_warn_of_an_empty_range),
    _BARE.then(lambda values: {"is": values}),
)


def templates_in(*tests: Test) -> Iterator[Template]:
    for name, setting in (entry for test in tests for entry in test.items()):
        if name == "not":
            yield from templates_in(setting)
        elif name == "in":
            yield ["", setting, ""]
        elif name in COMPARISONS:
            yield setting
        elif name in ("is", "under"):
            yield from (item for item in setting if isinstance(item, list))


def as_meant_for(command: Command | None, wanted: Any) -> Any:
    """One value of a bare test. A code stands for its word, and a size for its amount."""
    text = wanted[0] if isinstance(wanted, list) and len(wanted) == 1 else str(wanted)
    if command and command.unit and (size := size_in_bytes(text)) is not None:
        return int(-(-size // command.unit))
    if command and (word := command.decoded(text)) != text:
        return [word]
    return wanted


def only_has(test: Test, entry: str) -> bool:
    return all(name == entry or (name == "not" and only_has(test[name], entry)) for name in test)


def show(test: Test) -> str:
    def text(setting: Any) -> str:
        return as_typed(setting) if isinstance(setting, list) else str(setting).lower()

    def wording(name: str, setting: Any) -> str:
        if name == "not":
            return f"not {show(setting)}"
        choices = setting if name in ("is", "under", "mentions") else [setting]
        start = _WORDINGS.get(name, name.replace("_", " ") + " ")
        return start + " or ".join(choice if isinstance(choice, str) else text(choice) for choice in choices)

    return " and ".join(wording(*entry) for entry in test.items()).replace("job.MY.", "job.+")


def show_each(tests: dict[str, Test]) -> str:
    return ", ".join(f"{shown(key)} is {show(test)}" for key, test in tests.items())


def why_not(tests: dict[str, Test], found: dict[str, str | None]) -> str:
    """The last key that was looked at is the one that failed."""
    key, value = list(found.items())[-1]
    if value is None:
        return f"{shown(key)} is not set"
    return f"{shown(key)} is {value}, and must be {show(tests[key])}"


class Tester:
    """Holds the values of one key of one job to tests."""

    def __init__(self, job: Job, policy: Policy, key: str) -> None:
        self.job = job
        self.policy = policy
        self.key = key
        self.command = job.command(key)

    def passes(self, test: Test, value: Value | None) -> bool:
        """A value that is absent passes no test, and a list passes if one item does."""
        has_words = self.command and self.command.name in ("arguments", "environment")
        if has_words and value is not None and value.is_quoted:
            value = Value(with_fewer_quotes(value))
        doubt = None
        for item in [] if value is None else value.each:
            try:
                if self._item_passes(test, item):
                    return True
            except Unsure as reason:
                doubt = reason
        if doubt:
            raise doubt
        return False

    def limit(self, template: Template) -> float | None:
        """None if a placeholder has no value."""
        if (text := template[0] if len(template) == 1 else self._filled(template, is_a_limit=True)) is None:
            return None
        if (amount := self.amount_of(text)) is None:
            raise Unsure(reasons.LIMIT_NOT_A_NUMBER, key=shown(self.key))
        return amount

    def amount(self, value: Value) -> float | None:
        return None if value.is_open else self.amount_of(self._exact(value.expression or value))

    def amount_of(self, text: str) -> float | None:
        """In the unit of the key. None if it is no number."""
        if text.isascii() and text.isdigit() and len(text) < 19:
            return int(text)
        amount = number(text)
        if amount is None and (size := size_in_bytes(text)) is not None:
            return -(-size // max(self.command.unit if self.command else 0, 1))
        if amount is None and not text.strip("0123456789.e+-*/%() "):
            amount = evaluate(text)
        return amount if type(amount) in (int, float) else None

    def _item_passes(self, test: Test, value: Value) -> bool:
        return all(self._entry_passes(name, setting, value) for name, setting in test.items())

    def _entry_passes(self, name: str, setting: Any, value: Value) -> bool:
        if name == "not":
            return not self._item_passes(setting, value)
        if name == "mentions":
            return not self._mentioned().isdisjoint(map(str.lower, setting))
        if name in COMPARISONS:
            limit = self.limit(setting)
            return limit is not None and self._compares(value, limit, COMPARISONS[name])
        if value.is_a_bare_word and not (self.command and (self.command.unit or self.command.is_plain)):
            return False
        if name == "is":
            return any(self._is(value, wanted) for wanted in setting)
        if name == "under":
            return any(self._is_under(as_text(value), folder) for folder in setting)
        if name == "regex":
            return self.job.submission.patterns.search(setting, self._exact(as_text(value)))
        return self._is_in(self._exact(as_text(value)), setting)

    def _mentioned(self) -> set[str]:
        """In the expression as it was written, and not in its value."""
        text = self.job.text(self.job.winning_attribute(self.key) or self.key)
        names = attributes_in(without_lookups(self.job.exact(marks.with_zeros(text))))
        return {name.rpartition(".")[2] for name in names}

    def _compares(self, value: Value, limit: float, outcomes: tuple[int, ...]) -> bool:
        """A request counts at its largest retry. An open expression is decided if its whole range is."""
        low, high = self._range(value)
        for retry in value.retries:
            low, high = map(max, (low, high), self._range(retry))
        answers = {(end > limit) - (end < limit) in outcomes for end in (low, high)}
        if len(answers) > 1 or (outcomes == (0,) and low < limit < high):
            raise Unsure(reasons.NO_AMOUNT_YET, key=shown(self.key))
        return answers.pop()

    def _range(self, value: Value) -> tuple[float, float]:
        if value.is_open:
            from ..job.evaluation import range_of  # few values are expressions

            return range_of(self.job, value.expression or "")
        if (amount := self.amount(value)) is None:
            raise Unsure(reasons.NOT_A_NUMBER, key=shown(self.key))
        return amount, amount

    def _is(self, value: Value, wanted: Any) -> bool:
        wanted = as_meant_for(self.command, wanted)
        if isinstance(wanted, list):
            glob = self._filled(wanted, as_glob=True)
            return glob is not None and self._matches(as_text(value), glob.lower())
        if isinstance(wanted, bool):
            text = self._exact(as_text(value)).lower()
            is_a_name = self.command and self.command.is_list and not value.expression  # as in `getenv = yes`
            truth = None if is_a_name else TRUTHS.get(text, number(text) if value.expression else None)
            return truth is not None and bool(truth) == wanted
        return self._compares(value, wanted, (0,)) if value.is_open else self.amount(value) == wanted

    def _matches(self, text: str, glob: str) -> bool:
        """Where the glob does not depend on what a mark stands for, jobs need not be told apart by it."""
        if (start := marks.known_start(text).lower()) != text.lower():
            fixed = glob.replace("?", "*").replace("[", "*").partition("*")[0]
            if not (start.startswith(fixed) or fixed.startswith(start)):
                return False
            if glob.endswith("*") and matches(start, glob):
                return True
            if not any(char in glob for char in "0123456789?["):
                text = marks.with_zeros(text)
        return matches(self._exact(text).lower(), glob)

    def _is_in(self, text: str, members: str) -> bool:
        if members in self.policy.tables:
            return self.policy.table(members, self.job.submission).get(text) is not None
        try:
            found = resolve(members, self.job, self.policy)
        except NotSet:
            return False
        return text.lower() in [item.lower() for item in found.each]

    def _is_under(self, text: str, template: Template) -> bool:
        folder = self._filled(template)
        if not folder:
            return False
        if not marks.known_start(marks.with_zeros(text)):  # it may be an absolute path
            text = self._exact(text)
        folder, path = normalized(folder).rstrip("/") + "/", resolved(self.job, self.key, text) + "/"
        start = marks.known_start(path)
        if start != path and folder.startswith(start) and folder != start:  # the rest decides
            may_be_digits = folder[len(start)].isdigit()
            path = self._exact(path if may_be_digits else marks.with_zeros(path))
        return path.startswith(folder)

    def _exact(self, text: str) -> str:
        # A rule about executables is about the name that the user wrote.
        if "$$(" in text and self.command and self.command.name != "executable":
            raise Unsure(reasons.AT_MATCH_TIME, key=shown(self.key))
        return self.job.exact(text)

    def _filled(self, template: Template, as_glob: bool = False, is_a_limit: bool = False) -> str | None:
        def escape(value: str, _: str) -> str:
            text = as_text(value)
            if is_a_limit:
                text = in_unit(text, self.command.unit if self.command and stands_alone(template) else 0)
            text = self.job.exact(text)
            return "".join(f"[{char}]" if char in "*?[" else char for char in text) if as_glob else text

        try:
            return fill(template, lambda name: resolve(name, self.job, self.policy), escape)
        except NotSet:
            return None
