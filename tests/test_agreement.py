"""One policy means the same at both ends: each job goes through the shim and through the exported transform."""

import itertools
import json
import random
import re

import pytest
import samples
from harness import ME
from transforms import CONDOR_SUBMIT, REFUSAL, WARNING, Export, differences

HEAD = {
    "version": 2,
    "platforms": {
        "linux": {"opsys": "LINUX", "arch": "X86_64"},
        "arm": {"opsys": "LINUX", "arch": "aarch64"},
        "windows": {"opsys": "WINDOWS", "arch": "X86_64", "require": "HasPython =!= false"},
    },
    "tables": {
        "classes": {"short": 3600, "Long": 86400, "Émile": 1},
        "notes": {"red": "", "é": "accent", **{f"note{n}": n for n in range(40)}},
        "tags": ["red", "blue", "émile", *(f"tag{n}" for n in range(40))],
        "projects": {ME.user: ["one", "Two"], "bob": ["three"]},
        "homes": {ME.group: "home", "other": "away"},
    },
}
TEXTS = ["short", "long", "two", "red", "a b", "it's", r"x\"y", r"c:\tmp", "$(DOLLAR)(x)", "é", "ÉMILE", "12"]
# By topic: a job's lines, conditions and actions that have a bearing on each other.
TOPICS = {
    "attributes": (
        [
            *(f'+{name} = "{text}"' for name in ("Class", "Project") for text in TEXTS),
            "+Class = 7",
            "+N = 3",
            "+N = 2 * 20",
            "+N = true",
        ],
        [
            {"has": "+Class"},
            {"has": ["+Project", "+N"]},
            {"job": {"+Class": ["s*", "?", "ém*"]}},
            {"job": {"+Class": ["LONG", 7]}},
            {"job": {"+Class": {"in": "classes"}}},
            {"job": {"+Class": {"not": {"in": "tags"}}}},
            {"job": {"+Class": {"regex": "^[a-m]"}}},
            {"job": {"+Class": "{job.+Project}"}},
            {"job": {"+Project": {"not": {"in": "projects[user]"}}}},
            {"job": {"+N": {"above": 10}}},
            {"job": {"+N": True}},
            {"expr": 'Class == "short" || N > 5'},
            {"expr": 'Project =?= "{projects[user][1]}"'},
        ],
        [
            {"set": {"+Class": "long"}},
            {"default": {"+Class": "short"}},
            {"default": {"+Project": "{projects[user][0]}"}},
            {"set": {"+Time": "{classes[job.+Class]}"}},
            {"set": {"+Note": "{notes[job.+Class]}"}},
            {"set": {"+Copy": "{job.+Class}"}},
            {"set": {"+Project": "{job.+Class|user}-{job.+N}"}},
            {"set": {"+N": {"expr": "{job.+N} + 1"}}},
            {"set": {"+Same": {"expr": 'Name == "{job.+Project}"'}}},
            {"set": {"+Home": "{homes[group]} on {host}", "+N": 5}},
            {"set": {"batch_name": "{job.+Project}"}},
            {"unset": ["+Class"]},
            {"unset": ["+Project", "+N"]},
            {"rewrite": {"+Project": {"from": "^(.)", "to": r"\1-"}}},
            {"rewrite": {"+Class": {"from": "o+", "to": "0"}}},
            {"require": 'TARGET.Kind =!= "{job.+Class}"'},
            {"warn": "{job.+Class} is not among {classes}, {user}."},
            {"refuse": "Not {job.+Project}, but {projects[user]}."},
        ],
    ),
    "resources": (
        [
            *(f"request_memory = {it}" for it in ("512", "100GB")),
            *(f"request_cpus = {it}" for it in (1, 8)),
            *(f"request_gpus = {it}" for it in (0, 2)),
            *("request_disk = 0", "request_disk = 5GB", "request_fpgas = 1", "+RequestMemory = 70000"),
            *(
                "requirements = Red || Blue",
                'requirements = OpSys == "WINDOWS"',
                "requirements = TARGET.Cpus > 2",
            ),
            *('requirements = TARGET.Arch == "aarch64"', "universe = local", "universe = scheduler"),
        ],
        [
            {"job": {"request_memory": {"above": "64GB"}}},
            {"job": {"request_cpus": {"at_least": 4}}},
            {"job": {"request_gpus": {"above": 0}}},
            {"job": {"request_disk": {"above": "1GB"}}},
            {"has": "request_gpus"},
            {"expr": "RequestMemory > 4096 * RequestCpus"},
            {"universe": "vanilla"},
        ],
        [
            *({"set": {"request_memory": it}} for it in ("64GB", 300)),
            *({"set": {key: n}} for key in ("request_cpus", "request_gpus") for n in (1, 4)),
            {"set": {"request_gpus": 0}},
            {"set": {"request_disk": "1GB"}},
            {"set": {"+RequestFpgas": 2}},
            {"default": {"request_gpus": 1}},
            {"unset": ["request_gpus"]},
            *(
                {"require": it}
                for it in ("Green", "TARGET.Cpus <= 16", 'Arch != "ppc64le"', "Memory > 1 || Green")
            ),
            {"append": {"requirements": {"and": "Yellow"}}},
            *({"run_on": it} for it in (["arm"], ["linux", "windows"])),
            {"refuse": "Too large."},
        ],
    ),
    "accounting": (
        [
            *(f"accounting_group = {it}" for it in ("red", f"g_{ME.group}", f"G_{ME.group}.sub", "a.b")),
            *("accounting_group_user = someone", "nice_user = true", '+AccountingGroup = "blue.x"'),
            "universe = grid\ngrid_resource = condor s p",
        ],
        [
            {"has": "accounting_group"},
            {"job": {"accounting_group": {"in": "tags"}}},
            {"job": {"accounting_group": "g_*"}},
            {"group": ME.group},
            {"user": {"in": "projects"}},
            {"group": {"in": "tags"}},
            {"grid_type": "condor"},
        ],
        [
            *(
                {"accounting": {"group": "g_{group}", "requested": it}}
                for it in ("override", "keep", "if-member")
            ),
            {"accounting": {"group": "g_{group}", "requested": "if-member", "subgroups": True}},
            {"accounting": {"group": "{homes[group]}.{user}"}},
            {"set": {"+AccountingGroup": "stale.name"}},
            {"set": {"accounting_group": "fixed"}},
            {"set": {"accounting_group_user": "pool"}},
            {"default": {"accounting_group": "usual"}},
            {"set": {"+Charged": "{job.accounting_group}"}},
            {"unset": ["accounting_group"]},
            {"provenance": True},
            {"refuse": "{job.accounting_group} is no tag."},
        ],
    ),
    "lists": (
        [
            *(
                "arguments = -v x",
                "arguments = \"-w 'x y'\"",
                "environment = A=1;SITE=own",
                "environment = \"B='2 3'\"",
            ),
            *(
                "transfer_input_files = f1, d1/f2",
                "concurrency_limits = db",
                "periodic_remove = NumJobStarts > 3",
            ),
            *(
                "notify_user = a@example.org",
                "output = d1/out",
                "initialdir = d1",
                "priority = 5",
                "max_retries = 2",
            ),
        ],
        [
            {"job": {"arguments": "-v*"}},
            {"job": {"files": {"under": "WORK/d1"}}},
            {"job": {"transfer_input_files": "*/f2"}},
            {"job": {"concurrency_limits": "db"}},
            {"job": {"priority": {"above": 2}}},
            {"job": {"max_retries": {"at_most": 2}}},
            {"has": "notify_user"},
            {"executable": "[ab]"},
        ],
        [
            {"append": {"environment": {"SITE": "{host}", "WHO": "{user} it's"}}},
            {"append": {"arguments": ["--site", "a b"]}},
            {"append": {"transfer_input_files": ["f1", "f2"]}},
            {"append": {"concurrency_limits": ["db", "{user}"]}},
            *({"append": {"periodic_remove": {it: "Old"}}} for it in ("or", "and")),
            {"set": {"periodic_remove": "Never", "priority": 1}},
            {"set": {"concurrency_limits": "b, A"}},
            {"default": {"notify_user": "{user}@example.org"}},
            {"unset": ["notify_user", "periodic_remove"]},
            {"rewrite": {"notify_user": {"from": "@.*$", "to": "@site.example.org"}}},
            {"warn": "Careful."},
        ],
    ),
}


