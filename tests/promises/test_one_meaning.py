"""One policy means the same at both ends: each job goes through the shim and through the exported transform."""

import itertools
import json
import re

import pytest

from condor_submit_shim.job import stamp

from support import samples
from support.agreement import Case, assert_rightly_undecided, exported_rules, generated, named
from support.cases import check_each
from support.harness import ME
from support.topics import HEAD, TOPICS
from support.transforms import CONDOR_SUBMIT, REFUSAL, WARNING, Export, differences


def _depends_on_edits(refusal, rules):
    """Its rule sees edits. Or it is about a group, after an `unset` and a rule that sees edits."""
    at = next(at for at, rule in enumerate(rules) if f"[{rule['name']}]" in refusal)
    sees_edits = [rule.get("sees") == "edited" for rule in rules]
    follows_an_unset = any("unset" in rule for rule in rules[: at + 1])
    return sees_edits[at] or ("may not charge" in refusal and follows_an_unset and any(sees_edits[:at]))


class BothEnds:
    """A site whose policy has the `export` key, so that the shim marks its jobs."""

    def __init__(self, site):
        samples.prepare(site.install("rules:"))
        site.write("d1/d1/f2", "")
        self.site, self.rules = site, None

    def put_in_force(self, rules, **head):
        """Returns what the export leaves out."""
        policy = HEAD | {"export": {"to": str(self.site.root)}, "rules": rules} | head
        text = "".join(f"{key}: {json.dumps(it)}\n" for key, it in policy.items())
        self.site.switch_to(text.replace("WORK", str(self.site.work)))
        self.schedd = Export(self.site, ME.user)
        return self.schedd.left_out

    def check(self, case):
        if case.rules is not self.rules:
            self.rules = case.rules
            exported_rules(case.rules, self.put_in_force)
        self.compare(case)

    def compare(self, case):
        site, schedd = self.site, self.schedd
        bare = site.submit(case.description(), bare=True)
        assert bare.status == 0, bare.err
        if (twin := case.as_the_ad_shows_it(site.version)) != case:
            assert site.submit(twin.description(), bare=True).ads == bare.ads
            case = twin
        shim = site.submit(case.description())
        assert_rightly_undecided(case, site.undecided)
        record, transformed = site.records[-1], list(map(schedd.transform, bare.ads))
        refusals = [ad.value(REFUSAL) for ad in transformed if REFUSAL in ad]
        if optional := case.optional_rules_in(shim.err) if "cannot know" in shim.err else []:
            # A later mandatory rule reads what this one might set. A schedd skips it, and applies that.
            assert any(it["mandatory"] for it in case.rules[case.rules.index(optional[0]) :]), shim.err
            return
        assert (shim.status != 0, record["event"] == "refused") == (bool(refusals),) * 2, shim.err
        if refusals:
            for message in refusals:  # each end has its own words for a doubt
                assert message in shim.err.replace("$(Cluster)", "1") or (
                    message.startswith("the schedd ") and site.undecided
                ), shim.err
            return
        for theirs, ours in zip(transformed, shim.ads):
            assert not (found := differences(theirs, ours)), f"the schedd and the shim: {found}"
        assert len(shim.ads) == len(transformed)
        warnings = [it for it, kind in zip(record["warnings"], record.get("kinds", [])) if kind == "warning"]
        warned = {it for ad in transformed for it in re.findall(r"\S.*?\[r\d+\]", ad.value(WARNING) or "")}
        assert warned == {it for it in warnings if re.search(r"\[r\d+\]$", it)}

        for ad in [*shim.ads, *site.submit(case.description(), "--no-shim").ads]:
            again = schedd.transform(ad, method=CONDOR_SUBMIT)
            assert (again.value(REFUSAL), again.value(WARNING)) == (None, None), "after the shim"
            assert not (found := differences(again, ad)), f"after the shim, {ad['SubmitShim']}: {found}"

        # All jobs of a cluster have the first one's universe.
        universe = "\n".join(re.findall(r"(?m)^(?:universe|grid_resource) .*", case.lines))
        other = site.submit(
            case.description(f"{case.first_lines}\nuniverse = vanilla\n{universe}"), bare=True
        )
        for first in (bare.ads[0], other.ads[0]):
            made = schedd.materialize(first, bare.ads[-1])
            refusal = schedd.transform(first).value(REFUSAL)
            # A refusal that depends on each job's edits holds that job, and leaves the others alone.
            is_by_job = refusal and _depends_on_edits(refusal, case.rules)
            # So does one that lacks a value after an earlier rule has edited each job.
            lacks_a_value = re.search(r"(finds no value|cannot give).*\[r[1-9]\d*\]", refusal or "")
            alone, in_factory = refusal, made.value(REFUSAL)
            if refusal and not refusal.endswith("[r0]"):
                # A cluster is refused before its jobs are edited, so its message may quote an earlier value.
                alone, in_factory = (it and it.rpartition(" ")[2] for it in (alone, in_factory))
            assert is_by_job or in_factory in (alone, None if lacks_a_value else alone), "in a factory"
            assert REFUSAL in made or not (found := differences(made, transformed[-1])), (
                f"in a factory: {found}"
            )


