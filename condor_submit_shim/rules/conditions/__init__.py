"""The keys of `match` and `unless`."""

# They are tested in this order, so the job is read only if what is cheaper to test holds.
CONDITIONS = (
    "user",
    "group",
    "host",
    "schedd",
    "env",
    "interactive",
    "universe",
    "grid_type",
    "executable",
    "has",
    "job",
    "jobs",
    "expr",
)
