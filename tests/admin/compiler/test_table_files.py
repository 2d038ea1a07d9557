"""Tables as people save them, and with their mistakes."""

import json

import pytest

from condor_submit_shim.admin.compiler import table
from condor_submit_shim.admin.compiler.loading import load_policy
from condor_submit_shim.policy.model import Policy

from support.harness import admin

JOB = 'executable = a\n+Key = "{}"\nqueue\n'
LOOK_UP = "rules: [{name: r, set: {+Value: '{t[job.+Key]}'}}]"
PROJECTS = {"ann": ["p1", "p2"], "Bo": "p3", "cy": "007"}
LIMITS = {"short": 60, "day": 86400, "half": 0.5}
TAGS = {it: it for it in ("a.x", "b.y", "c.z")}


def load(site, name, content, rule="warn: unused"):
    site.write(name, content.encode() if isinstance(content, str) else content)
    return load_policy(
        f"version: 2\ntables: {{t: {name}}}\nrules: [{{name: r, {rule}}}]".encode(), str(site.work / "p.yaml")
    )


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.map", '* ann p1,p2\n# note\n* "Bo" p3\n\n* cy 007', PROJECTS),
        ("t.txt", "\ufeffann\tp1 p2\r\nBo, p3  # note\r\n\r\ncy 007\r\nANN p1,p2\r\n", PROJECTS),
        ("t.txt", "a.x\rb.y\rc.z\rA.X\r", TAGS),
        ("t.txt", "Accounting tags of 2026\n\na.x\nb.y\nc.z\n", TAGS),
        ("t.csv", "tag\na.x\nb.y\nc.z\n", TAGS),
        ("t.csv", "ann,p1,p2\nBo,p3,\ncy,007,\n,,\n", PROJECTS),
        ("t.CSV", '\ufeff"ann";"p1";"p2"\r\nBo;p3;\r\n;;\r\ncy; 007 ;\r\n', PROJECTS),
        ("t.csv", "sep=;\nOur projects;;\n;;\nUser;Project;Project\nann;p1;p2\nBo;p3\ncy;007\n", PROJECTS),
        ("t.csv", "\tflavour\tseconds\n\tshort\t60\n\tday\t86400\n\thalf\t0.5\n", LIMITS),
        ("t.csv", "Flavour;Run time (s)\nshort;60\nday;86\xa0400\nhalf;0,5\n", LIMITS),
        ("t.csv", '```csv\nshort,6.0E+01\nday,"86,400"\nhalf,0.50\n```\n', LIMITS),
        (
            "t.csv",
            "a;1.200,5\nb;1,200,000\nc;192.168.100.200\n",
            {"a": 1200.5, "b": 1200000, "c": "192.168.100.200"},
        ),
        ("t.csv", "Group,Most memory\na,4GB\nb,8GB\n", {"a": "4GB", "b": "8GB"}),
        ("t.csv", "Name,Value\nusers,limit\na,b\n", {"users": "limit", "a": "b"}),
        ("t.txt", "Run times of 2026\nshort: 60\nday = 86400\nhalf;0.5\n", LIMITS),
        ("t.txt", 'ann;p1;p2\n"Bo" : p3\ncy =007\n', PROJECTS),
        ("t.txt", "docker://a:1 x=y\nb c;d\n", {"docker://a:1": "x=y", "b": "c;d"}),
        ("t.txt", "\ufeffa.x\r\nb.y\r\n\ufeffc.z\n", TAGS),
        ("t.csv", "user,project\nann,p1,p2\n\ufeffuser,project\nBo,p3\ncy,007\n", PROJECTS),
        ("t.csv", '# a,"b\nshort,60\nday,86400\nhalf,0.5\n', LIMITS),
        ("t.txt", 'a "4 GB"\nb 100, 200\nc D:\\\n', {"a": "4 GB", "b": [100, 200], "c": "D:\\"}),
        ("t.map", "* cy\n* a x\n* b y\n", {"cy": [], "a": "x", "b": "y"}),
        ("t.json", "\ufeff" + json.dumps(PROJECTS), PROJECTS),
        ("t.json", json.dumps(list(TAGS)), TAGS),
        ("t.yml", "ann: [p1, p2]\nBo: p3\ncy: 007\n", PROJECTS),
        ("t.yaml", "short: 60\nday: 86400\nhalf: 0.5\nshort: 60\n", LIMITS),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(site, name, content, expected):
    loaded = load(site, name, content)
    assert loaded.mistakes == []
    assert dict(Policy(loaded.data).table("t").entries().values()) == expected


