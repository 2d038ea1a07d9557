"""A job's ad without condor_submit, as far as a policy has a hand in it."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from ...base.errors import Unsure
from ...classad import bindings
from ...classad.quoting import quote
from ...language.commands import OTHER, all_commands, is_attribute
from ...rules.edits import Change
from ...rules.job_editor import edited
from ...submission import accounting
from ...submission.job import Job

_CLUSTER = re.compile(r"(?i)(?<!\$)\$\(cluster(id)?\)")


def job_ad(job: Job, changes: dict[str, Change]) -> Any:
    """The job as the first of cluster 1. Commands that HTCondor works over appear as written."""
    job = edited(job, changes).ignoring_unknowns()

    def expand(text: str) -> str:
        text = _CLUSTER.sub("1", job.simplify(text, rows=True))
        with suppress(Unsure):
            return job.expand(text)
        return text

    def value(key: str) -> str:
        return expand(changes[key].text if key in changes else job.text(key))

    texts = {}
    for command in [*reversed(all_commands()), *filter(None, map(job.command, [*job.names(), *changes]))]:
        if command.attributes and (text := value(command.name)):
            is_number = command.kind == OTHER and (text.isdecimal() or text.lower() in ("true", "false"))
            is_expression = is_number or command.name in ("on_exit_remove", "leave_in_queue", "require_gpus")
            string = text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text
            texts[command.attributes[0].lower()] = (
                text if is_expression else command.as_expression(text) or quote(string)
            )
    with suppress(Unsure):
        derived = accounting.from_commands(job, job.submission.submitter.user)
        texts |= {key.lower(): quote(expand(text)) for key, text in derived.items() if text}
    for key in filter(is_attribute, [*job.names(), *changes]):
        if (text := value(key)) or not (own := job.command(key)) or own.name not in changes:
            texts[key] = text or "undefined"

    ad = bindings.load("classad2").ClassAd({"Owner": job.submission.submitter.user})
    for key, text in texts.items():
        if (expression := bindings.parse_expression(text)) is not None:
            ad[key[3:]] = expression
    return ad


def evaluate(ad: Any, expression: Any, machine: dict[str, str] | None = None) -> Any:
    """The value of `expression` in the job's ad, beside a machine that has these attributes."""
    classad = bindings.load("classad2")
    scope = classad.ClassAd({**(machine or {}), "Target": classad.ClassAd(machine or {})})
    for name in ad:
        scope[name] = ad.lookup(name)
    scope["ShimValue"] = expression
    return scope.eval("ShimValue")
