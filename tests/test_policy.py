"""`check`: mistakes, ordinary YAML, the policy's own tests, the schema and `--against`."""

import copy
import json
import random
import subprocess

import jsonschema
import pytest
import workspace
import yaml
from harness import PLATFORMS, SHIPPED, admin

from condor_submit_shim.admin.compiler import cases, loading

SCHEMA = json.loads((workspace.ROOT / "condor_submit_shim/policy/schema.json").read_text())


def check(site, content):
    site.write("p.yaml", content)
    return admin("check", "p.yaml")


def test_every_mistake_at_once(site):
    result = check(
        site,
        """
        version: 1
        mode: enforced
        platforms:
          linux: {opsys: LINUX}
        rules:
          - name: one
            mach: {user: x}
            mandatory: sometimes
            accounting: {group: "g_{grup}", requested: kept}
            run_on: [linx]
            require: Memory = 1
          - name: one
            set:
              +A: {user}
              +B: 1
              +B: 2
              no good: 1
            match: {universe: vanila}
        checks: {crlf-script: fix}
        """,
    )
    assert (result.status, result.out) == (1, "")
    assert result.err.splitlines() == [
        "p.yaml:2: mode cannot be enforced; did you mean enforce?",
        "p.yaml:4: linux needs the key arch",
        "p.yaml:7: unknown key mach in a rule; did you mean match?",
        "p.yaml:8: mandatory takes true or false",
        "p.yaml:9: requested cannot be kept; did you mean keep?",
        "p.yaml:9: unknown placeholder {grup}; did you mean group? (for the text itself, write {{grup}})",
        "p.yaml:10: unknown platform linx; did you mean linux?",
        "p.yaml:11: `Memory = 1` is not a ClassAd expression; compare with ==",
        "p.yaml:12: the rule on line 6 is also called one; rename one",
        "p.yaml:14: +A takes text; put quotes around a value that begins with {",
        "p.yaml:16: +B is given twice; keep either this or line 15",
        "p.yaml:17: no good is neither a submit command nor a +Attribute",
        "p.yaml:18: universe cannot be vanila; did you mean vanilla?",
        "p.yaml:19: crlf-script has no fix; use off, warn or refuse",
    ]


BOMB = "version: 1\nx-0: &a0 [a, a]\n" + "".join(
    f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "p.yaml:1: the policy is empty"),
        ("rules: []\n", "p.yaml:1: the policy needs the key version"),
        ("version: 3\nnew_key: 1\n", "p.yaml:1: version 3 is newer than this condor-submit-shim"),
        ("version: 1\nrules:\n\t- name: x\n", "indent with spaces, not tabs"),
        ('version: 1\naudit: "C:\\logs"\n', "put text with backslashes in single quotes"),
        (b"version: 1\n# caf\xe9\n", "p.yaml:2: this is not text"),
        ("version: 1\nrules: [{name: r, require: 'A) || (B'}]", "is not a ClassAd expression"),
        ("version: 1\nrules: [{name: r, require: 'Owner == {user}'}]", "belongs inside a string"),
        ("version:\xa01\nmode: observe\n", "line 1 has a no-break space"),
        ("```yaml\nversion: 1\n```\n", "remove the Markdown fence"),
        ("version: 1\nrules: &r [*r]", "stands inside what it names"),
        ("version: 1\nx-: " + "[" * 60, "nested more than 50 deep"),
        ("version: 1\n" + "#" * (1 << 20), "larger than 1 MiB"),
        (BOMB, "with its aliases this file has over 200000 values"),
    ],
    ids=range(14),
)
def test_one_clear_error(site, content, message):
    result = check(site, content)
    assert result.status == 1 and message in result.err and result.err.count("\n") == 1, result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ordinary_yaml(encoding):
    text = """
version: 1
x-common: &common {mandatory: yes, match: {group: 0100}}
checks: {crlf-script: off}
mode: Enforce
platforms:
rules:
  - <<: *common
    name: 7
    require: |
      A &&
      B
""".replace("\n", "\r\n")
    loaded = loading.load_policy(text.encode(encoding), "p.yaml")
    (rule,) = loaded.data["rules"]
    assert (loaded.mistakes, loaded.data["checks"]) == ([], {"crlf-script": "off"})
    assert (rule["mandatory"], rule["match"], rule["actions"]) == (
        True,
        [{"group": ["0100"]}],
        [("require", ["A && B"], 10)],
    )
    assert loading.load_policy(b"version: 1\nrules:\n", "p.yaml").mistakes == []


