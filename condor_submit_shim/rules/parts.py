"""What a condition, an action or a check holds. Each is one module, listed in its package's `__init__`.

The first paragraph of its docstring is its row in the reference, and `SCHEMA` its part of the JSON
Schema; `dev/generate` writes both. A part that has no way to the schedd is listed by `export` as
left out, with its `NOT_EXPORTED` as the reason.

A condition has:

    read(field) -> setting            At reload: validate, and return plain data.
    test(setting, job, policy)        Whether it holds, and the value that it found, as plain data.
    export(setting, schedd) -> str    A ClassAd expression over the job's ad.
    show(setting) -> str              Optional: the setting, for `explain`.
    why_not(setting, found) -> str    Optional: why it does not hold, for `explain`.
    indexed(setting) -> key, globs    Optional, for the index of a long policy: the condition fails
    texts(key, job) -> list[str]      unless one of the texts matches one of the globs.

An action has `read` too; a setting of None means "do nothing". Then it has either of:

    edit(editor, setting)     It needs only an Editor, so the same code serves the shim and the schedd.
    apply(editor, setting)    It looks at the job, through a JobEditor. For the schedd it may have
                              `export(schedd, setting)`.

If it may be left out of an export, it has `keys(setting)`, the commands and attributes that it may
change, and perhaps `shows(schedd, setting)`: whether a job's ad looks as if the shim had applied it.

A check has `find(editor)`, which yields each Mistake, and `CAN_FIX = True` if it can mend them.
"""

from __future__ import annotations

from ..preload import modules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(kind: str, name: str) -> Any:
    """The module of one of the "conditions", "actions" or "checks". Only those in use are imported."""
    return modules[f"{__package__}.{kind}.{name.replace('-', '_')}"]