def test_generated_policies_and_jobs(each_site, seeds):
    cases = [
        case
        for topic in TOPICS
        for seed in seeds[::4]
        for case in generated(f"{seed} {each_site.host}", topic)
    ]
    check_each(cases, BothEnds(each_site).check)


def _removal(operator, operand):
    return {"append": {"periodic_remove": {operator: operand}}}


_NO_CLASS, _NO_GROUP = {"unset": ["+Class"]}, {"unset": ["accounting_group"]}
_USUAL_CLASS, _FIXED_GROUP = {"default": {"+Class": "usual"}}, {"set": {"accounting_group": "fixed"}}
_NO_USER, _KEEPING = (
    {"unset": ["accounting_group_user"]},
    {"accounting": {"group": "ours", "requested": "keep"}},
)
_OWN_REMOVAL = "periodic_remove = NumJobStarts > 3"
# Rules that have a bearing on each other, in ways that few generated policies hit, and a job's lines.
SEQUENCES = {
    "an operand": ([{"set": {"+N": {"expr": "{job.+N} * 2"}}}], "+N = 1 + 2"),
    "unset, a default that sees it, accounting": (
        [
            _NO_GROUP,
            {"sees": "edited", "default": {"accounting_group": "usual"}},
            {"accounting": {"group": "ours", "requested": "keep"}},
        ],
        "accounting_group = own",
    ),
    **{
        f"an unset of {key} that sees an edit, accounting that says {mode}": (
            [
                {"set": {"+Class": "short"}},
                {"sees": "edited", "match": {"job": {"+Class": "short"}}, "unset": [key]},
                {"accounting": {"group": "ours", "requested": mode}},
            ],
            "accounting_group = own\naccounting_group_user = someone",
        )
        for key, mode in [
            ("accounting_group", "keep"),
            ("accounting_group", "if-member"),
            ("accounting_group_user", "keep"),
        ]
    },
    "a value that only an earlier rule gives": (
        [
            {"match": {"has": "+Class"}, "set": {"+N": 5}},
            {"mandatory": True, "set": {"+Project": "p{job.+N}"}},
        ],
        '+Class = "short"\n+Project = "own"',
    ),
    "a rewrite, and a set without its value": (
        [{"rewrite": {"+Project": {"from": "^(.)", "to": r"\1-"}}, "set": {"+Project": "p{job.+N}"}}],
        '+Project = "own"',
    ),
    "set, and then unset and default at once": (
        [
            {"set": {"request_gpus": 2}},
            {"sees": "edited", "unset": ["request_gpus"], "default": {"request_gpus": 1}},
        ],
        "",
    ),
    "two requests, of which one shrinks": (
        [
            {"match": {"has": "request_gpus"}, "set": {"request_memory": "64GB"}},
            {"sees": "edited", "match": {"job": {"request_gpus": {"above": 0}}}, "set": {"request_gpus": 0}},
        ],
        "+RequestGPUs = 1",
    ),
    "a user beside a stray +AcctGroup": (
        [{"set": {"accounting_group_user": "pool"}}],
        '+AcctGroup = "red"\naccounting_group_user = someone',
    ),
    "set, unset, and a rule that sees it": (
        [
            _FIXED_GROUP,
            _NO_GROUP,
            {"sees": "edited", "match": {"has": "accounting_group"}, "set": {"+Paid": 1}},
        ],
        "",
    ),
    "a whole name, and accounting for a nice job": (
        [{"set": {"+AccountingGroup": "stale.name"}}, {"accounting": {"group": "ours"}}],
        "nice_user = true",
    ),
    "a default group for a nice job": ([{"default": {"accounting_group": "usual"}}], "nice_user = true"),
    "a default group": ([{"default": {"accounting_group": "usual"}}], ""),
    "a user beside a lone +AcctGroup": ([{"set": {"accounting_group_user": "pool"}}], '+AcctGroup = "red"'),
    "+AcctGroup beside the command": (
        [{"accounting": {"group": "ours", "requested": "keep"}}],
        '+AcctGroup = "red"\naccounting_group = blue',
    ),
    "unset, default": ([_NO_CLASS, _USUAL_CLASS], '+Class = "own"'),
    "unset, set, default": ([_NO_CLASS, {"set": {"+Class": "fixed"}}, _USUAL_CLASS], '+Class = "own"'),
    "unset, a skipped set, default": (
        [_NO_CLASS, {"set": {"+Class": "{job.+Absent}"}}, _USUAL_CLASS],
        '+Class = "own"',
    ),
    "set to nothing, default": (
        [{"set": {"notify_user": ""}}, {"default": {"notify_user": "usual"}}],
        "notify_user = own",
    ),
    "unset, append, default": (
        [
            {"unset": ["concurrency_limits"]},
            {"append": {"concurrency_limits": ["added"]}},
            {"default": {"concurrency_limits": "usual"}},
        ],
        "concurrency_limits = own",
    ),
    "unset, set, default of a group": (
        [_NO_GROUP, _FIXED_GROUP, {"default": {"accounting_group": "usual"}}],
        "accounting_group = own",
    ),
    "a user, accounting, unset": (
        [{"set": {"accounting_group_user": "pool"}}, {"accounting": {"group": "ours"}}, _NO_GROUP],
        "",
    ),
    "a user, a whole name": (
        [{"set": {"accounting_group_user": "pool"}}, {"set": {"+AccountingGroup": "x.y"}}],
        "accounting_group = own",
    ),
    "accounting over a user, unset": (
        [{"accounting": {"group": "ours"}}, _NO_GROUP],
        "accounting_group_user = someone",
    ),
    "accounting over a user, unset, accounting that keeps": (
        [
            {"accounting": {"group": "ours"}},
            _NO_GROUP,
            {"accounting": {"group": "ours", "requested": "keep"}},
        ],
        "accounting_group_user = someone",
    ),
    "accounting that keeps a whole name, set": (
        [{"accounting": {"group": "ours", "requested": "keep"}}, _FIXED_GROUP],
        'accounting_group_user = someone\n+AccountingGroup = "blue.x"',
    ),
    **{
        f"a whole name, and {name}": (rules, '+AccountingGroup = "blue.x"')
        for name, rules in {
            "no user": [_NO_USER],
            "accounting that keeps it, then no user": [_KEEPING, _NO_USER],
            "accounting that keeps it, then no group": [_KEEPING, _NO_GROUP],
            "accounting that overrides it, then no user": [{"accounting": {"group": "ours"}}, _NO_USER],
            "a user, then none": [{"set": {"accounting_group_user": "pool"}}, _NO_USER],
            "a group, no user, then accounting that keeps": [_FIXED_GROUP, _NO_USER, _KEEPING],
        }.items()
    },
    "a clause on a resource, a request": (
        [{"require": "TARGET.Cpus <= 16"}, {"match": {"executable": "a"}, "set": {"request_cpus": 4}}],
        "",
    ),
    "a default request": ([{"default": {"request_gpus": 1}}], "requirements = Red"),
    "limits": (
        [{"append": {"concurrency_limits": ["db"]}}, {"set": {"concurrency_limits": "b, A"}}],
        "concurrency_limits = own",
    ),
    "or, and": ([_removal("or", "A"), _removal("and", "B")], _OWN_REMOVAL),
    "and, or": ([_removal("and", "A"), _removal("or", "B")], _OWN_REMOVAL),
    "or for some, and": ([{"match": {"executable": "a"}, **_removal("or", "A")}, _removal("and", "B")], ""),
}


