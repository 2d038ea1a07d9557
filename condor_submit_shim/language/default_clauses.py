"""The clauses that HTCondor adds to a job's requirements.

The real binary adds one, such as `TARGET.Cpus >= RequestCpus` or the tie to the submit host's Arch,
only if the requirements do not mention its machine attribute. It does not see a mention that is
written as `TARGET["Cpus"]`.
"""

from __future__ import annotations

from ..classad.expression import machine_attribute, tokenize

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

_JOB_HAS_TOO = ("filesystemdomain", "encryptexecutedirectory")
# Each tie, with the machine attributes whose mention lifts it.
PLATFORM_TIES = {
    "Arch": {"arch"},
    "OpSys": {"opsys", "opsysandver", "opsyslongname", "opsysshortname", "opsysname", "opsyslegacy"},
}


def tie_of(attribute: str) -> str | None:
    return next((tie for tie, names in PLATFORM_TIES.items() if attribute.lower() in names), None)


def lifted_by(clause: str) -> list[str]:
    named = {machine_attribute(token) for _, token in tokenize(clause)}
    return [tie for tie, names in PLATFORM_TIES.items() if named & names]


def keeping_ties(clause: str, unties: Sequence[str]) -> str:
    """The same expression, such that HTCondor lifts no tie to the submit host's platform but `unties`."""
    return hidden(clause, lambda name: tie_of(name) not in (None, *unties))


def hidden(clause: str, must_hide: Callable[[str], bool]) -> str:
    """The same expression, with no visible mention of the machine attributes for which `must_hide` holds."""
    tokens = tokenize(clause)
    for (at, token), (_, following) in reversed(list(zip(tokens, [*tokens[1:], (0, "")]))):
        name = token[len(token) - len(machine_attribute(token)) :]
        is_macro = clause[:at].endswith(("$(", "\0"))  # or a mark, which stands for one
        if name.isidentifier() and following != "(" and not is_macro and must_hide(name):
            lookup = f'TARGET["{name}"]'
            if name == token and name.lower() in _JOB_HAS_TOO:
                lookup = f"(MY.{name} ?: {lookup})"
            clause = clause[:at] + lookup + clause[at + len(token) :]
    return clause
