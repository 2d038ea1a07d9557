"""`builds`, judged by evaluating the job's ad against machine ads."""

import pytest

from support.harness import CONTAINERS, PLATFORMS, TAGS
from support.hosts import several_queues

AB = "executable = $(e)\n{}\nqueue e in a b\n"
JOB = "executable = a\n{}\nqueue\n"


TWO_BUILDS = "rules: [{name: r, match: {executable: a}, builds: {linux: a.x86, arm: a.arm}}]"
COUNTED = ("ExecutableSize", "ImageSize", "DiskUsage", "TransferInputSizeMB")


@pytest.mark.parametrize(
    "lines", ["", "transfer_input_files = data, d\ninput = data", "image_size = 7\ndisk_usage = 8"]
)
def test_the_largest_build_is_counted(each_site, lines):
    for name, size in {"a.x86": 1, "a.arm": 5_000_000, "data": 2_000_001, "d/one": 1025, "d/two": 1}.items():
        each_site.write(name, b"x" * size)
    ours = each_site.install(PLATFORMS, TWO_BUILDS).submit(AB.format(lines)).ads
    for ad, program in zip(ours, ("a.arm", "b")):
        expected = each_site.alone(program, lines)
        assert [ad.get(name) for name in COUNTED] == [expected.get(name.lower()) for name in COUNTED]
    assert len(ours) == 2


BUILDS = """
rules:
  - name: povray
    match: {executable: "povray*"}
    builds: {linux: "{executable}.x86", arm: "{stem}-{arch}", windows: "{executable}.{opsys}.exe"}
"""
BOTH = {"linux": "povray.x86", "windows": "povray.WINDOWS.exe"}
OTHER = {"linux": "other"}
SIZES = {"Cmd", "Requirements", "ExecutableSize", "ImageSize", "DiskUsage", "TransferInputSizeMB"}


@pytest.fixture
def povray(each_site):
    each_site.install(PLATFORMS, BUILDS).script(*BOTH.values())
    return each_site


def test_the_shipped_example(each_site):
    each_site.install().script("povray.LINUX.aarch64", "povray.WINDOWS.X86_64")
    result = each_site.submit("executable = povray\nqueue\n")
    assert result.ad.runs() == {"arm": "povray.LINUX.aarch64", "windows": "povray.WINDOWS.X86_64"}
    assert result.err == ""


@pytest.mark.parametrize("name", ["povray.$$(OpSys).$$(Arch)", "$$(OpSys)/$$(Arch)/povray"])
def test_the_shipped_policy_serves_the_line_that_users_write(each_site, name):
    platforms = {"linux": ("LINUX", "X86_64"), "arm": ("LINUX", "aarch64")}
    files = {
        key: name.replace("$$(OpSys)", it[0]).replace("$$(Arch)", it[1]) for key, it in platforms.items()
    }
    each_site.install().script(*files.values())
    runs = each_site.submit(f"executable = {name}\nqueue\n").ad.runs()
    assert runs == {key: file.rpartition("/")[2] for key, file in files.items()}


@pytest.mark.parametrize(
    "lines",
    [
        "executable = /usr/bin/povray\ntransfer_executable = false",
        "executable = /opt/$$(Arch)/sim\n+TransferExecutable = false",
        "executable = povray\ntransfer_executable = False\nuniverse = container\ncontainer_image = docker://x",
        "executable = /usr/bin/povray\nuniverse = docker\ndocker_image = x",
    ],
)
def test_the_shipped_policy_leaves_a_program_that_is_not_sent(each_site, lines):
    each_site.install().script("povray.LINUX.X86_64", "povray.WINDOWS.X86_64")
    each_site.write("job.sub", f"{lines}\nqueue\n")
    each_site.same_as_bare("job.sub", changed=TAGS)
    assert not each_site.records[-1]["warnings"]


def test_whether_an_absolute_path_is_in_the_image_is_as_htcondor_has_it(each_site):
    each_site.install(PLATFORMS, TWO_BUILDS).script("a.x86")
    job = f"executable = {each_site.work}/a\nuniverse = docker\ndocker_image = x\nqueue\n"
    is_sent = each_site.submit(job, bare=True).ad.value("TransferExecutable") is not False
    assert each_site.submit(job).ad.value("Cmd").endswith(".x86") == is_sent


ELF = b"\x7fELF\2\1".ljust(18, b"\0")


