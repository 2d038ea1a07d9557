"""The files that put the shim in front of condor_submit, and the facts of the host."""