@pytest.mark.parametrize(("rules", "lines"), SEQUENCES.values(), ids=SEQUENCES)
@pytest.mark.slow
def test_sequences_of_rules_whichever_are_mandatory(site, rules, lines):
    ends = BothEnds(site)
    for flags in itertools.product([False, True], repeat=len(rules)):
        flagged = named(*({"mandatory": flag, **rule} for flag, rule in zip(flags, rules)))
        assert not ends.put_in_force(flagged)
        ends.compare(Case(flagged, lines, "accounting_group = own"))


@pytest.mark.parametrize("third", range(3))
@pytest.mark.slow
def test_every_command_agrees_or_is_left_out(each_site, third):
    """One version tries each command. A rule is exported only if all that the command does can be done."""
    ends, cases = BothEnds(each_site), []
    commands = samples.COMMANDS[third::3]
    left_out = " ".join(
        ends.put_in_force([{"name": "r0", "set": {it.name: samples.values_of(it)[0] for it in commands}}])
    )
    exported = [it for it in commands if f"r0, {it.name}:" not in left_out and it.name != "container_image"]
    for context in dict.fromkeys(map(samples.context_of, exported)):
        alike = [it for it in exported if samples.context_of(it) == context]
        for turn in range(2):
            values = {it.name: samples.values_of(it)[turn] for it in alike}
            own = "".join(f"\n{it.name} = {samples.values_of(it)[0]}" for it in alike * turn)
            cases.append(Case(named({"set": values}), context + own, context))
    check_each(cases, ends.check)
    assert len(exported) > 15


