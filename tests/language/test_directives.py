import htcondor2
import pytest

from condor_submit_shim.base.host import Host
from condor_submit_shim.job.expansion import JobId
from condor_submit_shim.job.job import Job
from condor_submit_shim.submission.arguments import parse_arguments
from condor_submit_shim.submission.submission import Submission

from support.harness import ME

NO_B = "{name: no-b, mandatory: true, match: {executable: b}, refuse: not b}"


def test_a_folder_is_included_as_an_empty_file(each_site):
    each_site.install(f"rules: [{NO_B}]").write("conf/keep", "")
    job = "include ifexist : conf/$(empty)\ninclude : conf\nexecutable = {}\nqueue\n"
    assert [each_site.submit(job.format(it)).status for it in "ab"] == [0, 1]


@pytest.mark.parametrize("operator", ["+=", "+,=", "+;=", "+&&=", "+||=", "+*="])
@pytest.mark.parametrize("before", ["", "x =", "y = 1\nx = a $(y)"])
def test_extending_a_macro_as_the_newest_bindings_do(operator, before):
    submission = Submission(parse_arguments(["job.sub"]), ME, Host("h", (25, 11, 0), {}, ""), {})
    submission.text = f"{before}\nX {operator} b\nx  {operator}$(y:c)\nqueue\n"
    submission.read()
    assert Job(submission, JobId(0)).value("x") == htcondor2.Submit(submission.text).expand("x")


def test_extending_a_macro_is_an_error_before_25_11(each_site):
    each_site.install("on_error: refuse\nrules: [{name: r, match: {job: {arguments: x y}}, set: {+Seen: 1}}]")
    each_site.write("job.sub", "executable = a\narguments = x\narguments += y\nqueue\n")
    result = each_site.same_as_bare("job.sub", changed={"Seen"})
    assert [ad.value("Seen") for ad in result.ads] == ([1] if each_site.version >= (25, 11) else [])
