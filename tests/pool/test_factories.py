"""Every command of the table in a job factory, whose jobs the real schedd makes from a digest."""

import contextlib
import json
import re
from itertools import islice

import pytest

from support import samples
from support.by_hand import text_of
from support.harness import undecided_in
from support.pool.driver import wait_for, whole_ad

# No machine has this resource, so every job stays as it was queued.
JOB = "executable = /bin/true\nrequest_nothing = 1\nmax_materialize = 9\n+Case = {case}\n+X = $(x)\n{lines}queue x in {rows}\n"
# With these the schedd acts on the job at once, and its ad moves on.
ACTED_ON = re.compile(r"hold$|universe$|universe = (grid|parallel)|cron_|deferral_|jobset|want_?parallel")
# Even without the shim, a factory makes no job of these.
NO_FACTORY = re.compile(r"(?s)transfer_common_input|.*vm_type = xen")
BY_ROW = "$(empty$(x))"  # nothing, but it keeps its line in the digest


def value_of(command, number):
    """A policy expression must not come true."""
    return f"Never{number} =?= 1" if "formula" in command.columns else samples.values_of(command)[number]


def cases_of(pool):
    """What the user writes, what a rule sets, and the rows that it matches."""
    version = pool.version
    for batch in samples.batches():
        context = samples.context_of(batch[0])
        batch = [
            it
            for it in batch
            if version >= it.since and not (ACTED_ON.match(it.name) or NO_FACTORY.match(it.name))
        ]
        if batch and not ACTED_ON.match(context) and not NO_FACTORY.match(context):
            base = dict(line.split(" = ") for line in context.splitlines())
            theirs, ours = ({it.name: value_of(it, number) for it in batch} for number in (0, 1))
            yield base | {key: text + BY_ROW for key, text in theirs.items()}, ours, [1, 2, 3]
            yield base | theirs, ours, [2]
            if not batch[0].name.startswith(samples.CLUSTER_WIDE):
                yield base, ours, [1, 3]


def descriptions_of(own, ours):
    """Ours. Then by hand, without the rule's change and with it: as constant lines, and as lines of the digest."""
    yield "condor_submit", own, "1 2 3"
    for lines in (own, own | ours):
        yield "condor_submit_real", {key: text.removesuffix(BY_ROW) for key, text in lines.items()}, "1 2 3"
        by_row = {key: lines[key].removesuffix(BY_ROW) + BY_ROW for key in ours.keys() & lines}
        yield "condor_submit_real", lines | by_row, "1 2 3"


def test_each_job_is_what_it_would_be_by_hand(pool):
    """HTCondor works a few commands over differently once they are in the digest. Either way is right."""
    cases = list(cases_of(pool))
    rules = [
        {"name": f"r{case}", "match": {"job": {"+Case": case, "+X": rows}}, "set": ours}
        for case, (_, ours, rows) in enumerate(cases)
    ]
    pool.policy(f"rules: {json.dumps(rules)}")
    pool.run(
        f"mkdir -p factories/d1 factories/d2; cd factories; cp /bin/sh other; touch {' '.join(samples.FILES)}",
        "alice",
    )
    wrong = []
    for first in range(0, len(cases), 30):
        some = dict(list(enumerate(cases))[first : first + 30])
        for (own, ours, rows), record, (jobs, *by_hand) in zip(some.values(), *submit(pool, some)):
            for row, ad in enumerate(jobs):
                right = [ads[row] for ads in (by_hand[2:] if row + 1 in rows else by_hand[:2])]
                found = {
                    name: [it.get(name) for it in (ad, *right)]
                    for name in ad | right[0]
                    if all(ad.get(name) != it.get(name) for it in right)
                }
                if found or undecided_in(record):
                    wrong.append(f"row {row + 1} of {rows}, {own}, {ours}: {found} {undecided_in(record)}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("action", ["default: {max_idle: 50}", "options: -factory"])
def test_rules_win_in_a_factory_that_a_rule_has_asked_for(pool, action):
    pool.policy(
        f"rules: [{{name: late, {action}}}, {{name: charge, accounting: {{group: site}}, set: {{priority: 5}}}}]"
    )
    lines = "request_nothing = 1\naccounting_group = g$(x)\npriority = $(x)\nqueue x in 1 2 3"
    pool.write("late.sub", f"executable = /bin/true\n{lines}\n", "alice")
    theirs = f"ClusterId == {pool.run('condor_submit -terse late.sub', 'alice').stdout.partition('.')[0]}"

    def queued():
        columns = "AccountingGroup JobPrio 'isString(JobMaterializeDigestFile)'"
        return pool.run(f"condor_q -allusers -constraint '{theirs}' -af {columns}").stdout.splitlines()

    wait_for(lambda: len(queued()) == 3)
    assert queued() == ["site.alice 5 true"] * 3
    pool.run(f"condor_rm -constraint '{theirs}'")


def submit(pool, cases):
    """The shim's record of each case, and the jobs of each of its five factories."""
    script = "cd factories\n"
    for case, (own, ours, _) in cases.items():
        for program, lines, items in descriptions_of(own, ours):
            description = JOB.format(case=case, lines=text_of(lines), rows=items)
            script += f"cat > job.sub <<'END'\n{description}END\n{program} -terse job.sub\n"
    pool.write("factories.sh", script, "alice")
    printed = pool.run("sh -e factories.sh", "alice").stdout
    theirs = f"ClusterId >= {printed.partition('.')[0]}"

    def queued():
        return pool.run(f"condor_q -allusers -constraint '{theirs}' -af Case").stdout.split()

    with contextlib.suppress(AssertionError):
        wait_for(lambda: len(queued()) == 15 * len(cases), seconds=30)
    made = queued()
    lacking = [case for number, case in cases.items() if made.count(str(number)) != 15]
    assert not lacking
    ads = iter([whole_ad(ad) for ad in pool.jobs(theirs, where=["q -allusers"])])
    pool.run(f"condor_rm -constraint '{theirs}'")
    return pool.records("alice")[-len(cases) :], [[list(islice(ads, 3)) for _ in range(5)] for _ in cases]
