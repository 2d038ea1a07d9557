"""The ways in which the shim can fall short. decide/on_error.py says what becomes of a submission then."""


class Unsure(Exception):
    """A value that only the real binary can know. The message completes "the shim cannot know ...".

    It costs the rule that asked; the rest of the submission is still usable.
    """


class Unreadable(Exception):
    """Nothing is known of the submission's jobs."""


class OverLimit(Unreadable):
    """The input is past one of the limits."""


class Rejected(Unreadable):
    """We expect the real binary to reject this submission, and it should be the one to say why."""


class NotExportable(Exception):
    """For `export`: a schedd cannot apply this part of a rule, for the reason given."""


class NotSet(Exception):
    """A placeholder has no value, so the setting that holds it is skipped."""


class NeedsNumber(Exception):
    """A macro function computes with a counter that was being kept as a reference."""