@pytest.mark.parametrize(
    ("content", "own"),
    [(ELF + b"\x3e\0", ["linux"]), (ELF + b"\xb7\0", ["arm"]), (b"#!/bin/sh\n", ["linux"]), (b"a note", [])],
)
def test_the_named_file_stays_the_build_for_its_own_platform(site, content, own):
    site.install().script("povray.WINDOWS.X86_64")
    site.write("povray", content)
    runs = site.submit("executable = povray\nqueue\n").ad.runs()
    assert runs == {**dict.fromkeys(own, "povray"), "windows": "povray.WINDOWS.X86_64"}


@pytest.mark.parametrize(
    ("arches", "platforms"), [(["aarch64"], ["arm"]), (["aarch64", "X86_64"], ["linux", "arm"])]
)
def test_a_script_stays_the_build_wherever_the_user_has_sent_it(site, arches, platforms):
    site.install().script("povray", "povray.WINDOWS.X86_64")
    requirements = " || ".join(f'Arch == "{arch}"' for arch in arches)
    runs = site.submit(f"executable = povray\nrequirements = {requirements}\nqueue\n").ad.runs()
    assert [name for name in runs if runs[name] == "povray"] == platforms


def test_a_job_for_a_platform_that_the_policy_does_not_know_is_left_alone(site):
    site.install().script("povray.WINDOWS.X86_64")
    site.write("povray", ELF + b"\x15\0")
    site.write("job.sub", 'executable = povray\nrequirements = Arch == "ppc64le"\nqueue\n')
    assert site.same_as_bare("job.sub").ad.value("Cmd") == str(site.work / "povray")


def test_the_named_file_keeps_a_platform_that_the_rule_does_not_list(site):
    site.install(PLATFORMS, "rules: [{name: r, builds: {windows: '{executable}.exe'}}]").script("a.exe")
    assert site.submit("executable = a\nqueue\n").ad.runs() == {"linux": "a", "windows": "a.exe"}


@pytest.mark.parametrize(
    ("lines", "platforms"),
    [
        ("container_image = x.sif", ["linux"]),
        ("container_image = tree", ["linux"]),
        ('+SingularityImage = "/cvmfs/x"', ["linux"]),
        ("container_image = x.sif\n+Anywhere = 1", ["linux", "arm"]),
        ('container_image = x.sif\nrequirements = Arch == "aarch64"', ["arm"]),
        ("container_image = docker://x", ["linux", "arm"]),
        ("universe = docker\ndocker_image = x", ["linux", "arm"]),
        ("container_image = x.$$(Arch).sif", ["linux", "arm"]),
    ],
)
def test_an_image_keeps_a_job_where_it_can_run(povray, lines, platforms):
    povray.switch_to(PLATFORMS, BUILDS + "  - {name: all, match: {has: +Anywhere}, run_on: [linux, arm]}\n")
    povray.script("povray-aarch64", "x.sif", "tree/bin")
    ad = povray.submit(f"executable = povray\n{lines}\nqueue\n").ad
    assert list(ad.runs(**CONTAINERS)) == platforms


LEVELS = """
platforms:
  windows: {opsys: WINDOWS, arch: X86_64}
  arm: {opsys: LINUX, arch: aarch64}
  v4: {opsys: LINUX, arch: X86_64, require: 'TARGET.Microarch >= "x86_64-v4"'}
  v3: {opsys: LINUX, arch: X86_64, require: 'TARGET.Microarch >= "x86_64-v3"'}
  big: {opsys: LINUX, arch: X86_64, require: TARGET.TotalCpus > 64 && TARGET.HasLibrary}
  linux: {opsys: LINUX, arch: X86_64}
rules:
  - {name: r, builds: {windows: a.windows, arm: a.arm, v4: a.v4, v3: a.v3, big: a.big, linux: a.linux}}
  - {name: old, match: {has: +Old}, require: 'TARGET.Microarch == "x86_64-v2"'}
"""
FIRST_THAT_FITS = {
    "true": "windows",
    'OpSysAndVer == "AlmaLinux9" && Memory > 5': "arm",
    'Microarch >= "x86_64-v2"': "v4",
    'Microarch == "x86_64-v3"': "v3",
    '(Memory > 5 && "x86_64-v4" > TARGET.Microarch) || false': "v3",
    "Microarch == Level": "v3",
    'regexp("v[23]$", Microarch) && HasFoo =?= true': "v3",
    'member(TARGET.Microarch, {"x86_64-v1", "x86_64-v2"})': "big",
    'split(Microarch, "-")[1] == "v2" && TotalCpus <= 64': "linux",
    'stringListMember(Microarch, "x86_64-v2") && !HasLibrary': "linux",
    'toLower(OpSys) == "linux"': "arm",
}


