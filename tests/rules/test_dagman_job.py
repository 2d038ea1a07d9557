import pytest

from condor_submit_shim.rules.dagman_job import IN_AD

from support.harness import Ad

LIMITS = (
    "{allowed_job_duration: 60, +AllowedExecuteDuration: 60, universe: container, container_image: x.sif}"
)
JOBS = {
    "universe = scheduler\nexecutable = condor_dagman": True,
    'universe = scheduler\nexecutable = a\n+OtherJobRemoveRequirements = "DAGManJobId =?= $(cluster)"': True,
    "universe = scheduler\nexecutable = dagman/a": False,
    "executable = condor_dagman": False,
}


@pytest.mark.parametrize("action", ["set", "default"])
def test_limits_and_images_pass_dagman_by(each_site, action):
    each_site.install(f"dag_nodes: direct\nrules: [{{name: r, mandatory: true, {action}: {LIMITS}}}]")
    each_site.script("condor_dagman")
    each_site.write("job.sub", "universe = scheduler\nexecutable = condor_dagman\nqueue\n")
    assert each_site.same_as_bare("job.sub", changed=set()).status == 0
    assert "allowed_job_duration is skipped: it would stop DAGMan" in each_site.records[-1]["warnings"][0]


@pytest.mark.parametrize("job", JOBS)
def test_both_ends_know_dagmans_job(site, job):
    site.install("rules: [{name: r, default: {allowed_job_duration: 60}}]").script(
        "condor_dagman", "dagman/a"
    )
    ad = site.submit(f"{job}\nqueue\n").ad
    assert ("AllowedJobDuration" not in ad) == Ad(ad, Is=IN_AD).value("Is") == JOBS[job]


@pytest.mark.parametrize(
    ("match", "limit"),
    [
        ("{universe: [vanilla, scheduler]}", 60),
        ("{job: {universe: scheduler}}", 60),
        ("{executable: condor_dagman}", 60),
        ('{universe: "*"}', None),
    ],
)
def test_a_rule_may_name_it(site, match, limit):
    site.install(f"rules: [{{name: r, match: {match}, set: {{allowed_job_duration: 60}}}}]").script(
        "condor_dagman"
    )
    ad = site.submit("universe = scheduler\nexecutable = condor_dagman\nqueue\n").ad
    assert ad.value("AllowedJobDuration") == limit


def test_a_users_defaults_pass_it_by_too(site):
    site.install("user_defaults: true").script("condor_dagman")
    site.write("../.config/condor-submit-shim/defaults", "allowed_job_duration = 60\n+Mine = 1\n")
    ad = site.submit("universe = scheduler\nexecutable = condor_dagman\nqueue\n").ad
    assert (ad.value("AllowedJobDuration"), ad.value("Mine")) == (None, 1)


def test_a_users_script_with_dagman_in_its_name_is_not_dagman(site):
    site.install("rules: [{name: r, default: {allowed_job_duration: 60}}]").script("dagman_helper.pl")
    ad = site.submit("universe = scheduler\nexecutable = dagman_helper.pl\nqueue\n").ad
    assert (ad.value("AllowedJobDuration"), ad.value("Environment")) == (60, "")
