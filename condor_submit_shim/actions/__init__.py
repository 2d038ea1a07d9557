"""One module per action. Each has `read`, which validates its setting, and `apply`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from ..draft import Draft
    from ..policy.fields import Field

    class Action(Protocol):
        def read(self, field: Field) -> Any:
            """The setting as plain data, for the compiled copy. None means "do nothing"."""

        def apply(self, draft: Draft, setting: Any) -> None: ...


# Within a rule, actions run in this order, however the admin wrote them.
ACTIONS = (
    "refuse",
    "paths",
    "default",
    "set",
    "accounting",
    "provenance",
    "require",
    "run_on",
    "builds",
)


def load(name: str) -> Action:
    """A submission pays only for the actions that it uses."""
    module: Action = __import__(f"{__name__}.{name}", fromlist=["apply"])
    return module
