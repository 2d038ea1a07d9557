"""One module per check. Each has `find`, which looks at the job after the rules."""

from __future__ import annotations

from ..errors import Unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from ..draft import Draft

    # The key whose line is at fault, what will go wrong and how to mend it, and the key's mended text.
    Finding = tuple[str, str, "str | None"]


def _has_requirements(draft: Draft) -> bool:
    return draft.job.mentions("requirements") or draft.job.mentions("MY.Requirements")


def _has_platforms(draft: Draft) -> bool:
    return bool(draft.platforms)


def _is_in_a_folder(draft: Draft) -> bool:
    return "/" in (draft.submission.arguments.file or "").removeprefix("./")


# name: (whether it has a fix, a quick test that spares most jobs the module's import)
# Fixes come first, so that the other checks see the mended job.
CHECKS: dict[str, tuple[bool, Callable[[Draft], bool]]] = {
    "unquoted-platform": (True, _has_requirements),
    "executable-beside-file": (True, _is_in_a_folder),
    "impossible-platform": (False, _has_platforms),
    "crlf-script": (False, _has_platforms),
    "wrong-binary": (False, _has_platforms),
    "ignored-requirements": (False, _has_requirements),
}


def run(draft: Draft, enforce: bool) -> None:
    for name, (_, applies) in CHECKS.items():
        level = draft.policy.checks.get(name, "warn")
        if level == "off" or not applies(draft):
            continue
        draft.cause = draft.policy.cause(name)
        try:
            for key, problem, mended in _find(name, draft):
                message = f"{draft.job.place(key)}: {problem}"
                if level == "fix" and enforce and mended is not None:
                    draft.set(key, mended, public=False)
                else:
                    notes = draft.refusals if level == "refuse" and enforce else draft.warnings
                    notes.append((draft.cause, message))
        except Unsure:
            pass  # a check reports only what it is sure of


def _find(name: str, draft: Draft) -> Iterator[Finding]:
    module = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["find"])
    findings: Iterator[Finding] = module.find(draft)
    return findings


def requirements_of(draft: Draft) -> tuple[str, str]:
    """The key that holds the job's requirements, and their text.

    Rows are read only where the text is, or compares a platform to, a queue variable.
    """
    key = draft.requirements_key
    text = draft.job.simplify(draft.text(key))
    lowered = text.lower()
    if "$" in text and ("opsys" in lowered or "arch" in lowered or text.startswith("$")):
        text = draft.job.simplify(text, rows=True)
    return key, text


def files_of(draft: Draft) -> Iterator[tuple[str, str]]:
    """Each platform that the job may run on, with the file that will be sent there."""
    if draft.transfers_executable:
        for name, build in draft.platforms.items():
            yield name, build or draft.value("executable")