@pytest.mark.parametrize(
    ("name", "content", "line", "message"),
    [
        ("t.txt", "a 1\nb 2\nA 3\n", 3, "A has another value on line 1"),
        ("t.json", '{\n"a": 1,\n"a": 2}', 3, "a has another value on line 2"),
        ("t.yaml", "a: 1\na: [1]\n", 2, "a has another value on line 1"),
        ("t.yaml", "a: {b: 1}\n", 1, "not a mapping"),
        ("t.json", '{"a": 1,\n}', 2, "not valid JSON"),
        ("t.json", '{"a": {"b": 1}}', 1, "holds only text, numbers"),
        ("t.csv", 'a,1\nb,"2\n', 2, "not valid CSV"),
        ("t.csv", "a;1\nb;1.200\n", 2, "1.200 depends on the country; write 1200 or 1.2000"),
        ("t.tsv", "a\t1\nb\t1,200\n", 2, "1,200 depends on the country"),
        ("t.csv", "a,1\nb,#DIV/0!\n", 2, "is a spreadsheet's error"),
        ("t.json", '{"a": 1,\n"b": NaN}', 2, "not a number that a ClassAd can hold"),
        ("t.json", '{"a": [1e999]}', 1, "not a number that a ClassAd can hold"),
        ("t.csv", "a,1\n,2\n", 2, "values and no key"),
        ("t.csv", b"a,1\ncaf\xe9,2\n", 2, "save the file as UTF-8"),
        ("t.txt", "a 1\n".encode("utf-16"), 1, "save the file as UTF-8"),
        ("t.map", "* /^a.*/ x\n", 1, "is a pattern"),
        ("t.txt", "a\n" * 16, 1, "more than 5 entries"),
        ("t.yaml", "a: 1\n" * 6, 1, "more than 5 entries"),
        ("t.yaml", "---\n" + "- a\n" * 6, 1, "more than 5 entries"),
        ("t.json", "[1, 2, 3, 4, 5, 6]", 1, "more than 5 entries"),
        ("t.txt", "a\nb\nc\nd\ne\nf", 6, "more than 5 entries"),
    ],
)
def test_a_mistake_in_a_table_is_named_with_its_own_file_and_line(
    site, monkeypatch, name, content, line, message
):
    monkeypatch.setattr(table, "MAX_ENTRIES", 5)
    (mistake,) = load(site, name, content).mistakes
    assert (mistake.file, mistake.line) == (str(site.work / name), line) and message in mistake.message


@pytest.mark.parametrize(
    ("name", "content", "line", "message"),
    [
        ("t.csv", "project,user\np1,ann\n", 1, "with the keys under project and their values under user"),
        ("t.csv", "a,1\nb,n/a\nc,3\n", 2, "the value of b is no number"),
        ("t.csv", "a,1\nb,2\nc,\nd,4\n", 3, "c has no value"),
        ("t.csv", 'a,p1\nb,"p1, p2"\n', 2, "p1, p2 is one value"),
        ("t.csv", "old,3.25\nnew,3.10\n", 2, "3.10 is read as the number 3.1"),
        ("t.yaml", "a: '3.10'\nb: 3.10\n", 2, "3.10 is read as the number 3.1"),
        ("t.txt", "\n", 1, "this file is empty"),
    ],
)
def test_what_may_be_misread_gets_one_warning(site, name, content, line, message):
    loaded = load(site, name, content)
    (warning,) = loaded.warnings
    assert (loaded.mistakes, warning.line) == ([], line) and message in warning.message


