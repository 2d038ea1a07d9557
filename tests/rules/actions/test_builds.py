"""`builds`, judged by evaluating the job's ad against machine ads."""

import pytest

from support.harness import PLATFORMS, TAGS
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


@pytest.mark.parametrize(
    ("requirements", "runs"), [('TARGET.Arch == "aarch64"', {"arm": "a.arm"}), ("true", {"linux": "a.x86"})]
)
def test_a_spooled_job_gets_the_first_build_that_it_can_use(each_site, requirements, runs):
    each_site.install(PLATFORMS, TWO_BUILDS).script("a.x86", "a.arm")
    assert each_site.submit(JOB.format(f"requirements = {requirements}"), "-spool").ad.runs() == runs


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
    site.write("job.sub", job.format('requirements = TARGET.opsys == "WINDOWS"'))
    assert site.same_as_bare("job.sub", changed=set()).ad.runs() == {"windows": "p.WINDOWS.X86_64"}


def test_as_written_does_not_send_a_linux_binary_to_windows(site):
    site.install(PLATFORMS, "rules: [{name: r, builds: as-written}]")
    site.write("p.X86_64", b"\x7fELF\2\1".ljust(18, b"\0") + b"\x3e\0")
    assert site.submit("executable = p.$$(Arch)\nqueue\n").ad.runs() == {"linux": "p.X86_64"}


def test_run_on_and_a_platforms_own_requirement(each_site):
    each_site.install(
        PLATFORMS.replace("WINDOWS,", 'WINDOWS, require: "TARGET.HasPython =?= true",'),
        BUILDS + "  - {name: all, run_on: linux}\n  - {name: later, run_on: [arm, windows]}\n",
    ).script(*BOTH.values())
    other, povray = each_site.submit("executable = $(p)\nqueue p in (other povray)\n").ads
    assert (list(other.runs()), list(other.runs(HasPython=True))) == (["arm"], ["arm", "windows"])
    assert povray.runs(HasPython=True) == {"windows": "povray.WINDOWS.exe"}