class BothEnds:
    """A site whose policy has the `export` key, so that the shim marks its jobs."""

    def __init__(self, site):
        samples.prepare(site.install("rules:"))
        site.write("d1/d1/f2", "")
        self.site = site

    def put_in_force(self, rules, **head):
        """Returns what is left out, apart from the remark that every `provenance` gets."""
        policy = HEAD | {"export": {"to": str(self.site.root)}, "rules": rules} | head
        text = "".join(f"{key}: {json.dumps(it)}\n" for key, it in policy.items())
        self.site.switch_to(text.replace("WORK", str(self.site.work)))
        self.schedd = Export(self.site, ME.user)
        return [line for line in self.schedd.left_out if "of grid jobs" not in line]

    def compare(self, lines, first_lines=None):
        """Returns whether there was something to compare. `first_lines` are those of a factory's first job."""
        site, schedd, job = self.site, self.schedd, f"executable = a\n{lines}\nqueue\n"
        bare, shim = site.submit(job, bare=True), site.submit(job)
        record = site.records[-1]
        if bare.status or "cannot know" in repr(record) or (shim.status and record["event"] != "refused"):
            return False
        theirs = schedd.transform(bare.ad)
        if shim.status:
            assert str(theirs.value(REFUSAL)) in shim.err
            return True
        assert theirs.value(REFUSAL) is None
        assert not (found := differences(theirs, shim.ad)), f"the schedd and the shim: {found}"
        by_rules = [
            it
            for it in record["warnings"]
            if re.search(r"\[r\d+\]$", it) and "skipped" not in it and "cannot" not in it
        ]
        assert (theirs.value(WARNING) or "") == " ".join(by_rules)

        for ad in [shim.ad, *site.submit(job, "--no-shim").ads]:
            again = schedd.transform(ad, method=CONDOR_SUBMIT)
            assert (again.value(REFUSAL), again.value(WARNING)) == (None, None), "after the shim"
            assert not (found := differences(again, ad)), f"after the shim, {ad['SubmitShim']}: {found}"

        first = site.submit(f"executable = a\n{first_lines}\nqueue\n", bare=True) if first_lines else bare
        for cluster in [bare.ad] + first.ads[:1] * (first is not bare):
            is_alike = all(cluster.get(it) == bare.ad.get(it) for it in ("JobUniverse", "GridResource"))
            made = schedd.materialize(cluster, bare.ad)
            if is_alike and (cluster is bare.ad or REFUSAL not in schedd.transform(cluster)):
                assert made.value(REFUSAL) is None, "in a factory"
                assert not (found := differences(made, theirs)), f"in a factory: {found}"
        return True


