"""The policy as one transform. As in the shim, every rule is matched before anything is changed.

Two kinds of job have been changed before, and must not be changed twice or judged by the result:

- A job from the shim. It gets only the mandatory rules, in case its mark is forged, and of those
  only what no visible edit of the shim's may have a bearing on.
- A job factory. The schedd transforms its cluster, and later each job on top of that. So the
  cluster, which shows the first job, gets refusals, warnings, and only the edits that suit all jobs.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ...base.host import Host
from ...policy.model import Policy, Rule
from ...rules.notes import MARK
from .maps import UserMap
from .syntax import any_of, for_macro, in_modern_string, names_in, only_if

REFUSAL = "CondorSubmitShimRefusal"
WARNING = "CondorSubmitShimWarning"
# The schedd shows a factory's cluster as a job with that attribute. Its macro IsClusterAd stays 0 in 23.9.
_IS_CLUSTER = "JobFactoryId =?= ClusterId && isUndefined(GlobalJobId)"
# To refuse a job as it materializes would stop its factory without a word. A grid job ignores Requirements.
_HOLDING = only_if(
    f"isString({REFUSAL}) && isString(JobMaterializeDigestFile) && !({_IS_CLUSTER}) && JobUniverse != 9",
    [
        f'EVALSET PeriodicHoldReason strcat("Refused: ", {REFUSAL})',
        *("SET PeriodicHold true", "SET PeriodicRelease false", "SET Requirements false"),
        f"DELETE {REFUSAL}",
    ],
)


@dataclass
class ExportedRule:
    rule: Rule
    matched: str = "true"  # a macro
    reads: set[str] = field(default_factory=set)  # the attributes that its conditions look at


@dataclass
class Edit:
    """Attributes are named in lower case, and expressions are over the job as it arrived."""

    rule: ExportedRule
    lines: list[str]  # none, if only the shim can make it
    writes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # apart from the value that it adds to
    when: str = "true"
    looks_made: str = "true"  # whether the shim may have made it
    adds: bool = False  # to the attribute's value, and not again if that has it already
    operator: str = ""  # by which it adds to an expression
    is_settled: bool = False  # making it again changes nothing, although it reads what it writes
    checks_itself: bool = False  # its `when` keeps it from being made twice
    is_per_job: bool = False  # made in a factory's cluster, it would mislead its own making in a job
    is_last: bool = False  # it comes after those of all rules

    def commutes_with(self, other: Edit) -> bool:
        return self.adds and other.adds and self.operator == other.operator


class Transform:
    """It uses no scratch attributes: a schedd would leave them in the job, as `undefined`."""

    def __init__(self, policy: Policy, host: Host, users: UserMap) -> None:
        self.policy = policy
        self.host = host
        self.config = host.config
        self.users = users
        self.left_out: list[str] = []
        self.edits: list[Edit] = []
        self.reading: list[str] = []
        self._macros: dict[str, str] = {}  # by their expression
        self._reads: dict[str, set[str]] = {}  # of each macro
        self._names = 0  # that have been handed out
        self.unknown: set[str] = set()  # attributes that an edit which is left out would have changed
        self.taken_away: dict[str, str] = {}  # by attribute: whether the rules so far leave it so
        marks = f'{MARK} =?= "applied" || {MARK} =?= "opted-out"'
        self.is_fresh = (
            f"!({marks if policy.export else 'JobSubmitMethod =?= 0'})"  # it has not passed the shim
        )
        self.not_opted_out = f'{MARK} =!= "opted-out"' if policy.export else "true"

    def evaluate(self, label: str, expression: str) -> str:
        """A macro with the value of `expression` in the job as it arrived."""
        return self._macro(label, f"EVALMACRO {{}} = {expression}", expression)

    def flag(self, label: str, expression: str) -> str:
        return (
            expression
            if expression in ("true", "false")
            else self.evaluate(label, f"({expression}) =?= true")
        )

    def frozen(self, label: str, text: str) -> str:
        """The same for a string, which later lines can use although the job has changed by then."""
        inner = for_macro(in_modern_string(text))
        return '"' + self._macro(label, f"EVALMACRO {{}} = {inner}", text) + '"'

    def define(self, label: str, expression: str) -> str:
        """A macro that stands for `expression`, and is evaluated wherever it is used."""
        return self._macro(label, f"{{}} = ({expression})", expression)

    def new_name(self, start: str) -> str:
        self._names += 1
        return f"{start}{self._names}"

    def spare(self, attribute: str) -> str:
        """A name under which the attribute's former value can be kept."""
        return self.new_name(f"{attribute}Before")

    def reads(self, expression: str) -> set[str]:
        """The attributes that it depends on, through any macros."""
        names = names_in(expression) | {name for name in self._reads if f'"$({name})"' in expression}
        return {item for name in names for item in self._reads.get(name, {name})} - {
            "owner",
            "dollar",
            "jobsubmitmethod",
            MARK.lower(),
        }

    def lines(self) -> list[str]:
        writing = []
        twice = self.config.get("TRANSFORM_FACTORY_AND_JOB_ADS", "true").lower() != "false"
        left_to_jobs: set[str] = set()  # later edits to these must wait too, to keep their place
        for edit in sorted((edit for edit in self.edits if edit.lines), key=lambda item: item.is_last):
            gates = self._gates(edit)
            if twice and (edit.writes & left_to_jobs or not self._suits_a_cluster(edit)):
                gates.append(f"!({_IS_CLUSTER})")
                left_to_jobs |= edit.writes - {"requirements"}
            flag = self.flag("applies", " && ".join(gate for gate in gates if gate != "true"))
            writing += [f"if {flag}", *(f"  {line}" for line in edit.lines), "endif"]
        holding = _HOLDING if any(REFUSAL in line for line in writing) else []
        is_needed = (
            "true" if any(edit.lines and edit.rule.rule.mandatory for edit in self.edits) else self.is_fresh
        )
        return [f"REQUIREMENTS {is_needed if writing else 'false'}", *self.reading, *writing, *holding]

    def _gates(self, edit: Edit) -> list[str]:
        gates = [edit.rule.matched, f"({edit.when})", self.flag("fresh", self.is_fresh)]
        if edit.rule.rule.mandatory:
            gates[2] = (
                f"({gates[2]} || !{any_of([self._looks_made(item) for item in self._bearing_on(edit)])})"
            )
        return gates

    def _bearing_on(self, edit: Edit) -> list[Edit]:
        """The edits after which the shim's job no longer tells what `edit` should do to it."""
        index = next(at for at, item in enumerate(self.edits) if item is edit)
        return [
            other
            for at, other in enumerate(self.edits)
            if other.writes & edit.rule.reads
            or (
                at >= index
                and other.writes & edit.reads
                and not (other is edit and (edit.is_settled or edit.checks_itself))
            )
            or (at > index and other.writes & edit.writes and not edit.commutes_with(other))
        ]

    def _looks_made(self, edit: Edit) -> str:
        is_clear = not any(other.writes & edit.rule.reads for other in self.edits)
        tests = [
            edit.rule.matched if is_clear else "true",
            "true" if edit.rule.rule.mandatory else self.not_opted_out,
        ]
        return self.flag(
            "shim_made",
            " && ".join(f"({item})" for item in [*tests, edit.looks_made] if item != "true") or "true",
        )

    def _suits_a_cluster(self, edit: Edit) -> bool:
        if not edit.writes:
            return True
        others = [item for item in self.edits if item is not edit and item.lines]
        is_read = any(
            edit.writes & (other.rule.reads | other.reads | self.reads(other.when)) for other in others
        )
        if "requirements" in edit.writes:  # a request's own clause depends on what they mention
            is_read |= any(name.startswith("request") for other in others for name in other.writes)
        is_added_to = any(
            other.adds and edit.writes & other.writes and not edit.commutes_with(other) for other in others
        )
        is_fixed = not edit.rule.reads and (not edit.reads or (edit.is_settled and edit.reads <= edit.writes))
        return (
            is_fixed
            and not edit.is_per_job
            and not is_read
            and not is_added_to
            and self.reads(edit.when) <= edit.writes | {"jobuniverse"}
        )

    def _macro(self, label: str, line: str, expression: str) -> str:
        if line not in self._macros:
            name = self._macros[line] = f"{label}_{len(self._macros)}"
            self._reads[name] = self.reads(expression)
            self.reading.append(line.replace("{}", name, 1))
        return f"$({self._macros[line]})"
