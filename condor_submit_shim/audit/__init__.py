"""The audit record, one JSON line per submission; where it goes; and the trace of `--shim-debug`."""
