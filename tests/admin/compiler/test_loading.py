"""Ordinary YAML, included files, and slips that would silently mean something else."""

import pytest

from condor_submit_shim.admin.compiler import loading
from condor_submit_shim.admin.compiler.loading import load_policy

from support.harness import admin


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ordinary_yaml(encoding):
    text = """
version: 2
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
        [("require", (["A && B"], ()), 10)],
    )
    assert loading.load_policy(b"version: 2\nrules:\n", "p.yaml").mistakes == []


def load(rule):
    return load_policy(f"version: 2\ntables: {{t: [a]}}\nrules: [{{name: r, {rule}}}]".encode(), "p")


@pytest.mark.parametrize(
    "text", ["{ job.output }", "{job.+A | user}", '{job.+A|"none"}', '{t["a"]}', "{ user }", "{+A}", "{env.A"]
)
def test_a_misspelt_placeholder_is_an_error(text):
    (mistake,) = load(f"set: {{+X: 'a {text}'}}").mistakes
    assert mistake.message.startswith(f"{text} is no placeholder")


def test_a_test_of_nothing_is_an_error():
    (mistake,) = load("refuse: m, match: {job: {request_memory: {}}}").mistakes
    assert mistake.message.startswith("request_memory has no test; give it a value")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("warn: m, match: {job: {request_memory: '> 4GB'}}", "> 4GB is a glob here; to compare, use above"),
        ("warn: m, match: {expr: request_memory > 5}", "undefined here; did you mean RequestMemory?"),
        ("warn: m, match: {job: {+A: {regex: '^{user}$'}}}", "{user} is plain text in a regular expression"),
        ("warn: m, match: {expr: RequestMemroy > 5}", "did you mean RequestMemory?"),
        ("warn: m, match: {job: {JobClass: x}}", "write +JobClass for the attribute"),
        ("set: {JobClass: x}", "write +JobClass for the attribute"),
        ("warn: m, match: {job: {file: {under: /x}}}", "for every path of the job, write files"),
        ("rewrite: {log: {from: (a), to: $1}}", "for a group, write \\1"),
    ],
)
def test_a_likely_slip_is_a_warning(rule, message):
    loaded = load(rule)
    (warning,) = loaded.warnings
    assert loaded.mistakes == [] and message in warning.message


@pytest.mark.parametrize(
    "rule",
    [
        """set: {+X: '{{job.output}} {{ user }} {"user": 1} { other } {+1}'}""",
        "require: 'member(X, { user }) && member(Y, { t })'",
        "warn: m, match: {expr: '{job.request_memory} > 5 && X == \"request_memory\"'}",
        "warn: m, match: {expr: RequestGpus > RequestFpgas && MY.JobClass == 1, job: {my_macro: x}}",
        "rewrite: {log: {from: 'a{2}', to: $1}}",
    ],
)
def test_what_only_looks_like_one_passes(rule):
    loaded = load(rule)
    assert (loaded.mistakes, loaded.warnings) == ([], [])


def test_a_glob_includes_no_leftovers(tmp_path):
    (tmp_path / "conf.d").mkdir()
    for name in ("a.yaml", "a.yaml~", "#a.yaml#", "a.yaml.rpmsave", "a.yaml.dpkg-old"):
        (tmp_path / "conf.d" / name).write_text("rules: [{name: r, warn: m}]")
    loaded = load_policy(b"version: 2\ninclude: conf.d/*", str(tmp_path / "policy.yaml"))
    assert (loaded.mistakes, len(loaded.data["rules"])) == ([], 1)


JOB = 'executable = a\n+Key = "{}"\nqueue\n'


def include(site, **files):
    for name, text in files.items():
        (path := site.root / "conf.d" / f"{name}.yaml").parent.mkdir(exist_ok=True)
        path.write_text(text)
    site.write_policy(
        "version: 2\ninclude: conf.d/*.yaml\nrules: [{name: main, set: {+X: 0, +Y: '{t[job.+Key]}'}}]"
    )


def test_included_files_add_up_in_name_order(site):
    include(
        site,
        b="\nrules: [{name: b, set: {+X: 2}}]",
        a="tables: {t: t.csv}\nrules: [{name: a, set: {+X: 1}}]",
        empty="# nothing\n",
    )
    (site.root / "conf.d/t.csv").write_text("k,v\n")
    assert admin("install", "--bindir", site.bin, "--policy", site.policy).status == 0
    ad = site.submit(JOB.format("k")).ad
    assert (ad.value("X"), ad.value("Y"), site.records[-1]["rules"]) == (2, "v", ["main", "a", "b"])
    assert site.records[-1]["included"] == {
        it: f"{site.root}/conf.d/{it}.yaml:{line}" for it, line in (("a", 2), ("b", 2))
    }
    assert "now +X = 2  [b at b.yaml:2]" in admin("explain", "job.sub").out

    include(site, c="rules: []")
    assert "conf.d/c.yaml has an edit" in admin("doctor", "--bindir", site.bin).out
    include(site, c="rulez: []")
    assert (
        admin("reload", "--bindir", site.bin).status == 1 and site.submit(JOB.format("k")).ad.value("X") == 2
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("include: other.yaml", "an included file cannot have `include`"),
        ("mode: observe", "an included file cannot have `mode`"),
        ("rulez: []", "did you mean rules?"),
        ("rules: [", "not valid YAML"),
        ("version: 1", "the main policy has version 2"),
        ("tables: {t: [y]}", "t is also defined at"),
        ("tables: {user: [y]}", "a table cannot be called user"),
        ("tables: {u: missing.txt}", "cannot read the table"),
        ("rules: [{name: main, warn: m}]", "policy.yaml:3 is also called main"),
        ("rules: [{name: r, warn: '{tt[user]}'}]", "unknown table tt in {tt[user]}; did you mean t?"),
        ("rules: [{name: r, warn: '{jbo.output}'}]", "did you mean job.KEY?"),
        ("rules: [{name: r, warn: '{t[usr]}'}]", "unknown placeholder {usr}; did you mean user?"),
        ("rules: [{name: r, warn: '{t[user}'}]", "the brackets of the placeholder"),
        ("rules: [{name: r, warn: m, match: {job: {+A: {in: tt}}}}]", "unknown table tt; did you mean t?"),
        ("rules: [{name: r, warn: m, match: {user: {in: tt}}}]", "unknown table tt; did you mean t?"),
        ("rules: [{name: r, warn: m, match: {group: {in: 't[user]'}}}]", "`in` takes only a table's name"),
        ("rules: [{name: r, warn: m, match: {job: {+A: {abov: 1}}}}]", "did you mean above?"),
        ("rules: [{name: r, warn: m, match: {user: {in: tt}}}]", "unknown table tt; did you mean t?"),
        ("rules: [{name: r, warn: m, match: {group: {in: 't[user]'}}}]", "`in` takes only a table's name"),
        ("rules: [{name: r, warn: m, match: {job: {+A: {above: lots}}}}]", "above takes a number"),
        ("rules: [{name: r, warn: m, match: {job: {log: {under: logs}}}}]", "absolute path"),
        ("rules: [{name: r, warn: m, match: {job: {+A: {regex: '(a'}}}}]", "(a is not a regular expression"),
        ("rules: [{name: r, warn: m, match: [{}]}]", "has no condition"),
        (r"rules: [{name: r, rewrite: {log: {from: a, to: '\1'}}}]", "invalid group reference"),
        ("rules: [{name: r, append: {periodic_remove: X}}]", "give it either {or: ...} or {and: ...}"),
        ("rules: [{name: r, append: {output: x}}]", "neither a list nor an expression"),
        ("rules: [{name: r, run: {command: [pick]}}]", "absolute path"),
        ("tests: [{submit: queue, warning: x}]", "expected a warning, and got none"),
    ],
)
def test_a_mistake_in_an_included_file_is_named_there(site, text, message):
    include(site, a="tables: {t: [x]}", b=f"# first\n{text}")
    result = admin("check", site.policy)
    assert (
        result.status == 1 and result.err.startswith(f"{site.root}/conf.d/b.yaml:") and message in result.err
    )
    assert result.err.count("\n") == 1
