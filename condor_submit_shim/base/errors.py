"""The ways in which the shim can fall short. decide/on_error.py says what becomes of a submission then."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Unsure(Exception):
    """A value that cannot be known, or a change that cannot be made. `code` is one of reasons.py.

    It costs the rule that asked; the rest of the submission is still usable.
    """

    def __init__(self, code: str, **fields: object) -> None:
        self.code = code
        self.fields = fields

    def __str__(self) -> str:
        return self.code.format(**self.fields)

    @property
    def remedy(self) -> str:
        """What the user can do about it."""
        from .remedies import REMEDIES  # few submissions are in doubt

        return REMEDIES[self.code].format(**self.fields)

    def again(self) -> "Unsure":
        """A copy to raise. An exception that is raised many times keeps every traceback."""
        return Unsure(self.code, **self.fields)


class Contradiction(Exception):
    """HTCondor would reject a job for a rule's change, so the job must be edited again without it."""

    def __init__(self, vetoes: "dict[Any, Unsure]") -> None:
        super().__init__(*map(str, vetoes.values()))
        self.vetoes = vetoes  # by the change's place and key


class Unreadable(Exception):
    """Nothing is known of the submission's jobs."""

    remedy = "Tell your admin"


class Unknowable(Unreadable):
    """Which lines the description has depends on something that cannot be known here."""

    def __init__(self, reason: Unsure) -> None:
        super().__init__(f"it cannot know {reason}")
        self.remedy = reason.remedy


class OverLimit(Unreadable):
    """The input is past one of the limits."""

    remedy = "Make the submission smaller, or split it in several"


class Rejected(Unreadable):
    """We expect the real binary to reject this submission, and it should be the one to say why."""

    remedy = "Say it in a way that older HTCondor versions take, and tell your admin"


class NotExportable(Exception):
    """For `export`: a schedd cannot apply this part of a rule, for the reason given."""


class NotSet(Exception):
    """A placeholder has no value. Unless that leaves a doubt, the setting that holds it is skipped."""

    def __init__(self, placeholder: str, no_entry: "Unsure | None" = None) -> None:
        super().__init__(f"{placeholder} has no value")
        self.placeholder = placeholder
        self.no_entry = no_entry  # if that is because a table lacks the key
