"""`Arch == Linux`, `OpSys == LINUX`, `Arch == "LINUX"`: a platform name unquoted or under the wrong
attribute.
"""

from __future__ import annotations

from ..parts import Check, Mistake
from . import requirements_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..job_editor import JobEditor

_SYSTEMS = ("LINUX", "WINDOWS", "macOS", "OSX", "FREEBSD")
_PROCESSORS = ("X86_64", "INTEL", "aarch64", "arm64", "ppc64le")
_EQUALITIES = ("==", "!=", "=?=", "=!=", "is", "isnt")
_BOUNDARIES = ("", "(", ")", "&&", "||", "?", ":", ",")


def find(editor: JobEditor) -> Iterator[Mistake]:
    key, text = requirements_of(editor)
    if not _is_suspect(editor, text.lower()):
        return
    mistakes = list(_mistakes(editor, text))
    mended = text
    for begin, end, correct in reversed(mistakes):
        mended = mended[:begin] + correct + mended[end:]
    for begin, end, correct in mistakes:
        effect = "rules out nothing" if "!" in correct or " isnt " in correct else "never matches a machine"
        if '"' not in text[begin:end] and " != " in correct:
            effect = "never matches a machine"  # the unquoted name is undefined, and so is the test
        yield Mistake(key, f"`{text[begin:end]}` {effect}; write `{correct}`", mended)


def _is_suspect(editor: JobEditor, text: str) -> bool:
    """Whether the requirements name a platform, other than in its usual comparison."""
    if "opsys" not in text and "arch" not in text:
        return False
    text = text.replace(" ", "")
    return any(
        name in text.replace(f'{attribute.lower()}=="{name}"', " ")
        for name, (attribute, _) in _platform_names(editor).items()
        if name in text
    )


def _mistakes(editor: JobEditor, text: str) -> Iterator[tuple[int, int, str]]:
    """Where each one begins and ends, and the comparison that was meant."""
    from ...classad.expression import machine_attribute, tokenize  # few jobs get this far

    names = _platform_names(editor)
    tokens = [(0, ""), *tokenize(text), (len(text), "")]
    for index in range(2, len(tokens) - 2):
        before, (begin, left), (_, operator), (last, right), after = tokens[index - 2 : index + 3]
        if operator.lower() not in _EQUALITIES or {before[1], after[1]} - {*_BOUNDARIES}:
            continue
        attribute, value = (left, right) if machine_attribute(left) in ("opsys", "arch") else (right, left)
        given, name = machine_attribute(attribute), value.strip('"').lower()
        if given not in ("opsys", "arch") or name not in names:
            continue
        proper, spelling = names[name]
        quoted = value.startswith('"')
        if (given != proper.lower()) if quoted else not editor.job.spelling(f"MY.{name}"):
            yield begin, last + len(right), f'{attribute[: -len(given)]}{proper} {operator} "{spelling}"'


def _platform_names(editor: JobEditor) -> dict[str, tuple[str, str]]:
    """For each name in lower case: its attribute, and how machines spell it."""
    platforms = editor.policy.platforms.values()
    systems = [*_SYSTEMS, *(platform.opsys for platform in platforms)]
    processors = [*_PROCESSORS, *(platform.arch for platform in platforms)]
    return {name.lower(): ("OpSys", name) for name in systems} | {
        name.lower(): ("Arch", name) for name in processors
    }


PART = Check(find, can_fix=True)
