"""Every command of the table in a job factory, whose jobs the real schedd makes from a digest."""

import json
import re

from support import samples
from support.by_hand import text_of
from support.harness import undecided_in
from support.pool.driver import wait_for, whole_ad

# No machine has this resource, so every job stays as it was queued.
JOB = "executable = /bin/true\nrequest_nothing = 1\nmax_materialize = 9\n+Case = {case}\n+X = $(x)\n{lines}queue x in {rows}\n"
# With these the schedd acts on the job at once, and its ad moves on.
ACTED_ON = re.compile(r"hold$|universe$|universe = (grid|parallel)|cron_|deferral_|jobset")
# HTCondor's digest lacks xen_root, so its own factories make no such job.
NO_FACTORY = "vm_type = xen"
BY_ROW = "$(empty$(x))"  # nothing, but it keeps its line in the digest


def value_of(command, number):
    """A policy expression must not come true."""
    return f"Never{number} =?= 1" if "formula" in command.columns else samples.values_of(command)[number]


def cases_of(pool):
    """What the user writes, what a rule sets, and the rows that it matches."""
    version = pool.version
    for batch in samples.batches():
        context = samples.context_of(batch[0])
        batch = [it for it in batch if version >= it.since and not ACTED_ON.match(it.name)]
        if batch and not ACTED_ON.match(context) and NO_FACTORY not in context:
            base = dict(line.split(" = ") for line in context.splitlines())
            theirs, ours = ({it.name: value_of(it, number) for it in batch} for number in (0, 1))
            yield base | {key: text + BY_ROW for key, text in theirs.items()}, ours, [1, 2, 3]
            yield base | theirs, ours, [2]
            if not batch[0].name.startswith(samples.CLUSTER_WIDE):
                yield base, ours, [1, 3]


def test_each_job_is_what_it_would_be_alone(pool):
    cases = list(cases_of(pool))
    rules = [
        {"name": f"r{case}", "match": {"job": {"+Case": case, "+X": rows}}, "set": ours}
        for case, (_, ours, rows) in enumerate(cases)
    ]
    pool.policy(f"rules: {json.dumps(rules)}")
    script = f"mkdir -p factories/d1 factories/d2; cd factories; cp /bin/sh other; touch {' '.join(samples.FILES)}\n"
    for case, (own, ours, rows) in enumerate(cases):
        runs = [("condor_submit", own, "1 2 3")]
        runs += [("condor_submit_real", own | ours, rows[0]), ("condor_submit_real", own, 0)]
        for program, lines, items in runs:
            description = JOB.format(case=case, lines=text_of(lines), rows=items)
            script += f"cat > job.sub <<'END'\n{description}END\n{program} -terse job.sub\n"
    pool.write("factories.sh", script, "alice")
    clusters = [
        int(line.split(".")[0]) for line in pool.run("sh -e factories.sh", "alice").stdout.splitlines()
    ]
    records = pool.records("alice")[-len(cases) :]

    def queued():
        found = pool.jobs(f"ClusterId >= {clusters[0]}", where=["q -allusers"])
        return len(found) == 5 * len(cases) and found

    ads = [whole_ad(ad) for ad in wait_for(queued)]
    pool.run(f"condor_rm -constraint 'ClusterId >= {clusters[0]}'")
    wrong = []
    for case, (own, ours, rows) in enumerate(cases):
        *jobs, changed, unchanged = ads[5 * case : 5 * case + 5]
        for x, ad in enumerate(jobs, 1):
            expected = (changed if x in rows else unchanged) | {"X": x}
            if ad != expected or undecided_in(records[case]):
                names = [name for name in ad | expected if ad.get(name) != expected.get(name)]
                found = {name: (ad.get(name), expected.get(name)) for name in names}
                wrong.append(f"row {x} of {rows}, {own}, {ours}: {found} {undecided_in(records[case])}")
    assert not wrong, "\n".join(wrong)
