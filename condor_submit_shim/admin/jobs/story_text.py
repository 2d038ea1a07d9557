"""The story of one job, in plain words."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ...job import stamp
from ..answer import Json
from ..terminal import one_line
from . import record

_WAYS = {
    record.SHIM: "came through the shim",
    record.OPTED_OUT: "came through the shim, and opted out of all but the mandatory rules",
    record.BINDINGS: "came from the Python bindings, past the shim",
    record.DAG: "was submitted by DAGMan, past the shim",
    record.REAL_BINARY: "came from the real condor_submit, past the shim",
    record.OTHER: "came past the shim, from a client that does not name itself",
}
_UNMARKED = "came from condor_submit. Whether by way of the shim, only `stamp: true` or `export` would show"


def lines(story: Json) -> Iterator[str]:
    yield from map(one_line, _lines(story))


def _lines(story: Json) -> Iterator[str]:
    is_unclear = story["way"] == record.REAL_BINARY and not (story["marks"] or story["policy"])
    opening = f"Job {story['job']} of {story['owner']} {_UNMARKED if is_unclear else _WAYS[story['way']]}"
    policy = (
        "the policy in force" if story["in_force"] else f"another policy than is in force ({story['policy']})"
    )
    if not story["policy"]:
        yield f"{opening}."
        if story["forged"]:
            yield f"Its record is forged, and is not shown: {story['forged']}."
        else:
            yield "It carries no record of what the policy did."
    elif story["way"] in (record.SHIM, record.OPTED_OUT):
        yield f"{opening}, under {policy}."
    else:
        yield f"{opening}. The schedd applied {policy}."
    room = max((len(rule["rule"]) for rule in story["rules"]), default=0)
    for rule in story["rules"]:
        first, *more = list(_effects(rule)) or ["matched, and changed nothing of its own"]
        place = f"   {os.path.basename(rule['file'])}:{rule['line']}" if rule["file"] else ""
        yield f"  {rule['rule']:{room}}  {first}{place}"
        yield from (f"  {'':{room}}  {line}" for line in more)
    if story["policy"] and not story["rules"]:
        yield "  No rule matched it."
    if story["cut_short"]:
        yield "  There was more than a stamp has room for."
    for title, name in (
        ("It does not meet these rules now:", "unmet"),
        ("Its ad cannot tell about these:", "undecidable"),
    ):
        yield from [title] if story[name] else []
        yield from (f"  {item['rule']}: {item['reason']}" for item in story[name])
    yield from _idle_lines(story["idle"]) if story["idle"] else ()


def _effects(rule: Json) -> Iterator[str]:
    def shown(text: str | None) -> str:
        return "(not set)" if text is None else "(not recorded)" if text == stamp.UNKNOWN else text

    for change in rule["changes"]:
        text = f"{shown(change['before'])} -> {shown(change['after'])}"
        text = f"adds {shown(change['after'])}" if change["added"] else text
        if change["observed"]:
            text += " (observed only)"
        elif change["now"]:
            text += f"; since edited to {change['now']}"
        yield f"{change['key']}: {text}"
    for name, word in (("warnings", "warning"), ("refusals", "refusal"), ("undecided", "undecided")):
        for note in rule[name]:
            yield f"{word}: {note['message']}" + " (observed only)" * note["observed"]


def _idle_lines(idle: Json) -> Iterator[str]:
    unmet = [clause for clause in idle["clauses"] if clause["machines"] == 0]
    if idle["problem"] or not idle["machines"]:
        yield f"It is idle, and {idle['problem'] or 'the pool has no machines now'}."
    elif unmet:
        yield from (
            f"It is idle, and no machine meets the clause of the rule {clause['rule']}: {clause['clause']}"
            for clause in unmet
        )
    elif idle["together"] == 0:
        rules = ", ".join(dict.fromkeys(clause["rule"] for clause in idle["clauses"]))
        yield f"It is idle, and no machine meets the clauses of these rules at once: {rules}."
    else:
        yield (
            "It is idle, but not for the rules' clauses, which some machine meets; "
            "try `condor_q -better-analyze`."
        )
