"""What rules and checks leave behind for a job: changes and notes, as plain data."""

from __future__ import annotations

from ..base.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..policy.model import PolicyLocation

MARK = "SubmitShim"  # the attribute by which an export knows the shim's jobs

# Whether a change or a note counts now, or would if nothing were in observe mode.
ENFORCED = "enforced"  # both
OBSERVED = "observed"  # only then
INTERIM = "interim"  # only now: something that is being observed would replace it

# The kinds of Note.
REFUSAL = "refusal"
UNDECIDED = "undecided"  # what the shim could not do, and why
WARNING = "warning"
AUDIT = "audit"  # for the audit record alone
OPTION = "option"  # words for the real binary, with a NUL between them
NOTES = 1000  # how many different ones are kept: rows can differ without end

# The audit record holds no arguments, environment or credentials, not even the policy's own.
_PRIVATE = ("arg", "env", "shell", "user_data", "userdata", "password", "secret", "token", "credential")


def is_private(key: str) -> bool:
    key = key.lower().replace("target", "").replace("charg", "").replace("larg", "")
    for word in _PRIVATE:
        if word in key:
            return True
    return False


class Change(Value):
    """A new value for a command or a `MY.Attribute`, in submit language."""

    __slots__ = ("added", "key", "locations", "mode", "public", "text", "unless")

    def __init__(
        self,
        key: str,
        text: str,
        locations: tuple[PolicyLocation, ...],
        public: str | None,
        unless: tuple[str, ...] = (),
    ) -> None:
        self.key = key
        self.text = text
        self.locations = locations  # several if rules add up; none if it only serves another change
        self.public = public  # what the audit record may show of it
        self.unless = unless  # left to the real binary: no change if one of these macros is defined
        self.added = ""  # if the text is the user's own, which we cannot read, and then this
        self.mode = ENFORCED


class Note(Value):
    __slots__ = ("kind", "location", "message", "mode", "public")

    def __init__(self, kind: str, location: PolicyLocation, message: str, public: str | None = None) -> None:
        self.kind = kind
        self.location = location
        self.message = message
        self.public = message if public is None else public  # for the audit record
        self.mode = ENFORCED

    def __str__(self) -> str:
        return f"{self.message} [{self.location.name}]"
