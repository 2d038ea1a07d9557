"""For `export`: the policy as a job transform, which a schedd applies to the finished job ad."""


class NotExportable(Exception):
    """A schedd cannot apply this, for the reason given."""
