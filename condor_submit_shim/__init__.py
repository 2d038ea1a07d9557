"""Site policy for every HTCondor job, applied in place of condor_submit."""

__version__ = "3.0.0"
