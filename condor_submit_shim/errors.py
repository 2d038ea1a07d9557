"""The three ways in which the shim can fail to understand a submission."""


class Unsure(Exception):
    """A value that only the real binary can know. The rest of the submission is still usable."""


class OverLimit(Exception):
    """Input past one of the limits. Nothing that was read of the submission can be trusted."""


class Rejected(Exception):
    """The real binary will reject this submission, and should be the one to say why."""
