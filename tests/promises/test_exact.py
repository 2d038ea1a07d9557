"""Each job's whole ad is the real binary's for that job alone, with the rules' effect written in by hand."""

import json
import random
import re
from dataclasses import dataclass

import pytest

from support import hosts, samples
from support.by_hand import command_of, edited, same_value, text_of
from support.cases import check_each
from support.harness import whole

PROGRAMS = ("a", "b", "c")
# How the jobs of these programs, in this order, are queued. Each has its own number in $(x).
LAYOUTS = {
    "rows": lambda names: "executable = $(e)\nqueue e,x from (\n" + _each(names, "{e} {x}\n") + ")",
    "statements": lambda names: "executable = $(e)\n" + _each(names, "e = {e}\nx = {x}\nqueue\n"),
    "clusters": lambda names: _each(names, "executable = {e}\nx = {x}\nqueue\n"),
}


def _each(names, text):
    return "".join(text.format(e=name, x=number + 1) for number, name in enumerate(names))


@dataclass
class Case:
    own: dict  # the user's lines
    rules: list  # each with the program that it matches, its action, a key and a value
    layout: str = "rows"
    programs: str = "aba"

    @property
    def description(self):
        return f"{text_of(self.own)}+Row = $(x)\n{LAYOUTS[self.layout](self.programs)}\n"

    def is_cluster_wide(self, key):
        has_no_transfer = "NO" in [*self.own.values(), *(rule[3] for rule in self.rules)]
        return key.startswith(samples.CLUSTER_WIDE) or (key == "should_transfer_files" and has_no_transfer)

    @property
    def policy(self):
        def setting(action, key, value):
            is_expression = key.startswith("+") and action in ("set", "default")
            return key if action == "unset" else {key: {"expr": value} if is_expression else value}

        rules = [
            {"name": f"r{number}", "match": {"executable": program}, action: setting(action, key, value)}
            for number, (program, action, key, value) in enumerate(self.rules)
        ]
        return f"rules: {json.dumps(rules)}"


def warnings_of(result):
    """Of an unused line, which a version without that command reports, only the name. Some end no line."""
    found = re.findall(r"WARNING: (?:the line '\w+|.*)", result.err.replace("WARNING", "\nWARNING"))
    return {it.lower().replace("_", "") for it in found}  # a rule writes a command in its usual spelling


def alone(site, case, number, ids, skipped):
    """One job with its rules' effect, and the rules whose effect HTCondor would reject."""
    program = case.programs[number]
    values = {"$(x)": number + 1, "$(Cluster)": ids[0], "$(Process)": ids[1]}

    def expanded(text):
        return re.sub(r"\$\(\w+\)", lambda it: str(values[it[0]]), text) if isinstance(text, str) else text

    def submit(rules):
        lines = own = {key: expanded(text) for key, text in case.own.items()}
        for _, action, key, value in rules.values():
            lines = edited(lines, own, action, key, expanded(value))
        return site.submit(f"executable = {program}\n+Row = {number + 1}\n{text_of(lines)}queue\n", bare=True)

    rules = {
        f"r{n}": rule
        for n, rule in enumerate(case.rules)
        if rule[0] in (program, "*") and f"r{n}" not in skipped
    }
    if (result := submit(rules)).status == 0:
        return result, set()
    possible = {}
    for name, rule in rules.items():
        possible |= {name: rule} if submit(possible | {name: rule}).status == 0 else {}
    # A `default` that contradicts the job has no gap to fill, so it is not undecided.
    return submit(possible), {name for name in rules.keys() - possible if rules[name][1] != "default"}


def check(site, case):
    bare = site.submit(case.description, bare=True)
    ours = site.switch_to(case.policy).submit(case.description)
    if bare.status and ours.status:
        # The message may quote the same word as a rule spells it.
        assert (ours.status, ours.out, ours.err.lower()) == (bare.status, bare.out, bare.err.lower())
        return
    assert ours.status == 0, ours.err
    cluster_wide = {
        name
        for name, message in site.undecided
        if "for only some jobs of a cluster" in message and case.is_cluster_wide(case.rules[int(name[1:])][2])
    }
    undecided = dict(site.undecided)
    ids = [(ad["ClusterId"], ad.get("ProcId", "0")) for ad in ours.ads]
    results, impossible = zip(
        *(alone(site, case, n, ids[n], cluster_wide) for n in range(len(case.programs)))
    )
    assert undecided.keys() == cluster_wide.union(*impossible), f"UNDECIDED {undecided}"
    assert warnings_of(ours) <= set().union(*map(warnings_of, results)), f"WARNS {ours.err}"
    assert len(ours.ads) == len(results)
    for ad, result in zip(ours.ads, results):
        assert whole(ad) == whole(result.ad), f"DIFF {sorted(whole(ad).items() ^ whole(result.ad).items())}"


