"""Each job's whole ad is the real binary's for that job alone, with the rules' effect written in by hand."""

import json
import random
import re

import pytest
import samples

from condor_submit_shim.language.commands import command_for

PROGRAMS = ("a", "b", "c")
CONFIG = """
DEFAULT_RANK = Memory
APPEND_REQUIREMENTS = Appended =!= false
JOB_DEFAULT_REQUESTMEMORY = 333
JOB_DEFAULT_NOTIFICATION = Complete
Tier = 7
SUBMIT_ATTRS = Tier
EXTENDED_SUBMIT_COMMANDS @=end
  LongJob = true
  Flavour = "name"
@end
"""
# How the jobs of these programs, in this order, are queued.
LAYOUTS = {
    "rows": lambda names: f"executable = $(e)\nqueue e in {' '.join(names)}",
    "statements": lambda names: "executable = $(e)\n" + "".join(f"e = {it}\nqueue\n" for it in names),
    "clusters": lambda names: "".join(f"executable = {it}\nqueue\n" for it in names),
}
# HTCondor fixes these for a whole cluster, or acts on their mere presence.
MAY_FOLLOW_ON_ERROR = (
    "universe",
    "jobset",
    "cron_",
    "deferral_",
    "grid_resource",
    "vm_type",
    "gpus_",
    "require_gpus",
)


def whole(ad):
    """An attribute that a cluster has cannot be taken from a job, only made undefined."""
    ad = {name.lower(): text for name, text in ad.items() if text != "undefined"}
    return {name: text for name, text in ad.items() if name not in ("clusterid", "procid")}


def warnings_of(result):
    """Of an unused line, which a version without that command reports, only the name. Some end no line."""
    return set(re.findall(r"WARNING: (?:the line '\w+|.*)", result.err.replace("WARNING", "\nWARNING")))


def policy_of(rules):
    def value(key, text):
        return {"expr": text} if key.startswith("+") else text

    return "rules: " + json.dumps(
        [
            {"name": f"r{n}", "match": {"executable": program}, action: {key: value(key, text)}}
            for n, (program, action, key, text) in enumerate(rules)
        ]
    )


def same_value(key, other):
    one, two = (command_for(it.replace("+", "MY.")) for it in (key, other))
    return key == other or bool(one and two and two.name in (one.name, *one.rivals))


def by_hand(own, rules):
    """The user's lines, as a careful user would edit them to do what the rules say."""
    lines = dict(own)
    for _, action, key, text in rules:
        if action == "set" or not any(same_value(key, it) for it in own):
            replaced = [it for it in lines if same_value(key, it) and (it == key or not key.startswith("+"))]
            lines = {it: value for it, value in lines.items() if it not in replaced} | {key: text}
    return "".join(f"{key} = {text}\n" for key, text in lines.items())


def check(site, own, rules, layout, programs):
    """Returns the keys that followed on_error; None if the real binary rejects one of the jobs."""
    job = f"{by_hand(own, [])}{LAYOUTS[layout](programs)}\n"
    context = f"{rules}\n{job}"
    ours = site.switch_to(policy_of(rules)).submit(job)
    undecided = {it.rpartition("[r")[2][:-1] for it in site.records[-1]["warnings"] if "cannot know" in it}
    applied = [rule for n, rule in enumerate(rules) if str(n) not in undecided]
    alone = {}
    for program in set(programs):
        lines = by_hand(own, [rule for rule in applied if rule[0] == program])
        alone[program] = site.submit(f"executable = {program}\n{lines}queue\n", bare=True)
    if any(result.status for result in alone.values()):
        return None
    assert ours.status == 0, context + ours.err
    assert warnings_of(ours) <= set().union(*map(warnings_of, alone.values())), context
    for program, ad in zip(programs, ours.ads):
        assert whole(ad) == whole(alone[program].ad), f"{program}: {context}"
    assert len(ours.ads) == len(programs), context
    return [rules[int(n)][2] for n in undecided]


def lines_of(text):
    return dict(line.split(" = ") for line in text.split("\n") if line)


def batches():
    """All commands, a few at a time that need the same kind of job."""
    by_context = {}
    for command in random.Random(0).sample(samples.COMMANDS, len(samples.COMMANDS)):
        is_special = command.name.startswith(
            (*MAY_FOLLOW_ON_ERROR, "shell", "executable", "initialdir")
        ) or bool(command.rivals)
        by_context.setdefault((samples.context_of(command), is_special and command.name), []).append(command)
    return [group[at : at + 8] for group in by_context.values() for at in range(0, len(group), 8)]


@pytest.mark.parametrize("half", range(2))
def test_every_command_reaches_only_its_own_jobs(each_site, seeds, half):
    samples.prepare(each_site.configure(CONFIG).install("rules:"))
    compared = 0
    for number, batch in enumerate(chosen := batches()[half::2]):
        for round in range(max(len(seeds) // 40, 1)):
            turn = number + round + each_site.version[0]
            rules = [("ab"[turn % 2], "set", it.name, samples.values_of(it)[round % 2]) for it in batch]
            own = lines_of(samples.context_of(batch[0]))
            undecided = check(each_site, own, rules, list(LAYOUTS)[turn % 3], "aba")
            compared += undecided is not None and not round
            assert all(key.startswith(MAY_FOLLOW_ON_ERROR) for key in undecided or []), (
                f"{each_site.records[-1]['warnings']} {undecided}"
            )
    assert compared > 0.8 * len(chosen)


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


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("attribute", ["+AcctGroup", "+AcctGroupUser", "+AccountingGroup"])
def test_an_accounting_attribute_for_one_job_leaves_anothers_command_its_effect(each_site, attribute, layout):
    rules = [("a", "set", "accounting_group", "two"), ("b", "set", attribute, '"p"')]
    assert check(each_site.install("rules:"), {}, rules, layout, "aba") == []


def test_generated_policies_and_submissions(each_site, seeds):
    samples.prepare(each_site.configure(CONFIG).install("rules:"))
    compared = 0
    for seed in seeds:
        generator = random.Random(f"{seed} {each_site.version}")
        keys = generator.sample([*COMMON, *ATTRIBUTES], 4)
        keys += [it for it in (*COMMON, *ATTRIBUTES) if any(same_value(it, key) for key in keys)]

        def pair(generator=generator, keys=keys):
            key = generator.choice(keys)
            return key, generator.choice(ATTRIBUTES.get(key) or samples.values_of(command_for(key)))

        own = dict(pair() for _ in range(generator.randint(0, 3)))
        rules = [
            (generator.choice(PROGRAMS), generator.choice(["set", "set", "default"]), *pair())
            for _ in range(generator.randint(1, 4))
        ]
        programs = generator.choices(PROGRAMS, k=generator.randint(1, 5))
        undecided = check(each_site, own, rules, generator.choice(list(LAYOUTS)), programs)
        assert not undecided, (seed, own, rules)
        compared += undecided is not None
    assert compared > 0.8 * len(seeds)
