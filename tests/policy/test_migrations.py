"""What a release has stored opens whole."""

import json
import shutil
import subprocess
import sys
from dataclasses import astuple

import pytest

from condor_submit_shim.admin.compiler.loading import load_policy
from condor_submit_shim.admin.installation.launcher import PACKAGE
from condor_submit_shim.admin.jobs.ads import ads_in
from condor_submit_shim.admin.jobs.record import record_of
from condor_submit_shim.policy import compiled
from condor_submit_shim.policy.migrations import audit_record

from support.harness import PLATFORMS, admin, admin_json
from support.released import RELEASED, restore, unpack_source, use_launcher
from support.transforms import CONDOR_SUBMIT, Export, differences

RELEASES = sorted(RELEASED.iterdir())
JOB = "executable = a\n+Y = 1\nqueue\n"


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("reloaded", [False, True])
def test_an_old_policy_and_compiled_copy(site, release, reloaded):
    restore(site, release, reloaded)
    ad = site.submit("executable = a\narguments = Z:\\x\nrequirements = OpSys == Linux\nqueue\n").ad
    names = ("AcctGroup", "SubmitHost", "Text", "Sum", "RequestMemory", "Args")
    assert [ad.value(name) for name in names] == [
        "fixed",
        "ap1.example.org",
        "on ap1.example.org",
        2,
        1024,
        "/z/x",
    ]
    assert ad.runs() == {"linux": "a", "arm": "a.aarch64"}
    assert "no longer" in site.submit("executable = b\nqueue\n").err


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name)
@pytest.mark.parametrize("reloaded", [False, True])
def test_what_came_with_format_2(site, release, reloaded):
    restore(site, release, reloaded)
    job = """
        executable = a
        request_memory = 8GB
        request_cpus = 4
        notify_user = someone
        +Class = "day"
        +Image = "old/x"
        +Tag = "tag{}"
        queue
    """
    result = site.submit(job.format(209), env={"NAMED": "1", "WIDTH": "7"})
    names = ("Runtime", "RequestMemory", "Environment", "NotifyUser", "Image", "Named")
    assert [result.ad.value(name) for name in names] == [86400, 4096, "WIDE=7", None, "new/x", True]
    assert "Dry-Run" not in result.out  # -terse
    assert "tag210 is no tag [tag]" in site.submit(job.format(210)).err


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_migrated_copy_has_the_rules_that_its_policy_gives_today(release):
    def comparable(rules):
        return [rule | {"file": None} for rule in rules]

    migrated = compiled.load(str(release / "compiled")).data["policy"]
    today = load_policy((release / "policy.yaml").read_bytes(), str(release / "policy.yaml")).data
    assert migrated.keys() - {"at_schedd"} == today.keys()  # which is worked out for the host
    assert comparable(migrated["rules"]) == comparable(today["rules"])


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_a_pip_upgrade_keeps_the_policy_in_force(site, version):
    """pip replaces the sources, and leaves the launcher, the compiled copy and our cache of bytecode."""
    library = unpack_source(site.root / "library")

    def tool(*words):
        command = [sys.executable, "-m", "condor_submit_shim.admin", *words]
        return subprocess.check_output(command, cwd=library, text=True, stderr=subprocess.DEVNULL)

    rules = [{"name": f"r{n}", "match": {"executable": f"p{n}"}, "refuse": "no"} for n in range(30)]
    rules += [{"name": "arm", "require": 'Arch == "aarch64"', "set": {"+X": "{job.+Y}"}}]
    site.write_policy(f"version: {version}\nrules: {json.dumps(rules)}")
    tool("install", "--policy", site.policy)
    assert tool("--version") == "condor-submit-shim 2.0.0\n"
    before = site.submit(JOB)
    assert list(before.ad.runs()) == (["arm"] if version == 1 else [])

    for path in (library / PACKAGE.name).rglob("*.py"):
        path.unlink()
    shutil.copytree(
        PACKAGE, library / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
    )
    assert site.submit(JOB) == before and site.submit("executable = p29\nqueue\n").err.endswith("no [r29]\n")
    assert [json.loads(tool("reload", "--json"))["changed"] for _ in range(2)] == [True, False]
    assert site.submit(JOB) == before and site.state.read_bytes().startswith(compiled.MAGIC)


@pytest.mark.parametrize("command", ["install", "reload"])
@pytest.mark.parametrize("release", RELEASES[:2], ids=lambda path: path.name)
def test_doctor_finds_a_launcher_from_before_2_0_0_and_it_is_replaced(site, release, command):
    use_launcher(site.install("rules: [{name: r, set: {+X: 1}}]"), release / "launcher")
    assert "went through without the policy" in admin("doctor").out
    assert admin_json(command)[1]["changed"] and site.submit(JOB).ad.value("X") == 1


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.name)
@pytest.mark.parametrize("words", [None, ["--refresh"], ["--previous"]], ids=str)
def test_what_came_with_3_0_0_and_its_kept_source(site, release, words):
    restore(site, release, reloaded=False)
    use_launcher(site, release / "launcher")
    assert words is None or admin("reload", *words).status == 0
    ad = site.submit('executable = a\n+Zone = "T2_X"\n+Class = "day"\nqueue\n').ad
    assert (ad.value("Runtime"), ad.value("Tier"), ad.value("Half")) == (
        (86400, None, None) if words == ["--previous"] else (86400, 2, 512)
    )


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.name)
def test_the_stamps_of_the_shim_and_of_the_schedd(release):
    with open(release / "jobs.ads") as file:
        ours, theirs = map(record_of, ads_in(file, None, "jobs.ads"))
    for record, way, memory in ((ours, "shim", "9GB"), (theirs, "bindings", "9216MB")):
        assert (record.way, record.forged, record.rules) == (way, "", ["charge", "cap", "system", "soon"])
        assert {astuple(entry)[:4] for entry in record.entries} >= {
            ("charge", "change", "accounting_group", ""),
            ("cap", "change", "request_memory", memory),
            ("cap", "warning", "", ""),
            ("system", "clause", "requirements", ""),
            ("soon", "change", "+Next", ""),
            ("soon", "refusal", "", ""),
        }
    assert [entry.rule for entry in ours.entries if entry.kind == "undecided"] == ["size"]