def test_a_spooled_job_gets_the_first_build_that_its_requirements_can_match(site):
    site.install(LEVELS).script(*(f"a.{name}" for name in ("windows", "arm", "v4", "v3", "big", "linux")))
    site.write("rows", "\n".join(FIRST_THAT_FITS))
    job = 'executable = a\n+Level = "x86_64-v3"\nrequirements = $(test)\nqueue test from rows\n'
    builds = [path.rpartition(".")[2] for path in site.submit(job, "-spool").values("Cmd")]
    assert dict(zip(FIRST_THAT_FITS, builds)) == FIRST_THAT_FITS and not site.records[-1]["warnings"]
    assert site.submit(JOB.format("+Old = 1"), "-spool").ad.value("Cmd").endswith("a.big")


def test_a_level_that_has_no_build_is_warned_of(site):
    site.install(LEVELS).script("a.v3")
    site.write("a", "no program")
    for level, warns in {"v2": True, "v4": False}.items():
        result = site.on_terminal(JOB.format(f'requirements = Microarch == "x86_64-{level}"'))
        assert ("[impossible-platform]" in result.err) == warns


def test_a_job_without_builds_is_left_alone(site):
    site.install().script("povray")
    site.write("job.sub", "executable = povray\nqueue\n")
    assert site.same_as_bare("job.sub", changed=TAGS).ad.runs() == {"linux": "povray"}


@pytest.mark.parametrize(
    "description",
    [
        several_queues("executable = povray\nqueue\nexecutable = other\nqueue\nexecutable = povray\nqueue\n"),
        several_queues("executable = $(p)\np = povray\nqueue\np = other\nqueue\np = povray\nqueue\n"),
        "executable = $(p)\nqueue p in (povray other povray)\n",
        "queue executable in (povray other povray)\n",
        "executable = $Fn(p)\nqueue p in (povray.1-2 other.3 povray.4)\n",
        "cmd = $(p)\nqueue p from [1:] rows\n",
        "executable = $CHOICE(Process,povray,other,povray)\nqueue 3\n",
        several_queues("executable = $(p)\nqueue p in (povray)\nqueue p in (other povray)\n"),
    ],
)
def test_only_the_matching_jobs_change_and_the_clusters_stay(povray, description):
    povray.script("povray")  # so that the bare binary has something to compare with
    povray.write("rows", "other\npovray\nother\npovray\n")
    povray.write(
        "job.sub", "output = $(executable).out\nlog = $Fn(output)\nrequirements = Cpus > 0\n" + description
    )
    ads = povray.same_as_bare("job.sub", changed=SIZES).ads
    assert [ad.runs() for ad in ads] == [BOTH, OTHER, BOTH]
    assert [ad["Requirements"].count("WINDOWS") for ad in ads] == [1, 0, 1]


@pytest.mark.several_queues
def test_jobs_that_differ_on_stdin_and_under_the_users_append(povray):
    description = "executable = povray\nqueue\nexecutable = other\nqueue\n"
    ads = povray.dry_run("-terse", "-a", "requirements = Red", "-", input=description).ads
    assert [ad.runs(Red=True) for ad in ads] == [BOTH, OTHER]
    assert [ad.runs(Red=False) for ad in ads] == [{}, {}]


def test_rows_from_stdin(povray):
    povray.write("job.sub", "executable = $(p)\n")
    result = povray.dry_run("job.sub", "-queue", "p", "from", "-", input="povray\nother\n")
    assert [ad.runs() for ad in result.ads] == [BOTH, OTHER]


@pytest.mark.parametrize("words", [["job.sub"], ["/dev/null", "executable=$(p)"]])
@pytest.mark.slow
def test_a_table_too_large_for_an_argument(site, words):
    site.install(PLATFORMS, BUILDS).script(*BOTH.values())
    site.script("an-other")  # not a name that a macro could have, so rows are looked up by number
    names = ["povray" if number % 7 == 0 else "an-other" for number in range(31_000)]
    site.write("rows", "\n".join(names))
    site.write("job.sub", "executable = $(p)\n")
    ads = site.dry_run(*words, "-queue", "p", "from", "rows").ads
    assert ["$$" in ad["Cmd"] for ad in ads] == [name == "povray" for name in names]
    assert ads[0].value("JobSubmitFile") == words[0]


