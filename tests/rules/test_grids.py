"""Provenance is merged into what each grid type sends to its remote queue."""

import pytest

from condor_submit_shim.rules.grids import rsl

from support.harness import admin

POLICY = "submit_host: ap1.example.org\nrules: [{name: r, provenance: true, accounting: {group: g}}]"
PAIRS = "SubmitHost=ap1.example.org,SubmitClusterID=1,SubmitProcID=1"
ATTRIBUTES = '+SubmitHost="ap1.example.org"\\n+SubmitClusterID=1\\n+SubmitProcID=1'
FLUX = " ".join(f"--setattr=user.{pair}" for pair in PAIRS.split(","))


def second_job(site, resource, lines=""):
    result = site.submit(f"universe = grid\ngrid_resource = {resource}\nexecutable = a\n{lines}\nqueue 2\n")
    assert (result.status, result.err) == (0, "")
    return result.ads[1]


BATCH = [
    ("batch condor", "", ATTRIBUTES),
    ("batch condor user@host", "+Mine=1", "+Mine=1\\n" + ATTRIBUTES),
    ("batch slurm", "", f"--comment={PAIRS}"),
    ("batch SLURM", "--qos=low", f"--qos=low --comment={PAIRS}"),
    ("batch slurm", '--comment="my run" -N 1', f'--comment="my run,{PAIRS}" -N 1'),
    ("batch slurm", "--comment mine", f"--comment mine,{PAIRS}"),
    ("batch slurm", "#SBATCH -N 1", f"#SBATCH -N 1\\n#SBATCH --comment={PAIRS}"),
    ("batch slurm", "--comm=mine", f"--comm=mine,{PAIRS}"),
    ("batch slurm", "--comment=a --comment=b", f"--comment=a --comment=b,{PAIRS}"),
    ("batch slurm", "-N 1 # --comment=old", f"-N 1 # --comment=old\\n#SBATCH --comment={PAIRS}"),
    (
        "batch slurm",
        "-N 1\\n##SBATCH --comment=old",
        f"-N 1\\n##SBATCH --comment=old\\n#SBATCH --comment={PAIRS}",
    ),
    ("batch slurm", "-N 1\\nmodule --comment x", f"-N 1\\n#SBATCH --comment={PAIRS}\\nmodule --comment x"),
    ("batch sfapi", "-C cpu", f"-C cpu --comment={PAIRS}"),
    ("batch flux", "", FLUX),
    ("batch flux", "--setattr=user.Mine=1", f"--setattr=user.Mine=1 {FLUX}"),
    ("batch flux", "#FLUX: -N1\\nmodule load x", f"#FLUX: -N1\\n#FLUX: {FLUX}\\nmodule load x"),
    ("batch pbs", "-vA=1", f"-vA=1,{PAIRS}"),
    ("batch sge", "", f"#$ -ac {PAIRS}"),
    ("batch sge", "#$ -ac a=b", f"#$ -ac a=b,{PAIRS}"),
    ("batch pbs", "-v A=$(Process) -q x", f"-v A=1,{PAIRS} -q x"),
    ("pbs", "", f"-v {PAIRS}"),
    ("batch lsf", "-Jd mine", f"-Jd mine,{PAIRS}"),
    ("batch sge", "#$ -l x", f"#$ -l x\\n#$ -ac {PAIRS}"),
]


@pytest.mark.slow
def test_batch_systems(each_site):
    each_site.install(POLICY)
    for resource, theirs, expected in BATCH:
        ad = second_job(each_site, resource, f"batch_extra_submit_args = {theirs}")
        assert ad.value("BatchExtraSubmitArgs") == expected
    ad = second_job(each_site, "batch pbs", '+BatchExtraSubmitArgs = "-q x"')
    assert ad.value("BatchExtraSubmitArgs") == f"-q x -v {PAIRS}"


