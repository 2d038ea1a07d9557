"""Converts what earlier releases stored into today's forms. No other module knows an old format.

    Stored                  Comes in through
    A policy's YAML         `placeholders_of` while it is read, and then `rules_of`
    The compiled copy       `compiled_copy`
    An audit record         `audit_record`

tests/released/ has a sample of each.
"""

from __future__ import annotations

import marshal
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ..classad.expression import evaluate_hopefully, machine_attribute, tokenize
from ..classad.quoting import unquote
from ..language.default_clauses import PLATFORM_TIES, lifted_by
from .model import on_error_of
from .templates import TemplateReader

if TYPE_CHECKING:
    from .model import Data, Template

VERSIONS = ("1", "2")  # of the policy; the last is today's

# The policy. Format 1 differs in its placeholders, and in a `require` that names Arch or OpSys.


class _OneWordPlaceholders(TemplateReader):
    """Any other text in braces, such as {job.output}, is plain text."""

    pattern = re.compile(r"\{\{([A-Za-z_]\w*)\}\}|\{([A-Za-z_]\w*)\}")
    prefixed = ()

    def mind_misspelt(self, rest: str, is_ours: Callable[[str], bool]) -> None:
        pass

    def is_operand(self, text: str) -> bool:
        super().is_operand(text)  # for its error about {user} outside a string
        return False


def placeholders_of(version: str) -> type[TemplateReader]:
    return _OneWordPlaceholders if version == "1" else TemplateReader


def rules_of(version: str, rules: list[Data], warn: Callable[[str, int, str], None]) -> list[Data]:
    """`warn` takes a file, a line and a message."""
    if version != "1":
        return rules
    for rule in rules:
        rule["actions"] = [new for action in rule["actions"] for new in _with_unties(*action)]
        for name, setting, line in rule["actions"]:
            if name == "require" and setting[1]:
                message = (
                    f"this names {' and '.join(setting[1])}, so the job is no longer tied to the submit "
                    "host's, and its executable may be sent to a machine that cannot run it; say where it "
                    "may run with `run_on`"
                )
                warn(rule["file"], line, message)
    return rules


def _with_unties(name: str, setting: Any, line: int) -> Iterator[tuple[str, Any, int]]:
    """A clause that picks a platform sends the job there. `append` with `and` adds a clause too."""
    if name == "require":
        setting = setting[0], _picked_by(setting[0])
    elif name == "append":
        for key, (kind, clause) in list(setting.items()):
            if kind == "and" and key.lower().removeprefix("my.") == "requirements" and _picked_by(clause):
                del setting[key]
                yield "require", (clause, _picked_by(clause)), line
    yield name, setting, line


_STRING = r'"(?:\\"|[^"])*"'
_LOOK_UP = re.compile(rf"(?i)\b(?:regexp|(?:identical|stringListI?)?member)\s*\((?:{_STRING}|[^()\"])*\)")


def _picked_by(template: Template) -> tuple[str, ...]:
    """The ties for which the clause picks a platform, and does not only exclude some."""
    clause = "".join(template)
    return tuple(tie for tie in lifted_by(clause) if _picks(clause, PLATFORM_TIES[tie]))


def _picks(clause: str, attributes: set[str]) -> bool:
    """Whether a platform that the clause names fares better under it than one that it does not name."""

    def as_comparison(call: re.Match[str]) -> str:
        named = [token for _, token in tokenize(call[0]) if machine_attribute(token) in attributes]
        return f'({named[0]} == "listed")' if named else call[0]

    def chance(platform: str) -> int:
        value = evaluate_hopefully(clause, dict.fromkeys(attributes, platform))
        return 0 if value is False else 2 if value is True else 1

    clause = _LOOK_UP.sub(as_comparison, clause)  # the evaluator knows no such function
    tokens = [token for _, token in tokenize(clause)]
    named, other = {chance(name) for name in map(unquote, tokens) if name}, chance("\0")
    if named - {other}:
        return max(named) > other
    return {"!", "!=", "=!=", "isnt"}.isdisjoint(map(str.lower, tokens))  # it hangs on more than the platform


# The compiled copy. Each step takes the data of one release to that of the next.


def _from_release_1(data: Data) -> Data:
    policy = data["policy"]
    for rule in policy["rules"]:
        rule["file"] = policy["file"]
        for key in ("match", "unless"):
            rule[key] = [rule[key]] if rule[key] else []
    policy |= {"version": 1, "index": None, "user_defaults": False, "export": {}, "tables": {}}
    return data | {"digests": {}, "host": data["host"] | {"defaults": ""}}


def _from_release_2(data: Data) -> Data:
    policy = data["policy"]
    if "packed_rules" in data:
        policy["rules"] = [rule for pack in data.pop("packed_rules")[1] for rule in marshal.loads(pack)]
    for rule in policy["rules"]:
        rule |= {"on_error": on_error_of(rule, policy), "at_schedd": True, "sees": ""}
        rule["actions"] = [
            (name, _setting_of_release_2(name, item), line) for name, item, line in rule["actions"]
        ]
    policy |= {"stamp": False, "strings": []}
    rules_of(str(policy.pop("version")), policy["rules"], lambda *_: None)
    return data


def _setting_of_release_2(action: str, setting: Any) -> Any:
    if action == "accounting":
        group, mode = setting
        return group, mode.partition(",")[0], mode == "if-member, with subgroups"
    return (setting, ()) if action == "require" else setting


_STEPS = {
    b"condor-submit-shim compiled policy 1\n": (_from_release_1, _from_release_2),
    b"condor-submit-shim compiled policy 2\n": (_from_release_2,),
}


def compiled_copy(magic: bytes, body: bytes) -> Data | None:
    """None if no release wrote that first line."""
    if magic not in _STEPS:
        return None
    data: Data = marshal.loads(body)
    for step in _STEPS[magic]:
        data = step(data)
    return data


# Audit records. Release 1.0.0 did not count jobs, mark dry runs, or say what kind each message is.

_CHECKS = (
    *("unquoted-platform", "impossible-platform", "crlf-script", "wrong-binary"),
    *("ignored-requirements", "executable-beside-file"),
)
_UNDECIDED = ("the shim cannot know ", "the shim cannot read the jobs: ", "the shim failed (")
_ON_ERROR = ("; this site refuses such jobs", "; tell your admin")
_NOTES = ("this DAG", "observed: ", "would refuse: ", "would warn: ")


def audit_record(record: Data) -> Data:
    """Raises AttributeError, KeyError or TypeError if it is no record."""
    if "dry_run" in record:
        return record
    kinds = [_kind_of(record["event"], at, entry) for at, entry in enumerate(record["warnings"])]
    return {"jobs": None, "dry_run": False, "policy": None, "kinds": kinds} | record


def _kind_of(event: str, position: int, entry: str) -> str:
    """Refusals came first, and only a check could warn."""
    message, _, name = entry.removesuffix("]").rpartition(" [")
    if event == "refused" and (position == 0 or message.endswith(_ON_ERROR)):
        return "refusal"
    if message.startswith(_UNDECIDED):
        return "undecided" if event in ("refused", "fault") else "note"
    if message.startswith(_NOTES) or name == "opt_out":
        return "note"
    return "refusal" if event == "refused" and name not in _CHECKS else "warning"
