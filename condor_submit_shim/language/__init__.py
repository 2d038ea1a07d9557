"""HTCondor's submit language, read as the real binary reads it, and its table of commands."""
