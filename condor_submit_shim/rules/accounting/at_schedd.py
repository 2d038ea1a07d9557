"""The export of `accounting`. A request is read from the ad as job/known.py reads it from the file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...classad.tree import STRING, TRUE, Expr, constant, fn, holds, joined, name
from ...job.accounting import ATTRIBUTES, valid_name

if TYPE_CHECKING:
    from ...base.host import Host
    from ...policy.model import Template
    from ...submission.submitter import Submitter
    from ..back_ends import Schedd

_GROUP, _USER, _WHOLE = (name(attribute.removeprefix("MY.")) for attribute in ATTRIBUTES)
_OWNER = name("Owner")
CHARGES_ITS_OWNER = _USER.same(_OWNER)
_AGREE = _WHOLE.same(joined(_GROUP, ".", _USER))  # also if the job has none of them
# Over `AcctGroup|AcctGroupUser|Owner|AccountingGroup`. The last is what the pool charges, so it decides.
# The group is AcctGroup if it begins with that, none if it is only the user, else what precedes the user.
_ASKED = r"^(.*?)\|(.*?)\|(.*?)\|(?|(\1)\.(.*)|(?<=\|)()(\2)(?<!\|)|(.*)\.(\2|\3)|(.*)\.(.*)|(.*))$"
_NAMES = joined(_GROUP.otherwise(""), "|", _USER.otherwise(""), "|", _OWNER, "|", _WHOLE)


def asked_group() -> Expr:
    """The group that the job asks for, or an empty string."""
    is_in_its_own_attribute = _AGREE | ~holds(_WHOLE.op("!=", ""))
    return is_in_its_own_attribute.then(_GROUP.otherwise(""), fn.regexps(_ASKED, _NAMES, r"\4"))


def asked_user() -> Expr:
    """The same for the user. Beside a group, HTCondor fills in the owner."""
    is_in_its_own_attribute = _AGREE | ~holds(fn.regexp("[.]", _WHOLE))
    return is_in_its_own_attribute.then(_USER.otherwise(""), fn.regexps(_ASKED, _NAMES, r"\5"))


def nice_group(host: Host) -> Expr:
    return constant(host.config.get("NICE_USER_ACCOUNTING_GROUP_NAME", "nice-user"))


def is_nice(host: Host) -> Expr:
    """Whether the job's group comes from `nice_user`, which is no request for one."""
    is_in_the_group = holds(_WHOLE.op("==", joined(nice_group(host), ".", _USER)))
    return name("MaxJobRetirementTime").same(0) & is_in_the_group


def has_nice_user(host: Host) -> Expr:
    """Whether it would be so without its own +AccountingGroup."""
    return is_nice(host) | (name("MaxJobRetirementTime").same(0) & _GROUP.same(nice_group(host)))


def charge(schedd: Schedd, template: Template, mode: str, subgroups: bool) -> None:
    nice = nice_group(schedd.host)
    asked = is_nice(schedd.host).then(nice, "") if mode == "override" else asked_group()
    asked = schedd.was_unset("accounting_group").then(has_nice_user(schedd.host).then(nice, ""), asked)
    if mode == "if-member":
        _refuse_others(schedd, template, asked, subgroups)
    steps, group, user = _request(schedd, asked, mode)

    is_honoured, honoured = holds(group.op("!=", "")), group
    if mode == "override":
        is_honoured = group.same(nice) if schedd.is_edited(*ATTRIBUTES) else is_nice(schedd.host)
        honoured = nice
    elif mode == "if-member":
        pattern, choices = _choice(schedd, template, group, subgroups)
        is_honoured = holds(fn.regexp(pattern, choices, "i"))
        honoured = fn.regexps(pattern, choices, r"\1\2", "i")
    ours, is_set = _policys_group(schedd, template)
    # Condor-C would forward our group to a pool that has never heard of it.
    is_forwarded = name("JobUniverse").same(9) & holds(fn.regexp("^ *condor ", name("GridResource"), "i"))
    at_home = dict.fromkeys(f"remote_{attribute.head}" for attribute in (_GROUP, _USER, _WHOLE))
    charged = {"AcctGroup": is_honoured.then(honoured, ours), "AcctGroupUser": user}
    steps += [
        schedd.step(is_forwarded & is_set & ~is_honoured, at_home),
        schedd.step(is_set | is_honoured, {**charged, "AccountingGroup": joined(_GROUP, ".", _USER)}),
    ]

    reads, looks_made = {"acctgroup", "acctgroupuser", "accountinggroup"}, _AGREE & fn.isString(_WHOLE)
    if mode == "override":
        reads, looks_made = set(), holds(_WHOLE.op("==", joined(ours, ".", _OWNER))) | is_nice(schedd.host)
    elif mode == "if-member":  # or a forged mark would let any group pass
        looks_made &= holds(fn.regexp(*_choice(schedd, template, _GROUP, subgroups), "i"))
    schedd.write(steps, *ATTRIBUTES, uses=[template], reads=reads, looks_made=looks_made, is_repeatable=True)
    schedd.needs_account(template, when=asked.same("") if mode == "keep" else TRUE)
    schedd.needs_value(template, asked.same(""), fn.isString(_WHOLE) | fn.isString(_GROUP))
    schedd.protect(*ATTRIBUTES)