@pytest.mark.parametrize("words", [["-spool"], ["-a", "copy_to_spool = true"]])
def test_a_spooled_job_names_one_real_file(povray, words):
    ad = povray.submit("executable = povray\nqueue\n", *words).ad
    assert ad.runs() == {"linux": "povray.x86"} and "$$" not in ad["Cmd"]


def test_run_on_a_platform_without_a_build_keeps_the_executable(povray):
    povray.switch_to(PLATFORMS, BUILDS + "  - {name: arm, run_on: [arm]}\n").script("povray")
    assert povray.submit("executable = povray\nqueue\n").ad.runs() == {"arm": "povray"}
    assert povray.records[-1]["event"] == "handed-over"


def test_no_file_is_looked_for_if_none_is_sent(povray):
    ad = povray.submit("executable = /opt/povray.bin\ntransfer_executable = false\nqueue\n", "-spool").ad
    assert ad.runs() == {
        "linux": "povray.bin.x86",
        "arm": "povray-aarch64",
        "windows": "povray.bin.WINDOWS.exe",
    }
    assert ad.value("Cmd").startswith("/opt/")


def test_a_folder_with_an_odd_name(povray):
    povray.script(*(f'my "dir" $(x)/{name}' for name in BOTH.values()))
    ad = povray.submit('executable = my "dir" $(DOLLAR)(x)/povray\nqueue\n').ad
    assert ad.runs() == BOTH and '/my "dir" $(x)/' in ad.value("Cmd")


def test_an_interactive_job_is_left_alone(site):
    site.install(PLATFORMS, BUILDS).script(*BOTH.values())
    site.record_instead()
    site.write("job.sub", "executable = povray\nqueue\n")
    assert site.run("-interactive", "job.sub").out == "-interactive\0job.sub\0"


def test_as_written(each_site):
    site = each_site.install(PLATFORMS, "rules: [{name: r, builds: as-written}]")
    site.script("p.LINUX.aarch64", "p.WINDOWS.X86_64")
    job = "executable = p.$$(OpSys).$$(arch)\n{}\nqueue\n"
    ad = site.submit(job.format("")).ad
    assert ad.runs() == {"arm": "p.LINUX.aarch64", "windows": "p.WINDOWS.X86_64"} and "$$(OpSys)" in ad["Cmd"]
    assert site.submit(job.format(""), "-spool").ad.runs() == {"arm": "p.LINUX.aarch64"}
    assert list(site.submit(job.format('requirements = OpSys == "WINDOWS"'), "-spool").ad.runs()) == [
        "windows"
    ]
    site.write("job.sub", job.format('requirements = TARGET.opsys == "WINDOWS"'))
    assert site.same_as_bare("job.sub", changed=set()).ad.runs() == {"windows": "p.WINDOWS.X86_64"}


@pytest.mark.parametrize(
    "name", ["p.$$(OpSys:LINUX).$$(Arch:X86_64)", 'p.$$([strcat(TARGET.OpSys, ".", TARGET.Arch)])']
)
def test_as_written_knows_defaults_and_expressions(site, name):
    site.install().script("p.LINUX.aarch64", "p.WINDOWS.X86_64")
    ad = site.submit(f"executable = {name}\nqueue\n").ad
    assert ad.runs() == {"arm": "p.LINUX.aarch64", "windows": "p.WINDOWS.X86_64"}


@pytest.mark.parametrize("content", [ELF + b"\x3e\0", b"#!/bin/sh\n"])
def test_as_written_does_not_send_a_linux_program_to_windows(site, content):
    site.install(PLATFORMS, "rules: [{name: r, builds: as-written}]")
    site.write("p.X86_64", content)
    assert site.submit("executable = p.$$(Arch)\nqueue\n").ad.runs() == {"linux": "p.X86_64"}


def test_run_on_and_a_platforms_own_requirement(each_site):
    each_site.install(
        PLATFORMS.replace("WINDOWS,", 'WINDOWS, require: "TARGET.HasPython =?= true",'),
        BUILDS + "  - {name: all, run_on: linux}\n  - {name: later, run_on: [arm, windows]}\n",
    ).script(*BOTH.values())
    other, povray = each_site.submit("executable = $(p)\nqueue p in (other povray)\n").ads
    assert (list(other.runs()), list(other.runs(HasPython=True))) == (["arm"], ["arm", "windows"])
    assert povray.runs(HasPython=True) == {"windows": "povray.WINDOWS.exe"}
