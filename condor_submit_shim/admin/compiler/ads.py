"""The ad of a policy test's job: the real binary's, and the job's own lines as attributes."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import Unsure
from ...classad import bindings
from ...classad.quoting import quote
from ...handover.asking import ads_of, commands_of
from ...job import accounting, marks
from ...job.job import Job
from ...job.values import value_of
from ...language.commands import OTHER, all_commands, is_attribute

Attributes = dict[str, str]  # expressions, by name in lower case


def real_ad(job: Job) -> Attributes | None:
    """As the first of cluster 1. None if there is no condor_submit here, or it cannot take the job here."""
    submission = job.submission
    if not submission.real:
        return None
    try:
        commands = {name: _exact(job, text) for name, text in commands_of(job).items()}
        if accounting.from_commands(job)[accounting.GROUP] and not job.gives("accounting_group_user"):
            commands["accounting_group_user"] = submission.submitter.user  # and not whoever runs the test
        absent = _stand_in_for_files(job, commands)
        ad = next(ads_of(submission, [commands]) or iter(()), None)
    except Unsure:
        return None
    if ad is None:
        return None
    here, there = os.getcwd(), submission.given_directory
    texts = {name: marks.with_references(text).replace(here, there) for name, (_, text) in ad.items()}
    procid = _exact(job, marks.mark("$(Process)"))
    return texts | absent | {"owner": quote(submission.submitter.user), "procid": procid}


def _stand_in_for_files(job: Job, commands: dict[str, str]) -> Attributes:
    """A test need not have its executable and initialdir. Returns the attributes that stand-ins get wrong."""
    lacking = {}
    for key in ("initialdir", "executable"):
        path = commands.get(name := job.spelling(key) or key, "")
        if not path or os.path.exists(path):
            continue
        if not os.path.isabs(path) and ".." not in path:
            os.makedirs(path if key == "initialdir" else os.path.dirname(path) or ".", exist_ok=True)
            if key == "executable":
                Path(path).write_text("#!/bin/sh\n")
        else:
            commands[name] = "." if key == "initialdir" else "/bin/sh"
            lacking["iwd" if key == "initialdir" else "cmd"] = quote(path)
    return lacking


def written_ad(job: Job) -> Attributes:
    """Without HTCondor's defaults, and with the commands that it works over as they are written."""
    texts = {"owner": quote(job.submission.submitter.user)}
    for command in [*reversed(all_commands()), *filter(None, map(job.command, job.names()))]:
        with suppress(Unsure):
            if command.attributes and (text := _exact(job, job.text(command.name))):
                is_number = command.kind == OTHER and (text.isdecimal() or text.lower() in ("true", "false"))
                value = value_of(job, command.name) or ""
                string = _exact(job, value).replace('""', '"') if text[0] == '"' else text
                is_as_written = is_number or "formula" in command.columns
                expression = text if is_as_written else command.as_expression(text)
                texts[command.in_ad[0]] = expression or quote(string)
    with suppress(Unsure):
        derived = accounting.from_commands(job)
        texts |= {key[3:].lower(): quote(_exact(job, text)) for key, text in derived.items() if text}
    for key in filter(is_attribute, job.names()):
        with suppress(Unsure):
            if job.spelling(key):
                texts[key[3:]] = _exact(job, job.text(key)) or "undefined"
    return texts


def _exact(job: Job, text: str) -> str:
    def exact(reference: str) -> str:
        if reference.lower() in ("$(cluster)", "$(clusterid)"):
            return "1"
        with suppress(Unsure):
            return job.exact(marks.mark(reference))
        return marks.mark(reference) if job.submission.real else reference

    return marks.replaced(text, exact)


def as_classad(attributes: Attributes) -> Any:
    ad = bindings.load("classad2").ClassAd()
    for name, text in attributes.items():
        if (expression := bindings.parse_expression(marks.with_references(text))) is not None:
            ad[name] = expression
    return ad


def evaluate(ad: Any, expression: Any, machine: dict[str, str] | None = None) -> Any:
    """The value of `expression` in the job's ad, beside a machine that has these attributes."""
    classad = bindings.load("classad2")
    scope = classad.ClassAd({**(machine or {}), "Target": classad.ClassAd(machine or {})})
    for name in ad:
        scope[name] = ad.lookup(name)
    scope["ShimValue"] = expression
    return scope.eval("ShimValue")