def test_htcondor_itself_takes_no_job_without_file_transfer_after_one_with_it(each_site):
    """It inherits when_to_transfer_output. So `is_cluster_wide` excuses only what no user could write."""
    job = "executable = a\nshould_transfer_files = $(x)\nqueue x in %s\n"
    assert "contradiction" in each_site.submit(job % "YES NO", bare=True).err
    assert each_site.submit(job % "NO YES", bare=True).status == 0


def lines_of(text):
    return dict(line.split(" = ") for line in text.split("\n") if line)


def layouts_of(site):
    return ["rows"] if site.host == hosts.ONE_QUEUE else list(LAYOUTS)


@pytest.mark.slow
def test_every_command_reaches_only_its_own_jobs(each_site, seeds):
    """The hosts take turns here too."""
    turns = 1 if len(seeds) > 40 else 2
    samples.prepare(each_site.configure(samples.CONFIG).install("rules:"))
    layouts, cases = layouts_of(each_site), []
    for number, batch in enumerate(
        samples.batches()[(seeds.start + hosts.NAMES.index(each_site.host)) % turns :: turns]
    ):
        turn = number + seeds.start + each_site.version[0]
        rules = [("ab"[turn % 2], "set", it.name, samples.values_of(it)[seeds.start % 2]) for it in batch]
        cases.append(Case(lines_of(samples.context_of(batch[0])), rules, layouts[turn % len(layouts)]))
    check_each(cases, lambda case: check(each_site, case))


def given_as(site, batch, form):
    """Each command's first sample: absent, under its name, under another spelling, or as its attribute."""
    context = samples.context_of(batch[0])
    lines = {it.name: samples.values_of(it)[0] for it in batch}
    if form == "attribute":
        ad = site.alone("a", f"{context}\n{text_of(lines)}")
        names = {it.name: it.attributes[0][3:] for it in batch if it.is_plain and it.name != "rank"}
        names |= {
            it.name: it.attributes[0][3:] for it in batch if "codes" in it.columns and it.name != "universe"
        }
        names = {
            command: name
            for command, name in names.items()
            if name.lower() in ad and command != "requirements"
        }
        return {
            f"+{name}": ad[name.lower()]
            for command, name in names.items()
            if command_of(f"+{name}").name == command
        }
    if form == "spelling":
        others = {it.name: [name for name in it.spellings if name != it.name] for it in batch}
        return {others[name][-1].title(): text for name, text in lines.items() if others[name]}
    return lines if form == "name" else {}


def edits_of(command):
    """Every action that fits its type, with a value."""
    new = samples.values_of(command)[1]
    edits = {"set": new, "default": new, "unset": None}
    if "formula" in command.columns and command.name != "requirements":
        edits["append"] = {"or": "Old"}
    elif command.is_list and command.name != "getenv":
        edits["append"] = [new]
    if command.kind == "string" and samples.values_of(command)[0] == "one":
        edits["rewrite"] = {"from": "ne$", "to": "ff"}
    return edits


@pytest.mark.slow
@pytest.mark.parametrize("form", ["absent", "name", "spelling", "attribute"])
def test_every_command_in_every_spelling_under_every_condition_and_action(each_site, seeds, form):
    """The hosts take turns with the actions, so that CI stays quick. With more --seeds, each takes all."""
    samples.prepare(each_site.configure(samples.CONFIG).install("rules:"))
    cases = []
    for batch in samples.batches():
        batch = [
            it for it in batch if each_site.version >= it.since and it.name != "executable"
        ]  # each job's own
        if not batch or not ((own := given_as(each_site, batch, form)) or form == "absent"):
            continue
        context = {
            key: it
            for key, it in lines_of(samples.context_of(batch[0])).items()
            if command_of(key) not in batch
        }
        given = [command_of(key) for key in own] or batch
        check_conditions(each_site, context | own, given, bool(own))
        for action in ("set", "default", "unset", "append", "rewrite"):
            rules = [("*", action, it.name, edits_of(it)[action]) for it in given if action in edits_of(it)]
            cases += [Case(context | own, rules, "clusters", "a")] if rules else []
    turns = 1 if len(seeds) > 40 else 5
    check_each(
        cases[(seeds.start + hosts.NAMES.index(each_site.host)) % turns :: turns],
        lambda case: check(each_site, case),
    )


def check_conditions(site, lines, commands, are_given):
    """`has`, and `job` with the value as it is written under the command's own name."""
    tests = {}
    for command in (it for it in commands if are_given or not any(same_value(it.name, key) for key in lines)):
        text = samples.values_of(command)[0].strip('"')
        value = int(text) if text.isdigit() else {"true": True, "false": False}.get(text, text)
        value = {"at_least": text, "at_most": text} if command.unit else value
        tests |= {
            f"has {command.name}": {"has": command.name},
            f"job {command.name}": {"job": {command.name: value}},
        }
    site.switch_to(
        "rules: " + json.dumps([{"name": name, "match": it, "warn": "m"} for name, it in tests.items()])
    )
    site.submit(f"executable = a\n{text_of(lines)}queue\n")
    expected = list(tests) if are_given else []
    assert (site.records[-1]["rules"], site.undecided) == (expected, [])


