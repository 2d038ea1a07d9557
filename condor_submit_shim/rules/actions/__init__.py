"""What a rule can do."""

# Within a rule, actions run in this order, however the admin wrote them.
ACTIONS = (
    "refuse",
    "paths",
    "default",
    "set",
    "accounting",
    "provenance",
    "require",
    "run_on",
    "builds",
)