TESTED = (
    "version: 1"
    + PLATFORMS
    + """
rules:
  - {name: a, accounting: {group: "g_{group}", requested: if-member}, set: {request_memory: 1GB}}
  - {name: b, mode: observe, builds: {arm: "{executable}.arm", windows: "{executable}.exe"}}
tests:
  - user: u
    groups: [one, two]
    files: [p.arm, p.exe]
"""
)
JOB = 'submit: "executable = p\\n{}\\nqueue g in (g_two g_two)"'


@pytest.mark.parametrize(
    ("line", "good", "bad", "message"),
    [
        (
            "accounting_group = $(g)",
            "expect: {AcctGroup: g_two}",
            "expect: {AcctGroup: g_one}",
            'and it is "g_two"',
        ),
        ("", "expect: {RequestMemory: 1024, X: null}", "expect: {RequestMemory: '1024'}", "and it is 1024"),
        (
            "+X = 1 + $(Cluster)",
            "expect: {+X: {expr: 1+1}}",
            "expect: {X: null}",
            "expected X to be undefined",
        ),
        ("", "runs: {arm: p.arm, windows: p.exe}", "runs: {arm: p.arm}", "and it runs as"),
        ("accounting_group = x", "refused: may not charge", "expect: {X: 1}", "the submission is refused"),
        ("", "warns: []", "refused: true", "expected a refusal, and got none"),
        (
            "requirements = Arch == Linux",
            "warns: unquoted-platform",
            "warns: []",
            "expected warnings from []",
        ),
    ],
)
def test_a_policys_own_tests_pass_and_fail(site, monkeypatch, line, good, bad, message):
    monkeypatch.setenv("PATH", "")  # they need no condor_submit
    policy = f"{TESTED}    {JOB.format(line)}\n    "
    assert "Tests passed: 1" in check(site, policy + good).out
    failed = check(site, policy + bad)
    assert failed.status == 1 and "test failed" in failed.err and message in failed.err


def test_the_schema_has_the_validators_keys():
    definitions = SCHEMA["definitions"]
    assert set(SCHEMA["properties"]) == set(loading.KEYS)
    assert set(definitions["rule"]["properties"]) == set(loading.RULE_KEYS)
    assert set(definitions["test"]["properties"]) == set(cases.KEYS)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []:
        yield value, key
        yield from places(value[key])


def test_the_schema_and_the_validator_agree_on_mutated_policies():
    """What the schema cannot express, such as whether a platform exists, is the validator's alone."""
    beyond = ("unknown platform", "ClassAd", "is neither", "universe cannot", "takes one word", "also called")
    whole = yaml.safe_load(SHIPPED)
    whole["checks"] = {"unquoted-platform": "fix", "crlf-script": "warn"}
    whole["opt_out"] = {"users": ["a"]}
    whole["rules"].append(
        {"name": "n", "require": "A", "run_on": ["linux"], "paths": {"Z:": "/z"}, "refuse": "m"}
    )
    validator = jsonschema.Draft7Validator(SCHEMA)
    verdicts = set()
    for seed in range(600):
        generator, policy = random.Random(seed), copy.deepcopy(whole)
        holder, key = generator.choice(list(places(policy)))
        value = holder.pop(key)
        if isinstance(holder, dict) and generator.random() < 0.8:
            other = generator.choice([None, True, 3, "word", "fix", [], ["word"], {}, {"word": "word"}])
            holder.update(generator.choice([{key: other}, {key: other}, {"word": value}]))
        mistakes = [it.message for it in loading.load_policy(yaml.dump(policy).encode(), "p").mistakes]
        valid = validator.is_valid(policy)
        if mistakes and valid:
            assert all(any(words in message for words in beyond) for message in mistakes), (seed, mistakes)
        else:
            assert valid == (not mistakes), (seed, key, holder)
        verdicts.add(valid)
    assert verdicts == {True, False}