COMMON = [
    "arguments",
    "environment",
    "output",
    "error",
    "input",
    "log",
    "max_retries",
    "on_exit_remove",
    "rank",
    "priority",
    "request_memory",
    "request_cpus",
    "request_gpus",
    "request_disk",
    "accounting_group",
    "nice_user",
    "job_lease_duration",
    "transfer_input_files",
    "hold",
    "should_transfer_files",
    "notification",
    "concurrency_limits",
    "max_transfer_input_mb",
    "initialdir",
    "periodic_remove",
]
ATTRIBUTES = {
    **dict.fromkeys(
        ("+RequestMemory", "+JobMaxRetries", "+JobLeaseDuration", "+Rank", "+Tier", "+Own"), ("50", "60")
    ),
    **dict.fromkeys(("+Out", "+Args", "+Flavour", "+AcctGroup"), ('"p"', '"q"')),
    **dict.fromkeys(("+OnExitRemove", "+LongJob"), ("true", "false")),
    **dict.fromkeys(("+RequestGPUs", "request_fpgas", "+MaxTransferInputMB"), ("1", "2")),
}


@pytest.mark.parametrize("layout", ["rows", *map(hosts.several_queues, ["statements", "clusters"])])
@pytest.mark.parametrize("attribute", ["+AcctGroup", "+AcctGroupUser", "+AccountingGroup"])
def test_an_accounting_attribute_for_one_job_leaves_anothers_command_its_effect(each_site, attribute, layout):
    rules = [("a", "set", "accounting_group", "two"), ("b", "set", attribute, '"p"')]
    check(each_site.install("rules:"), Case({}, rules, layout))


# What real files have, beside the plain samples.
WILD = {
    "output": ("out.$(Cluster).$(Process)", "o $(x)"),
    "error": ("err-$(Cluster)",),
    "arguments": ("$(Cluster) $(Process)", "\"'in $(x)'\""),
    "request_memory": ("$(x)GB", "ifThenElse(MemoryUsage > 9, MemoryUsage, 2048)", "TARGET.Memory"),
    "request_cpus": ("2 * $(x)",),
    "transfer_input_files": ('"f1, f2"', '""', ""),
    "transfer_output_files": ("result.$(x)", '""'),
    "should_transfer_files": ("NO",),
    "when_to_transfer_output": ("ON_EXIT",),
    "concurrency_limits": ("", "one, row$(x)"),
}
EDITS = {
    "output": [("rewrite", {"from": r"[^\w./-]", "to": "_"}), ("rewrite", {"from": r"\.", "to": "-"})],
    "error": [("rewrite", {"from": "^", "to": "d1/"})],
    "arguments": [("append", ["--site"]), ("rewrite", {"from": "[-()$]", "to": "+"})],
    "transfer_input_files": [("append", ["f2"])],
    "transfer_output_files": [("append", ["site.log"])],
    "concurrency_limits": [("append", ["db"])],
    "periodic_remove": [("append", {"or": "Old"})],
}
KEYS = list(dict.fromkeys([*COMMON, *WILD, *ATTRIBUTES]))


def generated(seed, layouts):
    generator = random.Random(seed)
    keys = generator.sample(KEYS, 3) + generator.sample(list(WILD), 2)
    keys += [it for it in KEYS if any(same_value(it, key) for key in keys)]

    def plain(key):
        return generator.choice(ATTRIBUTES.get(key) or samples.values_of(command_of(key)))

    def line(key):
        text = generator.choice(WILD[key]) if key in WILD and generator.random() < 0.7 else plain(key)
        spellings = [] if key in ATTRIBUTES else command_of(key).spellings[1:]
        return generator.choice([key, key, *(it.title() for it in spellings)]), text

    def rule(key):
        edits = [("set", plain(key)), ("set", plain(key)), ("default", plain(key)), *EDITS.get(key, []) * 2]
        action, value = generator.choice(edits + [("unset", None)] * (key not in ATTRIBUTES))
        return generator.choice(PROGRAMS), action, key, value

    own = dict(map(line, dict.fromkeys(generator.choices(keys, k=generator.randint(0, 4)))))
    rules = list(map(rule, generator.choices(keys, k=generator.randint(1, 4))))
    return Case(
        own, rules, generator.choice(layouts), "".join(generator.choices(PROGRAMS, k=generator.randint(1, 5)))
    )


def test_generated_policies_and_submissions(each_site, seeds):
    samples.prepare(each_site.configure(samples.CONFIG).install("rules:"))
    cases = [generated(f"{seed} {each_site.host}", layouts_of(each_site)) for seed in seeds]
    check_each(cases, lambda case: check(each_site, case))
