"""condor-submit-shim, the tool for admins and curious users. A submission imports none of it."""


class Failure(Exception):
    """Ends a command with exit status 1. The message names the cause and the way out."""
