"""What a condition or an action takes in the YAML. One declaration gives its validation and its JSON Schema.

    one_or_more(TEXT)                                        reads as list[str]
    fields(required("from", REGEX), required("to", TEMPLATE))   as tuple[str, Template]

Parts declare these when they are imported, so this module must stay cheap to load.
"""

from __future__ import annotations

from . import schemas
from .placeholders import evaluating

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Generic, TypeVar, overload

    from .fields import Field
    from .model import Template
    from .schemas import Schema

    T = TypeVar("T", covariant=True)
    A = TypeVar("A")
    B = TypeVar("B")
    C = TypeVar("C")

    Key = tuple[str, "Option[A]", bool, A]  # its name, what it takes, whether it is required, its default
else:

    class Generic:
        """Stands in for typing's, whose import would double a submission's time."""

        __class_getitem__ = classmethod(lambda cls, _: cls)


class Option(Generic["T"]):
    """`read` gives the setting as plain data. It notes any mistake on the field, and gives a stand-in."""

    def __init__(self, schema: Schema, read: Callable[[Field], T]) -> None:
        self.schema = schema
        self.read = read

    def then(self, convert: Callable[[T], A]) -> Option[A]:
        return Option(self.schema, lambda field: convert(self.read(field)))

    def checked(self, check: Callable[[T, Field], None]) -> Option[T]:
        """For what a schema cannot say. `check` calls the field's `fail` or `warn`."""

        def read(field: Field) -> T:
            setting = self.read(field)
            check(setting, field)
            return setting

        return Option(self.schema, read)


# Single values.


def text(read: Callable[[Field], A]) -> Option[A]:
    """Any scalar but an empty one."""
    return Option(schemas.TEXT, read)


def scalar(read: Callable[[Field], A]) -> Option[A]:
    return Option(schemas.SCALAR, read)


def template(*placeholders: str) -> Option[Template]:
    """With these placeholders beside the usual ones."""
    return or_eval(text(lambda field: field.template(*placeholders)))


def or_eval(option: Option[Template]) -> Option[Template]:
    """An action's value may also be given as `{eval: EXPR}`."""
    return Option(
        {"anyOf": [EVAL.schema, option.schema]},
        lambda field: EVAL.read(field) if is_eval(field) else option.read(field),
    )


def is_eval(field: Field) -> bool:
    return field.is_mapping and any(key.value == "eval" for key, _ in field.node.value)


def _eval(field: Field) -> Template:
    return ["", evaluating(field.fields("eval")["eval"].expression()), ""]


def choice(*words: str, hint: str = "") -> Option[str]:
    return Option({"enum": list(words)}, lambda field: field.choice(*words, hint=hint))


def seconds(most: int) -> Option[float]:
    def read(field: Field) -> float:
        number = field.scalar()
        if isinstance(number, (str, bool)) or not 0 < number <= most:
            field.fail(f"{field.name} takes a number of seconds, up to {most}")
            return most
        return number

    return Option({"type": "number", "exclusiveMinimum": 0, "maximum": most}, read)


def _message(field: Field) -> Template:
    if field.is_boolean:
        field.fail(f"{field.name} takes the message that users will see")
    return field.template(multiline=True)


def _posix_path(field: Field) -> str:
    if not field.text().startswith("/"):
        field.fail(f"{field.name} takes an absolute POSIX path")
    return field.text()


TEXT = text(lambda field: field.text())
EVAL = Option(schemas.fields({"eval": schemas.TEXT}, "eval"), _eval)
TEMPLATE = template()
TEMPLATE_OR_EMPTY = or_eval(scalar(lambda field: field.template(may_be_empty=True)))
EXPRESSION = text(lambda field: field.expression())
REGEX = text(lambda field: field.regex())
KEY = text(lambda field: field.key())  # a submit command or a +Attribute
PLATFORM = text(lambda field: field.platform())
VARIABLE = text(lambda field: field.variable())  # of the environment
MEMBERS = text(lambda field: field.members())  # a table, an entry of one, or `groups`
BOOLEAN = Option(schemas.BOOLEAN, lambda field: field.boolean())
MESSAGE = or_eval(Option({"type": ["string", "number"], "minLength": 1}, _message))
POSIX_PATH = Option({"type": "string", "pattern": "^/"}, _posix_path)


# Lists, mappings and alternatives.


def one_or_more(item: Option[A]) -> Option[list[A]]:
    return Option(schemas.one_or_more(item.schema), lambda field: field.each(item.read))


def mapping(key: Option[str], value: Option[A], ignore_case: bool = True) -> Option[dict[str, A]]:
    """With keys of the admin's choosing, and at least one."""
    return Option(
        schemas.pairs(value.schema),
        lambda field: field.pairs(lambda name, entry: (key.read(name), value.read(entry)), ignore_case),
    )


def some_of(keys: dict[str, Option[A]]) -> Option[dict[str, A]]:
    """A mapping with at least one of these keys. The caller words the error for an empty one."""
    return Option(
        schemas.fields({name: option.schema for name, option in keys.items()}) | {"minProperties": 1},
        lambda field: {name: keys[name].read(value) for name, value in field.fields(*keys).items()},
    )


def required(name: str, option: Option[A]) -> Key[A]:
    no_default: Any = None
    return name, option, True, no_default


def optional(name: str, option: Option[A], default: A) -> Key[A]:
    return name, option, False, default


if TYPE_CHECKING:

    @overload
    def fields(a: Key[A], /) -> Option[tuple[A]]: ...
    @overload
    def fields(a: Key[A], b: Key[B], /) -> Option[tuple[A, B]]: ...
    @overload
    def fields(a: Key[A], b: Key[B], c: Key[C], /) -> Option[tuple[A, B, C]]: ...


def fields(*keys: Key[Any]) -> Option[tuple[Any, ...]]:
    """A mapping with these keys, which reads as a tuple of their settings."""
    known = {name: option.schema for name, option, _, _ in keys}
    needed = tuple([name for name, _, is_required, _ in keys if is_required])

    def read(field: Field) -> tuple[Any, ...]:
        given = field.fields(*known, required=needed)
        return tuple(
            option.read(given[name]) if name in given else default for name, option, _, default in keys
        )

    return Option(schemas.fields(known, *needed), read)


def either(is_first: Callable[[Field], bool], first: Option[A], second: Option[B]) -> Option[A | B]:
    return Option(
        {"anyOf": [first.schema, second.schema]},
        lambda field: first.read(field) if is_first(field) else second.read(field),
    )


def is_mapping(field: Field) -> bool:
    """For `either`. YAML reads an unquoted {user} as a mapping, but the admin meant text."""
    return field.is_mapping and not field.is_bare_placeholder
