from support.harness import ME

JOB = "executable = a\nqueue\n"


def test_a_refusal_queues_none_of_the_jobs(site):
    site.install("rules: [{name: no-b, match: {executable: b}, refuse: 'b is retired, {user}'}]")
    result = site.submit("executable = $(p)\nqueue p in (a b)\n")
    assert (result.status, result.out, result.ads) == (1, "", [])
    assert result.err == f"condor_submit: refused: b is retired, {ME.user} [no-b]\n"
    assert site.records[-1]["event"] == "refused"
    assert site.submit(f"{JOB}executable = b\nqueue p matching nothing*\n").status == 0
