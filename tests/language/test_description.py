import pytest


@pytest.mark.parametrize(("version", "status"), [((25, 13, 2), 0), ((25, 14, 0), 1)])
def test_from_25_14_a_new_executable_starts_no_cluster(site, version, status):
    site.install("rules: [{name: r, match: {universe: local, executable: b}, refuse: 'no'}]")
    site.pretend_version(*version).record_instead()
    assert (
        site.submit(
            "universe = local\nexecutable = a\nqueue\nuniverse = vanilla\nexecutable = b\nqueue\n"
        ).status
        == status
    )


@pytest.mark.several_queues
def test_a_statement_without_jobs_lends_no_universe(each_site):
    each_site.install("rules: [{name: r, match: {universe: local}, set: {+Local: true}}]")
    job = "executable = a\nuniverse = {}\nqueue x {}\nuniverse = {}\nqueue\n"
    for first, second in (("local", "vanilla"), ("vanilla", "local")):
        ad = each_site.submit(job.format(first, "matching none*", second)).ad
        assert bool(ad.value("Local")) == (ad.value("JobUniverse") == 12) == (second == "local")
    assert each_site.submit(job.format("local", "from true |", "vanilla")).values("Local") == [None]
