"""`check`: its errors, its warnings and `--against`."""

import pytest

from support.harness import admin, admin_json


def test_checks_json_has_warnings(site):
    site.write("p.yaml", "version: 2\nrules:\n  - {name: r, set: {max_retires: 1}}\n")
    status, answer = admin_json("check", "p.yaml")
    assert (status, answer["ok"], answer["errors"]) == (0, True, [])
    message = "max_retires is no submit command; did you mean max_retries?"
    assert answer["warnings"] == [{"file": "p.yaml", "line": 3, "message": message}]
    status, strict = admin_json("check", "p.yaml", "--strict")
    assert (status, strict["ok"], strict["warnings"]) == (1, False, answer["warnings"])
    assert "--against takes a folder" in admin_json("check", "p.yaml", "--against", "nowhere")[1]["failure"]


def test_every_mistake_at_once(site):
    result = site.check(
        """
        version: 2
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


BOMB = "version: 2\nx-0: &a0 [a, a]\n" + "".join(
    f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "p.yaml:1: the policy is empty"),
        ("rules: []\n", "p.yaml:1: the policy needs the key version"),
        ("version: 3\nnew_key: 1\n", "p.yaml:1: version 3 is newer than this condor-submit-shim"),
        ("version: 2\nrules:\n\t- name: x\n", "indent with spaces, not tabs"),
        ('version: 1\naudit: "C:\\logs"\n', "put text with backslashes in single quotes"),
        (b"version: 2\n# caf\xe9\n", "p.yaml:2: this is not text"),
        ("version: 2\nrules: [{name: r, require: 'A) || (B'}]", "is not a ClassAd expression"),
        ("version: 2\nrules: [{name: r, require: 'Owner == {user}'}]", "belongs inside a string"),
        ("version:\xa02\nmode: observe\n", "line 1 has a no-break space"),
        ("```yaml\nversion: 2\n```\n", "remove the Markdown fence"),
        ("version: 2\nrules: &r [*r]", "stands inside what it names"),
        ("version: 2\nx-: " + "[" * 60, "nested more than 50 deep"),
        ("version: 2\n" + "#" * (1 << 20), "larger than 1 MiB"),
        (BOMB, "with its aliases this file has over 200000 values"),
    ],
    ids=range(14),
)
def test_one_clear_error(site, content, message):
    result = site.check(content)
    assert result.status == 1 and message in result.err and result.err.count("\n") == 1, result.err


def test_against_a_folder(site):
    rules = "rules: [{name: all, set: {+X: 1}}, {name: no-b, mode: observe, match: {executable: b}, refuse: retired}]"
    site.write("p.yaml", "version: 2\n" + rules)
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
            "default: {request_memroy: 2}",
            "request_memroy asks for a custom resource, which no machine may have; did you mean request_memory?",
        ),
        ("set: {max_retires: 1}", "max_retires is no submit command; did you mean max_retries?"),
        ("match: {has: 'accounting_group = x'}, set: {+X: 1}", "`has: accounting_group = x` can never hold"),
        ("match: {has: acounting_group}, set: {+X: 1}", "did you mean accounting_group?"),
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
    path = site.write("p.yaml", f"version: 2\nrules:\n  - {{name: r, {rule}}}\n")
    lenient, strict = admin("check", path), admin("check", "--strict", path)
    assert (lenient.status, strict.status) == (0, int(bool(warning)))
    assert (
        lenient.err.startswith(f"{path}:3: warning: ") and warning in lenient.err
        if warning
        else not lenient.err
    )
