"""A long policy has an index, which must never rule out a rule that applies."""

import json
import random

import pytest

from condor_submit_shim.policy import compiled

from support.harness import ME, admin

CONDITIONS = {
    "executable": ["a", "b", "a*", "*b", "?", "[ab]1", "*/b", "./a", "p[!1]", "*1*", ["a1", "p?"]],
    "user": [ME.user, "nobody", f"{ME.user[0]}*", "*-x"],
    "group": [ME.group, "none", f"*{ME.group[-1]}", ["x", "?*"]],
    "universe": ["vanilla", "local", "v*"],
    "has": ["+X", "arguments"],
    "job": [
        *({"+X": it} for it in ("One", "t*", ["one", "two"], 1, {"not": "one"}, "{user}", "")),
        {"arguments": "n*", "+X": "*o*"},
        {"arguments": "n1"},
        {"universe": "12"},
        {"transfer_input_files": "b"},
    ],
}
JOBS = """
    transfer_executable = false
    executable = $(p)
    +X = "$(x)"
    queue p,x from (
        a one
        b TWO
        a1 ONE
        dir/b root
        ./a 1
    )
    executable = p$(Process)
    arguments = n$(Step)
    transfer_input_files = a, b
    queue 3
    universe = local
    executable = a
    +X = $RANDOM_CHOICE(1)
    queue
"""


def rule(rng, number):
    def entry():
        return {key: rng.choice(CONDITIONS[key]) for key in rng.sample(sorted(CONDITIONS), rng.randint(1, 2))}

    conditions = {key: [entry() for _ in range(rng.randint(1, 2))] for key in ("match", "unless")}
    kept = {key: it for key, it in conditions.items() if rng.random() < (0.9 if key == "match" else 0.2)}
    kept |= {"mandatory": rng.random() < 0.5, "on_error": "submit"}
    return {"name": f"r{number}", **kept, "set": {f"+R{number}": 1}}


@pytest.mark.slow
def test_the_index_changes_nothing(site, seeds):
    site.install().write("job.sub", JOBS)
    for seed in seeds[:12]:
        rng = random.Random(seed)
        site.switch_to("version: 2", f"rules: {json.dumps([rule(rng, n) for n in range(40)])}")
        words = ["job.sub", "--no-shim"][: 1 + seed % 2]
        indexed = site.dry_run(*words)
        data = compiled.load(str(site.state)).data
        assert data["policy"]["index"] and len(indexed.ads) == 9
        data["policy"]["index"] = None
        site.state.write_bytes(compiled.dump(data))
        assert site.dry_run(*words) == indexed, seed
        first, second = ({**it, "timestamp": None} for it in site.records[-2:])
        assert first == second and first["rules"], seed


def test_explain_gives_every_rule_and_a_reload_finds_nothing_new(site):
    rules = [{"name": f"r{n}", "match": {"executable": f"p{n}"}, "set": {"+N": n}} for n in range(33)]
    site.install(f"rules: {json.dumps(rules)}")
    assert site.submit("executable = p32\ntransfer_executable = false\nqueue\n").ad.value("N") == 32
    (job,) = json.loads(admin("explain", "--json", "job.sub").out)["jobs"]
    assert [it["reason"] for it in job["rules"]] == [
        *(f"executable is p32, not p{n}" for n in range(32)),
        None,
    ]
    written = site.state.stat().st_ino
    assert admin("reload").status == 0 and site.state.stat().st_ino == written
