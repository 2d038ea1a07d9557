from support.harness import GROUP, TAGS

JOB = "executable = a\nqueue\n"


def test_a_forwarded_job_keeps_its_origin(site):
    site.install().write("job.sub", f'+SubmitHost = "far"\n+SubmitClusterID = 9\n{JOB}')
    ad = site.same_as_bare("job.sub", changed=TAGS - {"SubmitHost", "SubmitClusterID", "SubmitProcID"}).ad
    assert (ad.value("SubmitHost"), ad.value("AcctGroup")) == ("far", GROUP)
