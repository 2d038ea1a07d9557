"""Changes to an expression that a job already has, above all its Requirements."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...base.host import Host
from ...classad.tree import TRUE, Expr, Operand, fn, holds, joined, list_of, name, parsed, sequence, word
from ...language.default_clauses import PLATFORM_TIES
from .edits import Statement, Step, arrived, inserted_source, quoted, store
from .strings import ODD_ESCAPE, as_unparsed, is_absent, text_of

REQUIREMENTS = "Requirements"
RUNS_HERE = fn.member(name("JobUniverse"), list_of([7, 12]))
MATCHES_MACHINES = ~fn.member(name("JobUniverse"), list_of([7, 9, 12]))

# A parenthesised group, and one operand of && that holds no weaker operator.
_STRING = r"\x22(?:\\.|[^\x22])*+\x22"
_GROUP = rf"(?<group>\((?:[^()\x22]++|{_STRING}|(?&group))*+\))"
_TERM = rf"(?<term>(?:(?! && )(?:[^()\x22|?]|{_STRING}|(?&group)))++)"

# The clauses by which HTCondor ties a job to the submit host.
_TIES = {tie: rf'\(TARGET\.{tie} == "\w+"\)' for tie in PLATFORM_TIES}
WINDOWS_LOGIN = r'\(TARGET\.HasWindowsRunAsOwner(?: && \(TARGET\.LocalCredd is "[^"]*"\))?\)'
# What HTCondor's own clauses may name.
_HTCONDORS = re.compile(
    r"(?i)Arch|OpSys|(Request|Require|Available)?(Disk|Memory|Cpus|GPUs)|CondorVersion|FileSystemDomain"
    r"|Has(FileTransfer\w*|JobTransferPlugins|PerFileEncryption|EncryptExecuteDirectory|JobDeferral|Java|VM|MPI|TDP"
    r"|Docker\w*|Container|Singularity|SIF|SandboxImage|SelfCheckpointTransfers|WindowsRunAsOwner|CommonFilesTransfer)"
    r"|LocalCredd|VM_\w+|CUDAMaxSupportedVersion|CUDAVersion|Deferral\w+|ScheddInterval|Capability|GlobalMemoryMb"
)


def may_be_htcondors(attribute: str, host: Host) -> bool:
    """Whether requirements may name it although their author did not."""
    added = " ".join(text for setting, text in host.config.items() if setting.startswith("APPEND_REQ"))
    return bool(_HTCONDORS.fullmatch(attribute) or re.search(rf"(?i)\b{attribute}\b", added))


def mention(pattern: Operand) -> Expr:
    """Whether the requirements hold a match."""
    return fn.regexp(pattern, text_of(REQUIREMENTS), "i")


def in_parentheses(expression: Expr) -> Expr:
    return sequence("(", expression, ")")


def pattern_for(*clauses: Expr) -> Expr:
    """A regular expression for any of these, in its parentheses."""
    texts = [as_unparsed(in_parentheses(clause)) for clause in dict.fromkeys(clauses)]
    return joined(*[piece for text in texts for piece in ("|", r"\Q", text, r"\E")][1:])


def has_clause(pattern: Operand, attribute: str = REQUIREMENTS) -> Expr:
    """Whether the attribute is a conjunction with the clause in it: `true || (clause)` is not."""
    before = rf"(?(DEFINE){_GROUP}{_TERM})^(?<all>(?:(?&term) && )*(?:"
    after = r"|\((?&all)\))(?: && (?&term))*)$"
    return holds(fn.regexp(joined(before, pattern, after), text_of(attribute)))


def combined(attribute: str, operator: str, operand: Expr) -> Statement:
    return store(attribute, sequence("(", quoted(attribute), f") {operator} (", operand, ")"))


def rewriting(pattern: str, replacement: Operand, when: Expr = TRUE) -> Step:
    """Replaces the first match in the requirements, if they can pass through text."""
    text = fn.replace(pattern, text_of(REQUIREMENTS), replacement, "i")
    is_plain = ~fn.regexp(ODD_ESCAPE, text_of(REQUIREMENTS))
    return Step(when & is_plain, [store(REQUIREMENTS, inserted_source(text))])


def without(clause: str, when: Expr) -> Step:
    return rewriting(f"{clause} && | && {clause}(?=[)]|$)", "", when)


def untying(ties: Iterable[str]) -> list[Step]:
    """For the phase in which no rule has added a clause yet."""
    return [without(_TIES[tie], _is_tied(tie)) for tie in sorted(ties, reverse=True)]


def _is_tied(tie: str) -> Expr:
    """Whether the job has HTCondor's tie, and not a like clause of the user's own.

    HTCondor adds it only where nothing else names the attribute, Arch first, and with its own value.
    """
    names = rf"\b(?:{'|'.join(sorted(PLATFORM_TIES[tie]))})\b"
    is_only_mention = mention(_TIES[tie]) & ~mention(f"(?s){names}.*{names}") & has_clause(_TIES[tie])
    if tie == "OpSys":
        return is_only_mention & ~mention(f"^{_TIES[tie]}|{_TIES[tie]} && {_TIES['Arch']}")
    value = fn.regexps(r'TARGET\.Arch == "(\w+)"', text_of(REQUIREMENTS), r"\1")
    return is_only_mention & holds(fn.regexp(value, name("CondorPlatform").otherwise(value), "i"))


def following_request(resource: str, host: Host, may_grow: bool, may_shrink: bool) -> list[Step]:
    """The requirements ask that the machine have enough, unless the request is one that any machine meets."""
    request, least = f"Request{resource}", int(resource.lower() in ("cpus", "memory"))
    is_small = holds(name(request).op("<=", least)) & fn.regexp("^[0-9.]+$", text_of(request))
    is_needed = ~is_small & ~is_absent(request)
    was_changed = word(f"$({changed_flag(resource)}:false)")

    supply = rf"TARGET\.{resource}|countMatches\(MY\.Require{resource},TARGET\.Available{resource}\)"
    clause, enough = rf"\((?:{supply}) >= {request}\)", f"TARGET.{resource} >= {request}"
    wanted = parsed(enough)
    if resource.lower() == "disk":
        clause = rf"(?:\(versionGE\([^|]*\|\| {clause}\)|{clause})"
    # A user's own mention of the resource replaces the clause; for memory and disk, of the request.
    own = request if resource.lower() in ("memory", "disk") else f"(Available)?{resource}"
    lacks_it = is_needed & name("JobUniverse").op("!=", 9) & ~mention(clause)
    lacks_it &= arrived(~mention(rf"\b{own}\b")) & was_changed

    other = parsed(f"countMatches(MY.Require{resource}, TARGET.Available{resource}) >= {request}")
    is_other = None
    if resource.lower() == "gpus":
        is_other = ~is_absent(f"Require{resource}")
    elif resource.lower() == "disk" and not host.is_before(25, 12):
        other = parsed(f'versionGE(split(TARGET.CondorVersion)[1], "25.12.0") || ({enough})')
        is_other = name("JobUniverse").same(5)
    steps = [Step(is_other & lacks_it, [combined(REQUIREMENTS, "&&", other)])] if is_other else []
    steps.append(Step(lacks_it, [combined(REQUIREMENTS, "&&", wanted)]))
    return steps * may_grow + [without(clause, ~is_needed & mention(clause) & was_changed)] * may_shrink


def changed_flag(resource: str) -> str:
    """The macro by which an edit says that it has changed this request."""
    return f"Shim_changed_{resource.lower()}"