def _request(schedd: Schedd, asked: Expr, mode: str) -> tuple[list[object], Expr, Expr]:
    """Steps that make the request short to write, the group that it names, and the user to charge."""
    user = _kept_user(schedd) if mode == "keep" else _OWNER
    if schedd.is_edited(*ATTRIBUTES):
        return [], schedd.arrived_text(asked), schedd.arrived_text(user) if mode == "keep" else user
    if mode == "override":
        return [], _GROUP, user
    halves = {"AcctGroup": asked, "AcctGroupUser": user} if mode == "keep" else {"AcctGroup": asked}
    splitting = schedd.step(~_AGREE & asked.op("!=", ""), halves)
    return [splitting], _GROUP, holds(_USER.op("!=", "")).then(_USER, _OWNER) if mode == "keep" else user


def _policys_group(schedd: Schedd, template: Template) -> tuple[Expr, Expr]:
    """Its name, and whether it has one."""
    text = schedd.string(template)
    if text.kind == STRING:
        return constant(valid_name(text.head)), TRUE
    if text.reads == {"owner"} and re.search(r"\bgroups?\b", " ".join(template[1::2])):
        group = schedd.per_user(template, lambda user: valid_name(schedd.for_user(template, user)))
        return group, fn.isString(group)
    return fn.replaceAll(r"\s", text, "_"), schedd.are_set(template)


def _kept_user(schedd: Schedd) -> Expr:
    """The user in an AccountingGroup goes with its group."""
    user = schedd.was_unset("accounting_group").then(_USER.otherwise(""), asked_user())
    return (schedd.was_unset("accounting_group_user") | user.same("")).then(_OWNER, user)


def _allowed(schedd: Schedd, template: Template) -> Expr:
    """The groups that the job's owner may charge, with a comma and a space between them."""

    def of(user: Submitter) -> str:
        names = (valid_name(schedd.for_user(template, user, group=group)) for group in user.groups)
        return ", ".join(dict.fromkeys(filter(None, names)))

    return schedd.per_user(("allowed", template), of).otherwise("")


def _choice(schedd: Schedd, template: Template, group: Expr, subgroups: bool) -> tuple[str, Expr]:
    """A pattern and a text that match if `group` is allowed. Then `\\1\\2` is it, as the policy spells it."""
    pattern = r"(?:^| )([^ ]+), (?:[^ ]+ )*?= \1" + (r"((?:\.[^ ]*)?)$" if subgroups else "()$")
    return pattern, joined(_allowed(schedd, template), ", ", nice_group(schedd.host), ", = ", group)


def _refuse_others(schedd: Schedd, template: Template, asked: Expr, subgroups: bool) -> None:
    pattern, choices = _choice(schedd, template, asked, subgroups)
    is_other = ~holds(fn.regexp(f"= $|{pattern}", choices, "i"))
    group = schedd.arrived_text(asked)
    message = joined(
        _OWNER, " may not charge the accounting group ", group, "; use one of: ", _allowed(schedd, template)
    )
    schedd.refuse_if(schedd.account_is_known & is_other, message)