# Format 1


@pytest.mark.parametrize(
    "text", ["{job.+Y}", "{{job.+Y}}", "{t[user]}", "{user|group}", "{ user }", "{+A}", "{env.A", "{a-b}"]
)
def test_braces_around_more_than_one_word_are_text(site, text):
    rule = {"name": "r", "set": {"+X": text + " {host} {{host}}", "+L": {"expr": "{jobs}"}}}
    ad = (
        site.install(f"version: 1\nsubmit_host: h\ntables: {{t: [a]}}\nrules: [{json.dumps(rule)}]")
        .submit(JOB)
        .ad
    )
    assert (ad.value("X"), ad["L"]) == (text + " h {host}", "{ jobs }")


@pytest.mark.parametrize(
    "action", ["require: {}", "append: {{requirements: {{and: {}}}, periodic_hold: {{or: A}}}}"]
)
@pytest.mark.parametrize(
    ("clause", "runs"),
    [
        ('Arch == "aarch64"', ["arm"]),
        ('"AARCH64" == TARGET.arch && HasFileTransfer', ["arm"]),
        ('Arch =?= "aarch64" || Arch is "X86_64"', ["linux", "arm"]),
        ('OpSys == "WINDOWS" || Arch == "aarch64"', ["arm", "windows"]),
        ('OpSysAndVer == "Debian13" || OpSys == "WINDOWS"', ["windows"]),
        ('member(Arch, {"aarch64", "ppc64le"})', ["arm"]),
        ('regexp("^(aarch|arm)", Arch) && Banned =!= true', ["arm"]),
        ('toLower(Arch) == "aarch64"', ["arm"]),
        ('OpSys == "WINDOWS" && Arch != "ppc64le"', ["windows"]),
        ('Arch == "aarch64" && OpSys != "macOS"', ["arm"]),
        ('Arch != "ppc64le"', ["linux"]),
        ('OpSys isnt "macOS" && TARGET.Arch =!= "INTEL"', ["linux"]),
        ('!(Arch == "ppc64le" || Arch == "INTEL")', ["linux"]),
        ('(Arch == "ppc64le") =!= true', ["linux"]),
        ('Arch != "ppc64le" || (Arch == "ppc64le" && HasEmulator)', ["linux"]),
        ('(Arch != "ppc64le" || HasEmulator) && HasFileTransfer', ["linux"]),
        ('ifThenElse(Arch == "ppc64le", HasEmulator, true)', ["linux"]),
        ('stringListMember(Arch, "ppc64le,INTEL") == false', ["linux"]),
    ],
)
def test_a_clause_that_picks_a_platform_sends_the_job_there_and_others_narrow(site, action, clause, runs):
    rules = f"rules: [{{name: r, mandatory: true, {action.format(json.dumps(clause))}}}]"
    ad = site.install("version: 1", PLATFORMS, rules).submit(JOB).ad
    schedd = Export(site)
    assert list(ad.runs()) == list(schedd.submit(JOB).runs()) == runs
    assert not differences(schedd.transform(ad, method=CONDOR_SUBMIT), ad)
    assert ("no longer tied to the submit host's" in admin("check").err) == (runs != ["linux"])


# Audit records


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_old_records_are_reported(release):
    status, answer = admin_json("report", release / "audit.jsonl")
    assert (status, answer["unreadable"]) == (0, 0)
    assert answer["events"] == {"handed-over": 3, "opted-out": 1, "refused": 2, "fault": 1}
    assert {(it["rule"], it["outcome"]): it["submissions"] for it in answer["details"] if it["messages"]} == {
        ("no-b", "refused"): 2,
        ("never-b", "refused"): 2,
        ("soon", "would_refuse"): 1,
        ("unquoted-platform", "warned"): 2,
        ("no-b", "undecided"): 1,
        ("never-b", "undecided"): 1,
    }


def test_the_kind_of_each_message_of_release_1_0_0():
    unsure = "the shim cannot know a random value"
    for event, kinds in [
        (
            "refused",
            {"no [r]": "refusal", "j:1: odd [crlf-script]": "warning", "would refuse: x [t]": "note"},
        ),
        ("refused", {f"{unsure}; this site refuses such jobs [u]": "refusal", f"{unsure} [u]": "undecided"}),
        ("handed-over", {"the shim cannot read the jobs: j:1 is not a submit command [on_error]": "note"}),
        ("handed-over", {"this DAG sets X itself [dag_nodes]": "note", "V is ignored [opt_out]": "note"}),
    ]:
        assert audit_record({"event": event, "warnings": list(kinds)})["kinds"] == list(kinds.values())
