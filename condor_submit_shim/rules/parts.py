"""What a condition, an action or a check is: a module with a `PART`, listed in its package's `__init__`.

The first paragraph of the module's docstring is its row in the reference, which `dev/generate` writes.

A part's *setting* is what its `option` reads from the YAML. The constructors below make mypy check
that each function takes that very type. After that, the setting is plain data in the compiled copy.
"""

from __future__ import annotations

from ..preload import modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import ModuleType
    from typing import Any, TypeVar

    from ..classad.tree import Expr
    from ..job.job import Job
    from ..policy.model import Policy, Template
    from ..policy.options import Option
    from .back_ends import Ad, Schedd, Verdict
    from .job_editor import JobEditor

    Setting = TypeVar("Setting")
    Found = TypeVar("Found")  # the value that a condition has looked at, as plain data


class Condition:
    def __init__(
        self,
        option: Option[Setting],
        test: Callable[[Setting, Job, Policy], tuple[bool, Found]],
        export: Callable[[Setting, Ad], Expr | Verdict] | str,
        *,
        keys: Callable[[Setting], Iterable[str]] = lambda _: (),
        templates: Callable[[Setting], Iterable[Template]] = lambda _: (),
        expressions: Callable[[Setting], Iterable[Template]] = lambda _: (),
        show: Callable[[Setting], str] | None = None,
        why_not: Callable[[Setting, Found], str] | None = None,
        index: tuple[Callable[[Setting], tuple[str, list[str]] | None], Callable[[str, Job], list[str]]]
        | None = None,
    ) -> None:
        """
        test     Whether it holds for the job, and what it found there.
        export   The same as a ClassAd expression over the job's ad; or the reason why there is none.
        keys     The commands and attributes that it looks at.
        templates, expressions  As for an Action.
        show     The setting, for `explain`.
        why_not  Why it does not hold, for `explain`.
        index    For a long policy: one function gives a key and globs, and the other the job's texts for
                 that key. The condition fails unless one of the texts matches one of the globs.
        """
        self.option: Option[Any] = option
        self.test: Callable[[Any, Job, Policy], tuple[bool, Any]] = test
        self.export: Callable[[Any, Ad], Expr | Verdict] | str = export
        self.keys: Callable[[Any], Iterable[str]] = keys
        self.templates: Callable[[Any], Iterable[Template]] = templates
        self.expressions: Callable[[Any], Iterable[Template]] = expressions
        self.show: Callable[[Any], str] | None = show
        self.why_not: Callable[[Any, Any], str] | None = why_not
        self.globs: Callable[[Any], tuple[str, list[str]] | None] = index[0] if index else lambda _: None
        self.texts: Callable[[str, Job], list[str]] = index[1] if index else lambda _, __: []


class Action:
    def __init__(
        self,
        option: Option[Setting | None],
        apply: Callable[[JobEditor, Setting], None] | list[Callable[[JobEditor, Setting], None]],
        export: Callable[[Schedd, Setting], None] | str,
        *,
        keys: Callable[[Setting], list[str]] = lambda _: [],
        templates: Callable[[Setting], Iterable[Template]] = lambda _: (),
        expressions: Callable[[Setting], Iterable[Template]] = lambda _: (),
        looks_made: Callable[[Ad, Setting], Expr] | None = None,
    ) -> None:
        """
        option   A setting of None means "do nothing".
        apply    Makes its edits in the shim. Of a list of steps, only those that read something in which
                 jobs differ run again for each job.
        export   Makes them at the schedd; or the reason why it cannot. A function that needs only an
                 Editor serves as both.
        keys     The commands and attributes that it may change. `list` says that the setting is a list
                 of them, or a mapping by them, so that it can be applied to only some.
        templates    The admin's texts whose placeholders have a say in what it does.
        expressions  Those that are ClassAd expressions, and so may name the job's attributes too.
        looks_made   For when the export leaves it out: whether an ad looks as if the shim had applied it.
        """
        self.option: Option[Any] = option
        self.steps: list[Callable[[JobEditor, Any], None]] = apply if isinstance(apply, list) else [apply]
        self.export: Callable[[Schedd, Any], None] | str = export
        self.keys: Callable[[Any], list[str]] = keys
        self.templates: Callable[[Any], Iterable[Template]] = templates
        self.expressions: Callable[[Any], Iterable[Template]] = expressions
        self.looks_made: Callable[[Ad, Any], Expr] | None = looks_made


class Mistake:
    """What a check finds."""

    def __init__(self, key: str, problem: str, mended: str | None = None) -> None:
        self.key = key  # whose line is at fault
        self.problem = problem  # what will go wrong, and how to mend it
        self.mended = mended  # the key's text without the mistake


class Check:
    def __init__(self, find: Callable[[JobEditor], Iterator[Mistake]], *, can_fix: bool = False) -> None:
        self.find = find
        self.can_fix = can_fix


def condition(name: str) -> Condition:
    part: Condition = module("conditions", name).PART
    return part


def action(name: str) -> Action:
    part: Action = module("actions", name).PART
    return part


def check(name: str) -> Check:
    part: Check = module("checks", name).PART
    return part


def module(kind: str, name: str) -> ModuleType:
    """Only the parts that are in use get imported."""
    found: ModuleType = modules[f"{__package__}.{kind}.{name.replace('-', '_')}"]
    return found