def test_against_a_folder(site):
    rules = "rules: [{name: all, set: {+X: 1}}, {name: no-b, mode: observe, match: {executable: b}, refuse: retired}]"
    site.write("p.yaml", "version: 1\n" + rules)
    site.write("jobs/a.sub", "executable = a\nrequirements = Arch == Linux\nqueue\n")
    site.write("jobs/deep/submit", "include : part.inc\nexecutable = $(p)\nqueue\n")
    site.write("jobs/deep/part.inc", "p = b\n")
    site.write("jobs/ran.sub", "include command : touch ran\nqueue\n")
    site.write("jobs/broken.sub", "what is this\n")
    result = admin("check", "p.yaml", "--against", "jobs")
    rows = {words[0]: words[1:] for words in map(str.split, result.out.splitlines()[:14]) if words}
    assert (result.status, result.err, rows["Of"][0]) == (0, "", "4")
    assert (rows["all"], rows["no-b"]) == (["3", "3", "0", "0", "0"], ["1", "0", "0", "1", "1"])
    assert "jobs/a.sub:2: `Arch == Linux`" in result.out and "jobs/broken.sub" in result.out
    assert not (site.work / "jobs/ran").exists()


@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        (
            "default: {request_memroy: 2GB}",
            "request_memroy asks for a custom resource, which no machine may have; did you mean request_memory?",
        ),
        ("set: {max_retires: 1}", "max_retires is no submit command; did you mean max_retries?"),
        ("match: {has: 'accounting_group = x'}, set: {+X: 1}", "`has: accounting_group = x` can never hold"),
        ("match: {has: acounting_group}, set: {+X: 1}", "did you mean accounting_group?"),
        (
            "require: 'Arch != \"ppc64le\"'",
            "this names Arch, so the job is no longer tied to the submit host's",
        ),
        ("unless: {has: request_memory}, refuse: m", "refuses DAGMan's own job"),
        ("match: {group: g}, unless: {universe: vanilla}, refuse: m", "refuses DAGMan's own job"),
        ("match: {has: getenv}, refuse: m", "refuses DAGMan's own job"),
        ("set: {request_fpgas: 1, my_macro: 1, RequestMemory: 1}, require: 'Name != \"Arch\"'", None),
        ("match: {universe: scheduler}, refuse: m", None),
        ("match: {user: banned}, refuse: m", None),
        ("unless: {has: [request_memory, log]}, refuse: m", None),
    ],
)
def test_a_policys_own_mistakes_are_warnings(site, rule, warning):
    path = site.write("p.yaml", f"version: 1\nrules:\n  - {{name: r, {rule}}}\n")
    lenient, strict = admin("check", path), admin("check", "--strict", path)
    assert (lenient.status, strict.status) == (0, int(bool(warning)))
    assert (
        lenient.err.startswith(f"{path}:3: warning: ") and warning in lenient.err
        if warning
        else not lenient.err
    )


def test_the_line_that_the_warning_gives_lets_dags_in(site):
    rule = "rules: [{{name: r, {}unless: {{has: request_memory}}, refuse: m}}]"
    remedy = check(site, "version: 1\n" + rule.format("")).err.partition("`match`: ")[2].strip()
    site.write("my.dag", "JOB A a.sub\n")
    dag = [site.real.with_name("condor_submit_dag"), "-no_submit", "-dagman", "/bin/sh", "my.dag"]
    subprocess.run(dag, check=True, capture_output=True)
    assert site.install(rule.format("")).dry_run("my.dag.condor.sub").status == 1
    assert site.install(rule.format(f"match: {{{remedy}}}, ")).dry_run("my.dag.condor.sub").status == 0
    assert admin("check", "--strict", site.policy).status == 0
    assert site.submit("executable = a\nqueue\n").status == 1
