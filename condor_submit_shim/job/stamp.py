"""The stamp: the attributes in which a job carries what the policy did to it. Both ends write them.

`SubmitShimRules` has names with commas between them. The others are strings of entries, with " | " between:

    SubmitShimChanges     RULE: KEY = BEFORE -> AFTER      RULE: requirements += CLAUSE
    SubmitShimWarnings    RULE: MESSAGE
    SubmitShimUndecided   RULE: MESSAGE
    SubmitShimObserved    As a change, or  RULE: warning: MESSAGE  or  RULE: refusal: MESSAGE

A value is written as in a submit file. It is empty if there was none, and `?` if it is not recorded.
Nothing is escaped, since a schedd could not do that cheaply: a value that would be misread is not recorded.
"""

from __future__ import annotations

from .privacy import without_secrets

PREFIX = "SubmitShim"
POLICY, RULES, CHANGES, WARNINGS, UNDECIDED, OBSERVED = ATTRIBUTES = tuple(
    PREFIX + name for name in ("Policy", "Rules", "Changes", "Warnings", "Undecided", "Observed")
)
BETWEEN, ARROW, CLAUSE, UNKNOWN = " | ", " -> ", "requirements += ", "?"
VALUE_CHARS = 300
ATTRIBUTE_CHARS = 4000


def label(rule: str) -> str:
    """A rule's name, as the stamp can hold it."""
    if rule.replace("-", "_").isidentifier():
        return rule[:VALUE_CHARS]
    return "".join(["_" if char in ',:|"\\$' or char < " " else char for char in rule[:VALUE_CHARS]])


def recorded(value: str) -> str:
    """The schedd would expand `$$(...)`, and a last backslash would escape the string's end."""
    padded = f" {value} "
    is_misread = BETWEEN in padded or ARROW in padded or "$$(" in value or value.endswith("\\")
    is_fit = len(value) <= VALUE_CHARS and value.isprintable() and without_secrets(value) == value
    return value if is_fit and not is_misread else UNKNOWN


def as_message(text: str) -> str:
    """Unlike a value, it may be respelled and cut short."""
    text = " ".join(without_secrets(text).split())
    text = text.replace("|", "/").replace("$$(", "$ $(")[:VALUE_CHARS].rstrip("\\")
    return text if text.isprintable() else "".join([char if char.isprintable() else "?" for char in text])