def _as_far_as_the_ad_shows(site, context, commands, turn):
    """A job's lines with these commands, less those that make no difference to this HTCondor."""

    def lines_with(chosen):
        return context + "".join(f"\n{it.name} = {samples.values_of(it)[turn]}" for it in chosen)

    ad = site.alone("a", lines_with(commands))
    changed = {f"my.{name}" for name, _ in ad.items() - site.alone("a", context).items()}
    shown = [it for it in commands if changed & set(map(str.lower, it.attributes))]
    assert shown == commands or site.alone("a", lines_with(shown)) == ad
    return lines_with(shown)


@pytest.mark.slow
def test_both_ends_know_which_commands_a_job_gives(each_site):
    ends, tried = BothEnds(each_site), []

    def rules_for(commands):
        return [
            {"name": it.name, "match": {"has": it.name}, "set": {f"+Has_{it.name}": 1}} for it in commands
        ]

    def check(batch):
        context = samples.context_of(batch[0])
        exported = [it for it in batch if it.name not in left_out]
        assert not ends.put_in_force(rules_for(exported))
        for lines in {context, *(_as_far_as_the_ad_shows(each_site, context, exported, n) for n in range(2))}:
            description = f"executable = a\n{lines}\nqueue\n"
            assert not differences(ends.schedd.submit(description), each_site.submit(description).ad), lines
        tried.extend(exported)

    left_out = re.findall(r"rule (\w+)", " ".join(ends.put_in_force(rules_for(samples.COMMANDS))))
    check_each(samples.batches(), check)
    assert len(tried) > 100


def test_a_rewrite_of_the_charged_user_is_left_to_the_shim(site):
    """A schedd cannot tell a user that the job names from the owner that HTCondor fills in."""
    rules = named({"rewrite": {"accounting_group_user": {"from": "^", "to": "x"}}})
    assert "does not show what its author wrote" in BothEnds(site).put_in_force(rules)[0]


@pytest.mark.parametrize("key", ["request_memory", "request_disk"])
def test_a_default_request_replaces_htcondors_own(each_site, key):
    """A version that fills in a plain number cannot be told from a job that asks for it."""
    ends, rules = BothEnds(each_site), named({"default": {key: "2GB"}})
    if left_out := ends.put_in_force(rules):
        own = each_site.submit(Case(rules, "").description(), bare=True).ad[key.title().replace("_", "")]
        assert own.isdigit() and f"JOB_DEFAULT_{key.upper().replace('_', '')}" in left_out[0]
    else:
        check_each(
            [Case(rules, lines) for lines in ("", f"{key} = 5", f"{key} = max({{X, 5}})")], ends.compare
        )


