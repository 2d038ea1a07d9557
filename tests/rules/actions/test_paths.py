import pytest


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
def test_many_rows_of_paths(share, lines):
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
