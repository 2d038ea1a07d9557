import pytest

JOB = "executable = a\nqueue\n"
GRID = "universe = grid\ngrid_resource = batch slurm\n"


@pytest.mark.parametrize(
    "theirs",
    [
        "requirements = Red || Blue",
        "+Requirements = Red || Blue",
        "r = Red || Blue\nrequirements = $(r)",
        "requirements = Red ) || ( Blue",
        "requirements @=end\nRed ||\nBlue\n@end",
        "include command : echo requirements = member(true, {Red, Blue})",
    ],
)
@pytest.mark.several_queues
def test_the_users_requirements_survive(each_site, theirs):
    each_site.install("rules: [{name: r, require: TARGET.Ours =?= true}]")
    result = each_site.submit(f"{theirs}\nexecutable = a\nuniverse = vanilla\nqueue\nqueue\n")
    for ad in result.ads:
        assert ad["Requirements"].count("Ours") == 1
        assert "linux" in ad.runs(Ours=True, Red=True, Blue=False)
        assert not ad.runs(Ours=False, Red=True, Blue=True) and not ad.runs(Ours=True, Red=False, Blue=False)
    assert len(result.ads) == 2


def test_requirements_that_are_empty_or_differ_by_row(each_site):
    each_site.install("rules: [{name: r, require: Ours =?= true}]")
    for lines in ("requirements =", "requirements = $(none)"):
        assert each_site.submit(f"{lines}\n{JOB}").ad.runs(Ours=True) == {"linux": "a"}
    for lines in ("requirements = $(r)\nqueue r in (Red Blue)", "queue requirements in (Red Blue)"):
        ads = each_site.submit(f"executable = a\n{lines}\n").ads
        assert [bool(ad.runs(Ours=True, Red=True, Blue=False)) for ad in ads] == [True, False]
        assert not ads[0].runs(Red=True)


@pytest.mark.parametrize("lines", [GRID, "universe = local\n", "universe = scheduler\n"])
def test_jobs_that_match_no_machine_keep_their_requirements(site, lines):
    site.install(
        "platforms: {w: {opsys: WINDOWS, arch: X86_64}}\nrules: [{name: r, require: X, run_on: w, builds: {w: b}}]"
    )
    site.write("job.sub", lines + JOB)
    assert site.same_as_bare("job.sub", changed=set()).status == 0
