"""condor-submit-shim, the tool for admins and curious users. A submission imports none of it."""


class Failure(Exception):
    """Ends a command as failed. The message names the cause and the way out."""
