"""Files of job ads, as condor_q and condor_history print them, made from dry runs."""

import json

from support.harness import ME
from support.transforms import BINDINGS, CONDOR_SUBMIT

POLICY = """
stamp: true
rules:
  - {name: charge, mandatory: true, accounting: {group: "g_{user}"}}
  - {name: cap, mandatory: true, match: {job: {request_memory: {above: 4GB}}}, set: {request_memory: 4GB}}
  - {name: system, mandatory: true, require: TARGET.OpSysMajorVer == 9}
  - {name: no-long, mode: observe, match: {job: {+Class: long}}, refuse: No long jobs.}
"""


def queued(site, lines="", *words, bare=False, method=CONDOR_SUBMIT, **attributes):
    """One job, with what a schedd adds to it."""
    ad = site.submit(f"executable = a\n{lines}\nqueue\n", *words, bare=bare).ad
    return ad | {"Owner": f'"{ME.user}"', "JobSubmitMethod": str(method)} | attributes


def from_bindings(site, lines="", **attributes):
    return queued(site, lines, bare=True, method=BINDINGS, **attributes)


def numbered(ads):
    return [ad | {"ClusterId": str(n), "SubmitClusterID": str(n)} for n, ad in enumerate(ads, 1)]


def as_long(ads, after="\n"):
    return "".join("".join(f"{name} = {text}\n" for name, text in ad.items()) + after for ad in numbered(ads))


def as_json(ads):
    def value(text):
        try:
            return json.loads(text)
        except ValueError:
            return f"/Expr({text})/"

    objects = (json.dumps({name: value(it) for name, it in ad.items()}, indent=2) for ad in numbered(ads))
    return "[\n" + "\n,\n".join(objects) + "\n]\n"