def test_rows_that_name_different_systems(each_site):
    each_site.install(POLICY)
    for line in (
        "grid_resource = batch $(system)",
        '+GridResource = "batch $(system)"\ngrid_resource = batch x',
    ):
        result = each_site.submit(f"universe = grid\n{line}\nexecutable = a\nqueue system in (nqs slurm)\n")
        assert [it or "" for it in result.values("BatchExtraSubmitArgs")] == ["", f"--comment={PAIRS}"]


@pytest.mark.parametrize("resource", ["batch kubernetes", "batch nqs", "nqs", "naregi"])
def test_where_there_is_no_route_the_job_is_left_alone_and_the_reason_is_given(site, resource):
    ad = second_job(site.install(POLICY), resource)
    assert (ad.value("SubmitHost"), ad.value("BatchExtraSubmitArgs")) == ("ap1.example.org", None)
    explained = admin("explain", "--policy", site.policy, "--", "job.sub").out
    assert f"provenance does not travel to {resource.split()[-1]}: blahp" in explained


def test_arc(each_site):
    ad = second_job(each_site.install(POLICY), "arc ce.example.org", "arc_application = <Mine/>")
    assert ad.value("ArcApplication") == "<Mine/>" + "".join(
        f"<Environment><Name>{name}</Name><Value>{value}</Value></Environment>"
        for name, value in (pair.split("=") for pair in PAIRS.split(","))
    )


def test_clouds(each_site):
    each_site.install(POLICY)
    keys = "ec2_access_key_id = a\nec2_secret_access_key = b\nec2_ami_id = i\n"
    ad = second_job(
        each_site, "ec2 https://cloud.example.org", keys + "ec2_tag_names = Mine\nec2_tag_Mine = 1"
    )
    tags = {name: ad.value(f"EC2Tag{name}") for name in ad.value("EC2TagNames").split(",")}
    assert tags == {"Mine": "1", **dict(pair.split("=") for pair in PAIRS.split(","))}
    lines = "gce_image = i\ngce_machine_type = t\ngce_metadata = a=b"
    assert (
        second_job(each_site, "gce https://cloud.example.org p z", lines).value("GceMetadata")
        == f"a=b,{PAIRS}"
    )


def test_condor_c_keeps_our_group_at_home_and_forwards_the_users(site):
    site.install(POLICY.replace("{group: g}", "{group: g, requested: keep}"))
    assert second_job(site, "condor s p")["remote_AccountingGroup"] == "undefined"
    assert "remote_AccountingGroup" not in second_job(site, "condor s p", "accounting_group = mine")


def test_a_forwarded_origin_is_passed_on_as_plain_text(site):
    lines = '+SubmitHost = "far\';<x>,y"\n+SubmitClusterID = 9'
    ad = second_job(site.install(POLICY), "batch slurm", lines)
    assert ad.value("BatchExtraSubmitArgs") == "--comment=SubmitHost=far___x__y,SubmitClusterID=9"


@pytest.mark.parametrize(
    ("lines", "sent"),
    [
        ("universe = grid\ngrid_resource = gt2 ce:2119/jobmanager-condor\nglobusrsl = (queue=q)", True),
        ("universe = globus\nglobusscheduler = ce/jobmanager-condor\nglobus_rsl = (queue=q)", True),
        ("universe = grid\ngrid_resource = gt5 ce/jobmanager-pbs\nglobusrsl = (queue=q)", False),
    ],
)
def test_globus_gets_rsl_only_for_a_condor_job_manager(site, lines, sent):
    site.install(POLICY).record_instead()  # no HTCondor that we can get still takes these jobs
    site.write("job.sub", f"{lines}\nexecutable = a\nqueue\n")
    line = next((it for it in site.run("job.sub").out.split("\0")[1].split("\n") if "GlobusRSL" in it), None)
    assert bool(line) == sent
    if sent:  # but any of them reads the attribute
        text = site.submit("executable = a\nqueue\n", "-a", line, bare=True).ad.value("GlobusRSL")
        origin = {"SubmitHost": "ap1.example.org", "SubmitClusterID": "1", "SubmitProcID": "0"}
        assert text == rsl.merge("(queue=q)", origin)
