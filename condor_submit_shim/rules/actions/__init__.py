"""What a rule can do."""

# Within a rule, actions run in this order, however the admin wrote them.
ACTIONS = (
    "refuse",
    "warn",
    "unset",
    "paths",
    "rewrite",
    "default",
    "set",
    "append",
    "accounting",
    "provenance",
    "require",
    "run_on",
    "builds",
    "options",
    "run",
)
