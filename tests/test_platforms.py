"""`builds`, `run_on` and `paths`, judged by evaluating the job's ad against machine ads."""

import pytest
from harness import PLATFORMS, TAGS, admin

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
        "executable = povray\nqueue\nexecutable = other\nqueue\nexecutable = povray\nqueue\n",
        "executable = $(p)\np = povray\nqueue\np = other\nqueue\np = povray\nqueue\n",
        "executable = $(p)\nqueue p in (povray other povray)\n",
        "queue executable in (povray other povray)\n",
        "executable = $Fn(p)\nqueue p in (povray.1-2 other.3 povray.4)\n",
        "cmd = $(p)\nqueue p from [1:] rows\n",
        "executable = $CHOICE(Process,povray,other,povray)\nqueue 3\n",
        "executable = $(p)\nqueue p in (povray)\nqueue p in (other povray)\n",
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


@pytest.fixture
def share(each_site):
    each_site.script("Production/bin/render", "Production/scenes/in.txt")
    root = each_site.work / "Production"
    each_site.install(f"rules: [{{name: r, paths: {{'\\\\server\\Production': {root}, 'Z:': /z}}}}]")
    return each_site, str(root)


def test_a_file_written_on_windows(share):
    site, root = share
    description = r"""
executable = \\SERVER\production\bin\render
initialdir = //server/Production/scenes
input = \\server\Production\scenes\in.txt
output = z:\out\$(Cluster).$(Process).txt
error = logs\err.txt
transfer_input_files = in.txt, \\server\Production\bin\render
arguments = -i \\server\Production\a\b.ma -e a\d+ -I\\server\production\inc --to=Z:\o \\server\ProductionX\c
queue
"""
    result = site.submit(description.replace("\n", "\r\n").encode())
    assert [result.ad.value(name) for name in ("Cmd", "Iwd", "In", "Out", "Err", "TransferInput")] == [
        *(f"{root}/bin/render", f"{root}/scenes", f"{root}/scenes/in.txt", "/z/out/1.0.txt", "logs\\err.txt"),
        f"in.txt,{root}/bin/render",
    ]
    assert (
        result.ad.value("Args") == rf"-i {root}/a/b.ma -e a\d+ -I{root}/inc --to=/z/o \\server\ProductionX\c"
    )
    assert result.err == "" and root not in str(site.records[-1]["changes"])


def test_paths_in_quoted_arguments_and_in_rows(share):
    site, _ = share
    ad = site.submit(
        "executable = a\narguments = \"'Z:\\my dir\\f' x\\y http://server/Production\"\nqueue\n"
    ).ad
    assert ad.value("Arguments") == "/z/my' 'dir/f x\\y http://server/Production"
    result = site.submit("executable = a\narguments = $(f)\nqueue f in (Z:\\a\\b c\\d z:/e)\n")
    assert result.values("Args") == ["/z/a/b", "c\\d", "/z/e"]
    assert site.submit("executable = a\nqueue arguments in (c\\d Z:\\a)\n").values("Args") == ["c\\d", "/z/a"]


@pytest.mark.parametrize(
    "lines",
    [
        "arguments = -i $(f) --to=$(F)",
        "arguments = \"-i '$(f)'\"\noutput = Z:\\out\\$(n)",
        "transfer_output_files = x, $(f)\nerror = $(f)/$(Process)",
    ],
)
def test_many_rows_of_paths_share_their_texts(share, lines):
    site, _ = share
    site.switch_to(r"rules: [{name: r, paths: {'\\server\Production': /p, 'Z:': /z, '\\sérver\é': /é}}]")
    kinds = {
        r"\\SERVER\production\run#\a.dat": "/p/run#/a.dat",
        r"z:/run#\é.dat": "/z/run#/é.dat",
        r"\\sérver\é\#": "/é/#",
        r"\\server\ProductionX\#": r"\\server\ProductionX\#",
        r"here\#": r"here\#",
        "Z:": "/z",
    }

    def description(paths, separator):
        rows = "".join(f"{n}{separator}o {it.replace('#', str(n))}\n" for n in range(20) for it in paths)
        text = lines if separator == "\\" else lines.replace("Z:\\out\\", "/z/out/")
        return f"executable = a\n{text}\nqueue n, f from (\n{rows})\n"

    by_hand = site.submit(description(kinds.values(), "/"), "-disable", bare=True)
    ours = site.submit(description(kinds, "\\"), "-disable")
    assert (ours.err, len(ours.ads)) == (by_hand.err, 120)
    assert ours.ads == by_hand.ads
    assert len(admin("explain", "--json", "--", "job.sub").out) < 20_000