def generated(generator, topic):
    lines, conditions, actions = TOPICS[topic]

    def rule(number):
        tests = {
            key: generator.choice(conditions)
            for key in generator.choice([[], ["match"], ["match"], ["unless"]])
        }
        effects = {
            key: it
            for _ in range(generator.choice([1, 1, 2]))
            for key, it in generator.choice(actions).items()
        }
        effects = json.loads(json.dumps(effects).replace("Old", f"Old{number}"))
        return {"name": f"r{number}", "mandatory": generator.random() < 0.5, **tests, **effects}

    jobs = ["\n".join(generator.sample(lines, generator.randint(0, 3))) for _ in range(3)]
    # Beside a group, HTCondor ignores nice_user, and so the ad does not show it.
    jobs = ["nice_user = true" if "nice_user" in job else job for job in jobs]
    return [rule(number) for number in range(generator.randint(1, 4))], jobs


@pytest.mark.parametrize("topic", TOPICS)
def test_generated_policies_and_jobs(each_site, seeds, topic):
    ends, compared, failures = BothEnds(each_site), 0, []
    for seed in seeds[: len(seeds) // 2]:
        rules, jobs = generated(random.Random(f"{seed} {topic} {each_site.version}"), topic)
        if not ends.put_in_force(rules):
            for lines, first_lines in zip(jobs, jobs[1:]):
                try:
                    compared += ends.compare(lines, first_lines)
                except AssertionError as error:
                    failures.append(f"{seed}: {json.dumps(rules)}\n{lines!r} after {first_lines!r}\n{error}")
    assert not failures, "\n\n".join(failures)
    assert compared > 0.6 * len(seeds)


def _removal(operator, operand):
    return {"append": {"periodic_remove": {operator: operand}}}


_NO_CLASS, _NO_GROUP = {"unset": ["+Class"]}, {"unset": ["accounting_group"]}
_USUAL_CLASS, _FIXED_GROUP = {"default": {"+Class": "usual"}}, {"set": {"accounting_group": "fixed"}}
_OWN_REMOVAL = "periodic_remove = NumJobStarts > 3"
# Rules that have a bearing on each other, in ways that few generated policies hit, and a job's lines.
SEQUENCES = {
    "an operand": ([{"set": {"+N": {"expr": "{job.+N} * 2"}}}], "+N = 1 + 2"),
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
    "accounting that keeps a whole name, set": (
        [{"accounting": {"group": "ours", "requested": "keep"}}, _FIXED_GROUP],
        'accounting_group_user = someone\n+AccountingGroup = "blue.x"',
    ),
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
def test_sequences_of_rules_whichever_are_mandatory(site, rules, lines):
    ends = BothEnds(site)
    for flags in itertools.product([False, True], repeat=len(rules)):
        named = [{"name": f"r{n}", "mandatory": flags[n], **rule} for n, rule in enumerate(rules)]
        assert not ends.put_in_force(named)
        assert ends.compare(lines, first_lines="accounting_group = own"), flags


@pytest.mark.parametrize("third", range(3))
def test_every_command_agrees_or_is_left_out(each_site, third):
    """One version tries each command. A rule is exported only if all that the command does can be done."""
    ends, failures = BothEnds(each_site), []
    commands = samples.COMMANDS[third::3]
    left_out = " ".join(
        ends.put_in_force([{"name": "r0", "set": {it.name: samples.values_of(it)[0] for it in commands}}])
    )
    exported = [it for it in commands if f"r0, {it.name}:" not in left_out]
    for context in dict.fromkeys(map(samples.context_of, exported)):
        alike = [it for it in exported if samples.context_of(it) == context]
        for turn in range(2):
            values = {it.name: samples.values_of(it)[turn] for it in alike}
            own = "".join(f"\n{it.name} = {samples.values_of(it)[0]}" for it in alike * turn)
            assert not ends.put_in_force([{"name": "r0", "set": values}])
            try:
                assert ends.compare(context + own)
            except AssertionError as error:
                failures.append(f"{context}: {error}")
    assert not failures, "\n".join(failures)
    assert len(exported) > 15
