"""Transform lines that redo what condor_submit derives from an attribute, once that has changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...job.accounting import HALVES
from . import requirements
from .attributes import resource_of
from .syntax import is_absent, keeping_text, only_if, string

if TYPE_CHECKING:
    from .transform import Transform


def has_derived(key: str) -> bool:
    return key in HALVES or bool(resource_of(key))


def derived_from(key: str, transform: Transform) -> list[str]:
    if key in HALVES:
        return _accounting_group()
    resource = resource_of(key)
    return _resource_clause(resource, transform) if resource else []


def _accounting_group() -> list[str]:
    whole = 'isString(AcctGroup) ? strcat(AcctGroup, ".", AcctGroupUser) : AcctGroupUser'
    setting = [f"EVALSET AccountingGroup {whole}", *keeping_text("AccountingGroup")]
    return [
        *only_if("isString(AcctGroup) && !isString(AcctGroupUser)", ["EVALSET AcctGroupUser Owner"]),
        "DELETE AccountingGroup",
        *only_if("isString(AcctGroupUser)", setting),
    ]


def _resource_clause(resource: str, transform: Transform) -> list[str]:
    """The requirements ask that the machine have enough, unless the request is one that any machine meets."""
    request, least = f"Request{resource}", int(resource.lower() in ("cpus", "memory"))
    is_small = f'regexp("^[0-9.]+$", unparse({request})) && {request} <= {least}'
    is_needed = f"!{is_absent(request)} && !({is_small})"

    # A user's own mention of the resource replaces the clause; for memory and disk, of the request.
    mention = request if resource.lower() in ("memory", "disk") else f"(Available)?{resource}"
    is_mentioned = transform.flag("mentioned", _in_requirements(rf"\b{mention}\b"))
    supply = rf"TARGET\.{resource}|countMatches\(MY\.Require{resource},TARGET\.Available{resource}\)"
    clause = rf"\((?:{supply}) >= {request}\)"
    enough = f"TARGET.{resource} >= {request}"
    forms = [f"clause = {enough}"]
    if resource.lower() == "disk":
        clause = rf"(?:\(versionGE\([^|]*\|\| {clause}\)|{clause})"
        if not transform.host.is_before(25, 12):  # but not for a job that runs on the submit host
            newer = f'clause = versionGE(split(TARGET.CondorVersion)[1], "25.12.0") || ({enough})'
            forms += only_if("!member(JobUniverse, {7, 12})", [newer])
    has_clause = _in_requirements(clause)

    matching = f"countMatches(MY.Require{resource}, TARGET.Available{resource})"
    adding = [
        *forms,
        *only_if(f"!{is_absent(f'Require{resource}')}", [f"clause = {matching} >= {request}"]),
        *requirements.combined("Requirements", "&&", "$(clause)", transform.spare("Requirements")),
    ]
    had_clause = transform.flag("had_clause", has_clause)
    lacks_it = f"{is_needed} && JobUniverse != 9 && !{has_clause} && ({had_clause} || !{is_mentioned})"
    return [
        *only_if(lacks_it, adding),
        *only_if(f"!({is_needed}) && {has_clause}", requirements.without(clause)),
    ]


def _in_requirements(pattern: str) -> str:
    return f'regexp({string(pattern)}, unparse(Requirements), "i")'