_OVER = {"job": {"request_memory": {"above": "4GB"}}}
RULES_ON_RETRIES = {
    "a cap": {"match": _OVER, "set": {"request_memory": "4GB"}},
    "a refusal": {"match": _OVER, "refuse": "Too much."},
    "a small request": {"match": {"job": {"request_memory": {"at_most": "4GB"}}}, "set": {"+Small": 1}},
    "an expression": {"match": {"expr": "RequestMemory > 4096 * RequestCpus"}, "refuse": "Too much."},
    "an equality": {"match": {"expr": "RequestMemory == 9216 || !(RequestMemory > 4096)"}, "set": {"+A": 1}},
    "set": {"set": {"request_memory": "2GB"}},
    "unset": {"unset": ["request_memory"]},
}
RETRIES = [
    "request_memory = 1GB\nretry_request_memory = 200GB",
    "request_memory = 1GB\nretry_request_memory = 3GB",
    "request_memory = 8GB\nretry_request_memory = 9GB",
    "request_memory = 1GB, 8GB, 9GB",
    "request_memory = 1GB\nretry_request_memory_increase = 5GB\nretry_request_memory_max = 9GB",
    "request_memory = 1GB\nretry_request_memory = 9GB\nrequest_disk = 1GB\nretry_request_disk = 2GB",
    "retry_request_memory = 200GB",
]


@pytest.mark.parametrize("rule", RULES_ON_RETRIES.values(), ids=RULES_ON_RETRIES)
@pytest.mark.slow
def test_a_request_counts_with_its_retries(each_site, rule):
    """Before 25.2 there are none, and a request with commas is an error."""
    jobs = [lines for lines in RETRIES if each_site.version >= (25, 2) or "," not in lines]
    ends = BothEnds(each_site)
    for mandatory in (False, True):
        rules = named({"mandatory": mandatory, **rule})
        assert not ends.put_in_force(rules)
        check_each([Case(rules, lines) for lines in jobs], ends.compare)


@pytest.mark.parametrize("rule", ["a cap", "a refusal", "an expression"])
def test_a_bound_may_stand_anywhere_in_min(each_site, rule):
    ends, rules = BothEnds(each_site), named({"mandatory": True, **RULES_ON_RETRIES[rule]})
    assert not ends.put_in_force(rules)
    requests = ["min({4096, Memory})", "min({Memory, 4096, max({Disk, 1})})"]
    requests += ["min({max({Memory, 1}), Disk})", "min({Memory, 4096}) * 2"] if rule == "a cap" else []
    check_each([Case(rules, f"request_memory = {request}") for request in requests], ends.compare)


def test_the_schedd_has_no_placeholder_for_a_request_that_is_only_a_retry(site):
    ends = BothEnds(site)
    rules = named({"match": {"expr": "{job.request_memory} > 4096"}, "set": {"+Large": 1}})
    assert not ends.put_in_force(rules)
    *with_a_request, only_a_retry = RETRIES
    check_each([Case(rules, lines) for lines in with_a_request], ends.compare)
    description = Case(rules, only_a_retry).description()
    assert "Large" in site.submit(description).ads[-1] and "Large" not in ends.schedd.submit(description)


def test_a_warning_may_quote_an_expression_with_a_list(each_site):
    ends = BothEnds(each_site)
    assert not ends.put_in_force(named({"warn": "Asked for {job.request_memory}."}))
    ad = ends.schedd.submit("executable = a\nrequest_memory = Base + sum({1, 2})\nqueue\n")
    assert ad.value(WARNING) == "Asked for Base + sum({1,2}). [r0]"