SUSPENDED = "match: {user: {in: t}}, refuse: sorry"
BY_USER = "set: {+V: '{t[user]}'}"
AMONG = "match: {job: {+P: {in: 't[user]'}}}, refuse: sorry"
UNCLEAR = [
    (SUSPENDED, "t.txt", "mallory, bob, eve\n", 1, "only mallory is a key"),
    (SUSPENDED, "t.txt", "mallory bob\n", 1, "only mallory is a key"),
    (SUSPENDED, "t.txt", "al\ncy\nmallory; bob\n", 3, "only mallory is a key"),
    (SUSPENDED, "t.txt", "a, b\nc, d\n", 1, "only a is a key"),
    (SUSPENDED, "t.txt", "1001 1002 1003\n1004 1005 1006\n", 1, "only 1001 is a key"),
    (SUSPENDED, "t.txt", "Suspended: a, b\n", 1, "only Suspended is a key"),
    (SUSPENDED, "t.csv", "mallory,bob,eve\n", 1, "only mallory is a key"),
    (SUSPENDED, "t.json", '{"users": ["a", "b"]}', 1, "only users is a key"),
    (SUSPENDED, "t.yaml", "- c\n- a, b\n", 2, "all of a, b would be one key"),
    (SUSPENDED, "t.csv", "mallory bob eve\n", 1, "is no user or group"),
    (SUSPENDED, "t.txt", "mallory, bob, eve\nal\ncy\n", 1, "a heading or an entry"),
    (SUSPENDED, "t.txt", "users\nstaff\n", 1, "a heading or an entry"),
    (SUSPENDED, "t.txt", "- mallory\n", 1, "without a bullet"),
    (SUSPENDED, "t.txt", "1. mallory\n2. bob\n", 1, "without a bullet"),
    (SUSPENDED, "t.txt", "a\n\u201cbob\u201d\n", 2, "only plain double quotes"),
    (SUSPENDED, "t.txt", 'a\n"bob\n', 2, "check its quotes"),
    (SUSPENDED, "t.txt", "a\nbob\u200b\n", 2, "a character that does not show"),
    (SUSPENDED, "t.txt", "a\n=======\nb\n", 2, "finish the merge"),
    (SUSPENDED, "t.csv", "a\nb # spam\n", 2, "a comment needs a line of its own"),
    (BY_USER, "t.txt", "bob 4 GB\n", 1, "4 GB would be a list of two"),
    (BY_USER, "t.csv", "al,2,hours\n", 1, "2 hours would be a list of two"),
    (BY_USER, "t.txt", "a 1\nb 604,800\n", 2, "may be one number or a list"),
    (BY_USER, "t.txt", "b 1,5GB\n", 1, "may be one number or a list"),
    (BY_USER, "t.csv", "a,1\nb,1,200\n", 2, "write a number without commas"),
    (BY_USER, "t.txt", "a 2GB\nbob 4GBcy 8GB\n", 2, "give each key a line"),
    (BY_USER, "t.txt", "a=1\n", 1, "put a space before a value"),
    (BY_USER, "t.csv", "a 1\nb 2\n", 1, "all of a 1 is one key"),
    (BY_USER, "t.csv", "a,1\nb;2\nc,3\n", 2, "use one separator in the whole file"),
    (BY_USER, "t.txt", "a -> x\n", 1, "-> would be a value of a"),
    (BY_USER, "t.txt", "a 4GB;\n", 1, "remove the semicolon"),
    (BY_USER, "t.txt", "a [x, y]\n", 1, "without brackets"),
    (BY_USER, "t.txt", "a x,\n  y\n", 2, "seems to continue the one above"),
    (BY_USER, "t.txt", "a 8GB\n* 4GB\n", 2, "* does not stand for all other keys"),
    (BY_USER, "t.txt", "default unlimited\na 1\nb 2\n", 1, "a heading or an entry"),
    (BY_USER, "t.csv", "old,3.9\nnew,3.10\n", 2, "3.10 is read as the number 3.1"),
    (BY_USER, "t.csv", "project,user\np1,ann\n", 1, "move user there"),
    (BY_USER, "t.csv", "user,memory,note\nann,4GB,new\n", 1, "the column note would be part of each value"),
    (AMONG, "t.csv", "ann;p1,p2\n", 1, "a rule takes it for a list"),
]


@pytest.mark.parametrize(("rule", "name", "content", "line", "message"), UNCLEAR)
def test_what_could_mean_two_things_is_an_error(site, rule, name, content, line, message):
    first = load(site, name, content, rule).mistakes[0]
    assert (first.file, first.line) == (str(site.work / name), line) and message in first.message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "ann,\nbo # spam\n"),
        ("t.txt", "ann physics\nbo chemistry\n"),
        ("t.txt", "ann p1,p2\nbo p3\n"),
        ("t.txt", "key value\nann p1 p2\nbo\n"),
        ("t.map", "* ann p1,p2\n* bo\n"),
        ("t.csv", "ann,too many jobs\nbo\n"),
        ("t.csv", "ann,p1,p2\nbo,p3,p4\n"),
    ],
)
def test_the_keys_of_a_mapping_can_serve_as_a_list(site, name, content):
    loaded = load(site, name, content, SUSPENDED)
    assert (loaded.mistakes, list(loaded.data["tables"]["t"]["entries"])) == ([], ["ann", "bo"])


def test_a_key_without_a_value_is_not_its_own_value(site):
    table = site.write("t.map", "* ann p1\n* bo p2\n* cy\n")
    site.install(f"version: 2\ntables: {{t: {table}}}", LOOK_UP.replace("Key]", "Key][0]"))
    assert [site.submit(JOB.format(it)).ad.value("Value") for it in ("ann", "cy")] == ["p1", None]


@pytest.mark.slow
def test_a_large_table_has_its_own_file_and_is_read_at_reload(site):
    table = site.write("t.txt", "".join(f"Key{n} {n}\n" for n in range(5000)))
    site.install(f"version: 2\ntables: {{t: {table}}}", LOOK_UP)
    assert site.state.stat().st_size < 5000
    assert [site.submit(JOB.format(it)).ad.value("Value") for it in ("key0", "KEY4999", "key5000")] == [
        0,
        4999,
        None,
    ]

    for generation in range(3):
        table.write_text(table.read_text() + f"new{generation} 1\n")
        assert f"{table} has an edit that is not yet in force" in admin("doctor", "--bindir", site.bin).out
        assert site.submit(JOB.format(f"new{generation}")).ad.value("Value") is None
        assert admin("reload", "--bindir", site.bin).status == 0
    stored = sorted(site.bin.glob("*.table-*"))
    assert len(stored) == 2 and site.submit(JOB.format("new2")).ad.value("Value") == 1

    for path in stored:
        path.write_bytes(path.read_bytes().replace(b"new2", b"new9"))
    assert site.submit(JOB.format("new2")).status == 0 and site.records[-1]["event"] == "fault"
    assert "table t is missing or damaged" in admin("doctor", "--bindir", site.bin).out
    assert admin("uninstall", "--bindir", site.bin).status == 0
    assert [path.name for path in site.bin.iterdir()] == ["condor_submit"]
