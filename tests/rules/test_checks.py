"""The checks, at each level."""

import pytest

from support.harness import PLATFORMS, whole

X86_ELF = b"\x7fELF\2\1".ljust(18, b"\0") + b"\x3e\0"
X86_PE = b"MZ".ljust(60, b"\0") + b"\x40\0\0\0PE\0\0\x64\x86"
ARM_MACH_O = b"\xcf\xfa\xed\xfe\x0c\0\0\x01"
RULES = """
rules:
  - {name: builds, builds: {linux: "{executable}.linux", arm: "{executable}.arm", windows: "{executable}.win"}}
  - {name: x86, match: {executable: b}, run_on: [linux, windows]}
"""
# check: the job, the files beside it, and what the message says
MISTAKES = {
    "unquoted-platform": (
        "executable = a\nrequirements = Arch == Linux",
        {},
        'job.sub:2: `Arch == Linux` never matches a machine; write `OpSys == "LINUX"`',
    ),
    "impossible-platform": (
        'executable = b\nrequirements = HasFoo && TARGET.Arch == "ppc64le"',
        {},
        "job.sub:2: these requirements rule out all that this job may run on: linux (LINUX, X86_64), windows",
    ),
    "crlf-script": (
        "executable = p",
        {"p.linux": b"#!/bin/sh\r\n", "p.win": b"#!/bin/sh\r\n"},
        "job.sub:1: p.linux has Windows line ends, so on linux its interpreter will not be found; run `dos2unix",
    ),
    "wrong-binary": (
        "executable = p",
        {"p.linux": X86_ELF, "p.arm": X86_ELF, "p.win": X86_PE},
        "job.sub:1: p.arm is a binary for another platform (ELF x86_64), so it will not start on arm",
    ),
    "ignored-requirements": (
        "universe = grid\ngrid_resource = batch slurm\nrequirements = Memory > 1\nexecutable = a",
        {},
        "job.sub:3: a grid job of type batch ignores requirements",
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_levels(site, name):
    lines, files, message = MISTAKES[name]
    job = f"{lines}\nqueue\n"
    for file, content in files.items():
        site.write(file, content)

    shown = site.install(PLATFORMS, RULES).on_terminal(job)
    assert shown.status == 0 and shown.err.startswith(f"condor_submit: warning: {message}")
    assert shown.err.endswith(f" [{name}]\n") and shown.err.count("\n") == 1
    piped = site.submit(job)
    assert (piped.status, piped.err) == (0, "") and message in site.records[-1]["warnings"][0]

    refused = site.install(PLATFORMS, RULES, f"checks: {{{name}: refuse}}").submit(job)
    assert (refused.status, refused.out, refused.ads) == (1, "", []) and message in refused.err

    assert site.install(PLATFORMS, RULES, f"checks: {{{name}: off}}").on_terminal(job).err == ""


@pytest.mark.parametrize(
    ("written", "platforms"),
    [
        ("Arch == Linux", ["linux"]),
        ("TARGET.OpSys == WINDOWS", ["windows"]),
        ('Arch == "LINUX" && Arch =?= AARCH64', ["arm"]),
        ('(linux == OpSys || OpSys == Windows) && OpSys == "x86_64"', ["linux", "windows"]),
    ],
)
def test_an_unquoted_platform_is_fixed(each_site, written, platforms):
    each_site.install("checks: {unquoted-platform: fix}")
    for key in ("requirements = ", "r = {}\nrequirements = $(r) && "):
        result = each_site.on_terminal(f"executable = a\n{key.format(written)}({written})\nqueue\n")
        assert (list(result.ad.runs()), result.err) == (platforms, "")


WRONG_NAMES = {
    'Arch == "ARM64"': 'Arch == "aarch64"',
    'TARGET.Arch != "amd64"': 'TARGET.Arch != "X86_64"',
    'OpSys =?= "Linux"': 'OpSys =?= "LINUX"',
    'OpSys == "Ubuntu"': 'OpSysName == "Ubuntu"',
    'OpSys == "RHEL8"': 'OpSysAndVer == "RedHat8"',
    "OpSysAndVer == AlmaLinux9": 'OpSysAndVer == "AlmaLinux9"',
    "OpSysShortName == rocky": 'OpSysShortName == "Rocky"',
    'OpSysMajorVer >= "9"': "OpSysMajorVer >= 9",
    "x86_64-v3 <= Microarch": '"x86_64-v3" <= Microarch',
    'Microarch == "x86-64-v3"': 'Microarch == "x86_64-v3"',
    'Arch == "x86_64-v4"': 'Microarch == "x86_64-v4"',
}
RIGHT_NAMES = [
    'OpSys == "macOS" && Arch == "arm64"',
    'Arch == "arm64" || Arch == "aarch64"',
    'OpSysName == "Windows" && OpSysShortName =?= "Win10" && OpSysAndVer >= "Debian" && OpSysMajorVer == 9',
    'toLower(Arch) == "linux" || OpSysAndVer == WantedSystem || Arch == "x86_64"',
]


@pytest.mark.parametrize("key", ["requirements", "+remote_requirements"])
def test_the_usual_wrong_names(site, key):
    site.write("rows", "\n".join([*WRONG_NAMES, *RIGHT_NAMES]))
    job = f"executable = a\n{key} = HasFoo && ($(test))\nqueue test from rows\n"
    site.install("rules: []").submit(job)
    found = [it.split("`")[1::2] for it in site.records[-1]["warnings"]]
    assert found == [list(pair) for pair in WRONG_NAMES.items()]
    mended = site.install("checks: {unquoted-platform: fix}").submit(job).ads
    for ad, meant in zip(mended, [*WRONG_NAMES.values(), *RIGHT_NAMES]):
        assert f"({meant})" in whole(ad)[key.removeprefix("+")]
    assert len(mended) == len(WRONG_NAMES) + len(RIGHT_NAMES)


@pytest.mark.parametrize(
    ("lines", "mistake", "check"),
    [
        ('requirements = OpSys == "LINUX"', "requirements = OpSys == LINUX", "unquoted-platform"),
        ('requirements = Name != "Arch == Linux"', "requirements = Arch == Linux", "unquoted-platform"),
        ('requirements = Arch == split("a.b", ".")[1]', "requirements = Arch == X86_64", "unquoted-platform"),
        (
            '+Linux = "LINUX"\nrequirements = OpSys == Linux',
            "requirements = OpSys == Windows",
            "unquoted-platform",
        ),
        (
            'requirements = Arch == "ppc64le" || HasEmulator',
            'requirements = Arch == "ppc64le" && HasEmulator',
            "impossible-platform",
        ),
        ('requirements = regexp("ppc", Arch)', 'requirements = Arch == "ppc"', "impossible-platform"),
        ("requirements = false", 'requirements = Arch == "none"', "impossible-platform"),
        (
            "universe = grid\ngrid_resource = condor s p\nrequirements = HasFoo",
            "grid_resource = batch pbs",
            "ignored-requirements",
        ),
        (
            "universe = grid\ngrid_resource = batch pbs\nrequirements = (true)",
            "requirements = HasFoo",
            "ignored-requirements",
        ),
    ],
)
def test_no_false_warning(site, lines, mistake, check):
    """Each differs from a mistake in one respect. The last line shows that the checks did look."""
    site.install(PLATFORMS, RULES)
    result = site.on_terminal(f"executable = b\n{lines}\nqueue\n")
    (record,) = site.records
    assert (result.status, len(result.ads), result.err) == (0, 1, "")
    assert (record["event"], record["rules"], record["warnings"]) == ("handed-over", ["builds", "x86"], [])
    assert site.on_terminal(f"executable = b\n{lines}\n{mistake}\nqueue\n").err.endswith(f"[{check}]\n")


@pytest.mark.parametrize(
    ("content", "wrong"), [(X86_PE, "linux"), (X86_ELF, "windows"), (ARM_MACH_O, "linux windows")]
)
def test_one_binary_for_several_platforms(site, content, wrong):
    site.install(PLATFORMS, RULES).write("b", content)
    site.submit("executable = b\nqueue\n")
    assert [it.split(" start on ")[1].split(";")[0] for it in site.records[-1]["warnings"]] == wrong.split()


def test_an_executable_beside_the_file(each_site):
    site = each_site.install()
    site.script("node/run.sh", "node/a")
    site.write("node/a.sub", "executable = run.sh\noutput = $(executable).out\nqueue\n")
    assert site.same_as_bare("node/a.sub").status == 1
    assert "node/a.sub:1: run.sh is looked for" in site.records[-1]["warnings"][0]
    assert "write `executable = node/run.sh`" in site.records[-1]["warnings"][0]

    result = site.install("checks: {executable-beside-file: refuse}").dry_run("node/a.sub")
    assert (result.status, result.out) == (1, "")

    ad = site.install("checks: {executable-beside-file: fix}").dry_run("node/a.sub").ad
    assert (ad.value("Cmd"), ad.value("Out")) == (str(site.work / "node/run.sh"), "run.sh.out")
    site.write("node/b.sub", "executable = a\nqueue\n")
    assert site.dry_run("node/b.sub").ad.value("Cmd") == str(site.work / "a")


def test_a_file_inside_an_image_is_not_judged(site):
    site.install(PLATFORMS, "rules: [{name: r, run_on: arm}]")
    for lines, warns in {
        "container_image = docker://x\ntransfer_executable = false": False,
        "": True,
    }.items():
        assert ("[wrong-binary]" in site.on_terminal(f"executable = /bin/sh\n{lines}\nqueue\n").err) == warns