_IMAGES = {"unless": {"job": {"container_image": ["/cvmfs/*", "WORK/d1/*"]}}, "refuse": "Not that image."}
_IN_A_CONTAINER = "universe = container\ncontainer_image = "
# Where a job's ad is not the text of its commands: a rule, and a job's lines.
RESPELLED = {
    "an image that is sent": (_IMAGES, f"{_IN_A_CONTAINER}WORK/d1/x.sif"),
    "another that is sent": (_IMAGES, f"{_IN_A_CONTAINER}WORK/d2/x.sif"),
    "an image that is not": (_IMAGES, f"{_IN_A_CONTAINER}/cvmfs/x.sif\ntransfer_container = false"),
    "an input's plug-in": (
        {"append": {"transfer_input_files": ["osdf:///a/b"]}},
        "transfer_input_files = f1",
    ),
    "a real number": ({"set": {"+Module": "cuda/{job.+Cuda}"}}, "+Cuda = 12.4"),
    "an unquoted word": ({"unless": {"job": {"+Class": ["short"]}}, "refuse": "No class."}, "+Class = short"),
    "an empty string": ({"warn": "Of {job.+Class}."}, '+Class = ""'),
    "a word before an alternative": ({"set": {"+Project": "{job.+Class|user}-x"}}, "+Class = short"),
    "an open alternative": ({"set": {"+Copy": "{job.+Class|job.+N|user}"}}, "+N = TARGET.Slots"),
    "an open attribute": ({"match": {"expr": "N > 5"}, "refuse": "Too many."}, "+N = TARGET.Slots"),
    "a bounded request": (
        {"unless": {"expr": "RequestMemory > 1000 && !(RequestMemory >= 5000)"}, "refuse": "Not that size."},
        "request_memory = min({TARGET.Memory, 4096})",
    ),
    "a separator": ({"set": {"concurrency_limits": "p_{job.+Project}"}}, '+Project = "a,b"'),
    "a lookup": (
        {"match": {"job": {"requirements": {"mentions": "Red"}}}, "set": {"+Red": 1}},
        'requirements = TARGET["Red"] =?= true',
    ),
}


@pytest.mark.parametrize(("rule", "lines"), RESPELLED.values(), ids=RESPELLED)
def test_where_an_ad_is_not_the_commands_text(each_site, rule, lines):
    rules = named({"mandatory": True, **rule})
    ends, lines = BothEnds(each_site), lines.replace("WORK", str(each_site.work))
    each_site.script("d1/x.sif", "d2/x.sif")
    ends.check(Case(rules, lines, lines))


@pytest.mark.parametrize("lines", ["", "universe = local", "container_image = docker://own"])
def test_a_default_image(site, lines):
    BothEnds(site).check(Case(named({"default": {"container_image": "/cvmfs/x.sif"}}), lines))


@pytest.mark.parametrize("level", ["fix", "refuse"])
def test_an_unquoted_string(each_site, level):
    ends, rules = BothEnds(each_site), named({"match": {"job": {"+Class": "short"}}, "set": {"+Limit": 60}})
    assert not ends.put_in_force(rules, checks={"unquoted-string": level})
    ad = ends.schedd.submit("executable = a\n+Class = short\nqueue\n")
    assert (ad.value("Limit"), REFUSAL in ad) == ((60, False) if level == "fix" else (None, True))
    lines = ['+Class = "short"', '+Class = Second\n+Second = "short"', "+Class = 7", "+Class = Owner"]
    check_each([Case(rules, it) for it in lines + ["+Class = short"] * (level == "fix")], ends.compare)


def test_both_ends_stamp_a_job_alike(each_site):
    ends = BothEnds(each_site)
    rules = named(
        {"match": {"job": {"request_memory": {"above": "4GB"}}}, "set": {"request_memory": "4096MB"}},
        {"set": {"+Project": "one", "notify_user": "me"}, "unset": ["+Old"], "warn": "Was {job.+Project}."},
        {"require": "TARGET.Green", "append": {"environment": {"A": "hidden"}, "arguments": ["-v"]}},
        {"mode": "observe", "set": {"+Next": 1}, "refuse": "Not {job.arguments}."},
        {"match": {"user": "nobody-at-all"}, "set": {"+Never": 1}},
    )
    assert not ends.put_in_force(rules, stamp=True)
    for project in ("two", "a | b", "http://me:hidden@example.org/"):
        job = f'executable = a\nrequest_memory = 9000MB\narguments = hidden\n+Old = 1\n+Project = "{project}"\nqueue\n'
        ads = each_site.submit(job).ad, ends.schedd.submit(job)
        ours, theirs = (
            {name: sorted((ad.value(name) or "").split(" | ")) for name in stamp.ATTRIBUTES[1:]} for ad in ads
        )
        assert "hidden" not in str((ours, theirs))
        assert ours == theirs
