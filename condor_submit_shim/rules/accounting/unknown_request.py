"""Charges a job whose own request the shim cannot know. The real binary, which can, tests for one."""

from __future__ import annotations

from ...classad.quoting import quote, quote_guarded, unquote
from ...language.escaping import inert, literal
from ...submission import accounting
from ...submission.accounting import GROUP, SUBMITTER, USER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...base.errors import Unsure
    from ..job_editor import JobEditor

_REQUESTS = ("accounting_group", "accountinggroup", GROUP.lower(), SUBMITTER.lower())


def charge(editor: JobEditor, mode: str, ours: str, login: str, reason: Unsure) -> bool:
    """Returns whether the group is `ours`, as far as can be seen."""
    is_nice = "$(nice_user:$(NiceUser:false))"
    if mode == "keep" and _is_lone_expression(editor):
        split = literal(quote(rf"[.](\Q{login}\E|[^.]*)$"))
        editor.write(GROUP, f'replace({split}, AccountingGroup, "")')
        editor.write(USER, "substr(AccountingGroup, size(AcctGroup) + 1)")
    elif mode == "keep":
        editor.support("shim.nice", f"{is_nice} ? 1 : 0")
        _unless_nice(editor, "accounting_group", inert(ours.replace("\0\0", "")), "", _REQUESTS)
    else:
        if mode == "if-member":
            editor.undecided(reason)
        # With a group of its own, HTCondor ignores nice_user.
        editor.support("shim.nice", f'{is_nice} && "$(accounting_group)$(AccountingGroup)" == "" ? 1 : 0')
        nice = accounting.nice_group(editor.job)
        _unless_nice(editor, GROUP, quote_guarded(literal(ours)), quote_guarded(literal(nice)))
        editor.write(USER, quote_guarded(literal(login)))
        _unless_nice(
            editor,
            SUBMITTER,
            quote_guarded(literal(f"{ours}.{login}")),
            quote_guarded(literal(f"{nice}.{login}")),
        )
    return mode != "keep" or not any(map(editor.job.ignoring_unknowns().spelling, _REQUESTS))


def _unless_nice(editor: JobEditor, key: str, text: str, if_nice: str, unless: tuple[str, ...] = ()) -> None:
    """A look-up, and not an `if`, which would see that nice_user is there but not its value in a row."""
    editor.write(key, f"$(shim.{key}.$INT(shim.nice))", unless=unless)
    editor.changes[key.lower()].public = text
    editor.support(f"shim.{key}.0", text)
    editor.support(f"shim.{key}.1", if_nice)


def _is_lone_expression(editor: JobEditor) -> bool:
    """Whether the job has a computed +AccountingGroup, which the other two can be computed from."""
    job = editor.job
    if job is not job.ignoring_unknowns() or not job.spelling(SUBMITTER):
        return False
    text = job.simplify(job.text(SUBMITTER), rows=True)
    return bool(text) and unquote(text) is None and "acctgroup" not in text.lower()
