"""`check --pool`: what a policy asks of machines that this pool does not have."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...classad.expression import tokens_of
from ...job.accounting import HALVES
from ...language.commands import command_for, is_htcondors_own, shown
from ...policy.findings import Problem
from ...policy.model import Platform, Policy, RuleAction, fill
from ...rules.dependencies import identity, written_by
from ...rules.placement import is_platform
from . import tools
from .machines import Machines

if TYPE_CHECKING:
    from ...policy.model import Template

_SUPPLIES = {"request_memory": "Memory", "request_cpus": "Cpus", "request_gpus": "GPUs"}
_KEYWORDS = ("true", "false", "undefined", "error", "is", "isnt", "target", "my", "currenttime")
_IDLE = "so its jobs would stay idle"


def problems(policy: Policy) -> Iterator[Problem]:
    try:
        machines = Machines(None)
        if not machines.count:
            raise tools.NoAnswer("the pool has no machines now; try again when it has")
        yield from _Fit(policy, machines).problems()
    except tools.NoAnswer as problem:
        yield Problem(policy.file, 1, f"the policy is not held against the pool: {problem}")


class _Fit:
    def __init__(self, policy: Policy, machines: Machines) -> None:
        self._policy, self._machines = policy, machines
        self._advertised = machines.attributes()
        self._set_by_rules = {key for action in policy.actions for key in written_by(action)}

    def problems(self) -> Iterator[Problem]:
        where = self._policy.location("platforms")
        for platform in self._policy.platforms.values():
            for message in self._of_platform(platform):
                yield Problem(where.file, where.line or 1, message)
        for action in self._policy.actions:
            for message in self._of_action(action):
                yield Problem(action.location.file, action.location.line, message)

    def _of_platform(self, platform: Platform) -> Iterator[str]:
        pairs = [(opsys.lower(), arch.lower()) for opsys, arch in self._machines.platforms]
        if (platform.opsys.lower(), platform.arch.lower()) not in pairs:
            known = ", ".join(sorted(f"{opsys} on {arch}" for opsys, arch in self._machines.platforms))
            yield (
                f"no machine is of the platform {platform.name}, {platform.opsys} on {platform.arch}; "
                f"the pool has {known}"
            )
        elif platform.require:
            template = is_platform(platform, "\0".join).split("\0")
            yield from self._of_clause(template, f"the platform {platform.name}")

    def _of_action(self, action: RuleAction) -> Iterator[str]:
        rule = f"the rule {action.location.name}"
        if action.name == "require":
            yield from self._of_clause(action.setting[0], rule)
        elif action.name == "accounting" and len(action.setting[0]) == 1:
            yield from _of_group(action.setting[0][0])
        values = action.setting if action.name in ("set", "default", "append") else {}
        for key, (kind, template) in values.items():
            name = identity(key)
            if name == "requirements" and kind != "or":
                yield from self._of_clause(template, rule)
            elif name in ("container_image", "docker_image") and template != [""]:
                yield from self._of_image(name, template[0].lstrip('"'), rule)
            elif name == HALVES[0] and len(template) == 1:
                yield from _of_group(template[0].strip('"'))
            elif name in _SUPPLIES and len(template) == 1:
                yield from self._of_request(key, template[0], rule)

    def _of_clause(self, template: Template, owner: str) -> Iterator[str]:
        text, is_about_the_job, unknown = fill(template, lambda _: "0"), len(template) > 1, []
        tokens = tokens_of(text)
        for token, following in zip(tokens, [*tokens[1:], ""]):
            scope, _, name = token.rpartition(".")
            if not name.isidentifier() or following == "(" or name.lower() in (*_KEYWORDS, *self._advertised):
                continue
            is_the_jobs = is_htcondors_own(f"MY.{name}") or f"my.{name.lower()}" in self._set_by_rules
            if scope.lower() == "my" or (not scope and is_the_jobs):
                is_about_the_job = True
            else:
                unknown.append(name)
        is_met = is_about_the_job or self._machines.meeting(text) != 0
        for name in dict.fromkeys(unknown):
            near = difflib.get_close_matches(name.lower(), self._advertised, n=1, cutoff=0.75)
            way_out = f"if it is the job's, write MY.{name}"
            if near:
                way_out = f"did you mean {self._machines.spelled(near[0])}?"
            yield f"no machine advertises {name}, which {owner} names; {way_out}"
        if not (unknown or is_met):
            yield f"no machine meets {text}, which {owner} demands, {_IDLE}"

    def _of_image(self, key: str, image: str, rule: str) -> Iterator[str]:
        needs = "HasDockerURL" if image.startswith("docker://") else "HasContainer"
        needs = "HasDocker" if key == "docker_image" else "HasSIF" if image.endswith(".sif") else needs
        if not self._machines.meeting(f"TARGET.{needs}"):
            yield f"no machine can run the {key} of {rule} (none has {needs}), {_IDLE}"

    def _of_request(self, key: str, text: str, rule: str) -> Iterator[str]:
        command, supply = command_for(key), _SUPPLIES[identity(key)]
        amount = (command.as_expression(text) if command else None) or ""
        whole = f"(TARGET.TotalSlot{supply} ?: TARGET.{supply})"
        if amount.isdigit() and int(amount) and not self._machines.meeting(f"{whole} >= {amount}"):
            yield f"no machine has as much as the {shown(key)} of {rule}, {text}, {_IDLE}"


def _of_group(group: str) -> Iterator[str]:
    groups = tools.setting("GROUP_NAMES", "-negotiator").lower().replace(",", " ").split()
    if group and groups and not any(f"{group.lower()}.".startswith(f"{known}.") for known in groups):
        near = difflib.get_close_matches(group.lower(), groups, n=1)
        way_out = f"did you mean {near[0]}?" if near else "add it there"
        yield f"the negotiator's GROUP_NAMES lacks {group}, so its jobs get no quota; {way_out}"
