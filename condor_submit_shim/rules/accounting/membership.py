"""`requested: if-member`: a user may charge only the groups that their Unix groups give."""

from __future__ import annotations

from ...base.errors import NotSet
from ...classad.quoting import guarded
from ...job.accounting import valid_name
from ..notes import REFUSAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...policy.model import Template
    from ..job_editor import JobEditor


def allowed_group(editor: JobEditor, template: Template, group: str, subgroups: bool) -> str:
    """`group` as the policy spells it. If it is not allowed, nothing, and the job is refused."""
    submitter = editor.submission.submitter
    allowed = []
    for name in submitter.groups:
        try:
            allowed.append(valid_name(editor.filler.text(template, group=name)))
        except NotSet:  # a table has no entry for this group
            pass
    for name in allowed:
        if name.lower() == group.lower() or (subgroups and group.lower().startswith(f"{name.lower()}.")):
            return guarded(name + valid_name(group[len(name) :]))
    choices = ", ".join(dict.fromkeys(allowed))
    editor.note(
        REFUSAL, f"{submitter.user} may not charge the accounting group {group}; use one of: {choices}"
    )
    return ""
