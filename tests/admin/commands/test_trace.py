"""`trace --log`. Queues and histories are in pool/test_jobs.py."""

import json

import pytest

from condor_submit_shim.admin.tracing.grid_ids import remote_of

from support.event_logs import CONTACT, GRID, RESOURCE, SUBMITTED
from support.harness import admin

GLOBUS = f"""017 (4200.007.000) 09/27 09:39:46 Job submitted to Globus
    RM-Contact: ce.example.org/jobmanager-condor
    JM-Contact: {CONTACT}
    Can-Restart-JM: 1
...
"""
HELD = "012 (4200.007.000) 09/27 09:49:46 Job was held.\n\tGlobus error 17: the job failed\n...\n"
EVENT = {"MyType": "GridSubmitEvent", "EventTypeNumber": 27, "Cluster": 4200, "Proc": 7, "Subproc": 0}
EVENT |= {"EventTime": "2007-09-27T09:39:46", "GridResource": RESOURCE, "GridJobId": f"{RESOURCE} {CONTACT}"}
XML = "".join(
    f'<a n="{k}"><{"i" if type(v) is int else "s"}>{v}</{"i" if type(v) is int else "s"}></a>\n'
    for k, v in EVENT.items()
)
LOGS = {
    "old dates": SUBMITTED + GRID,
    "ISO dates": (SUBMITTED + GRID).replace("09/27", "2007-09-27"),
    "before event 027": SUBMITTED + GLOBUS,
    "cut short": (SUBMITTED + GRID).removesuffix("...\n"),
    "CRLF": (SUBMITTED + GRID).replace("\n", "\r\n"),
    "JSON": json.dumps(EVENT, indent=4) + "\n",
    "XML": f"<c>\n{XML}</c>\n",
}


def trace(site, log, job="4200.7"):
    site.write("job.log", log.encode())
    result = admin("trace", "--log", "job.log", "--json", job)
    assert result.status == 0, result.err
    return json.loads(result.out)


@pytest.mark.parametrize("name", LOGS)
def test_a_globus_id_in_a_log_of_any_age(site, name):
    report = trace(site, LOGS[name])
    remote = report["jobs"][0]["remote"]
    assert (remote["resource"], remote["job_id"], report["warnings"]) == (RESOURCE, CONTACT, [])
    assert (remote["jobmanager_pid"], remote["jobmanager_started"]) == (31337, "2007-09-27T14:39:37Z")


def test_a_log_without_a_remote_id(site):
    (job,) = trace(site, SUBMITTED + HELD)["jobs"]
    assert (job["submit_host"], job["submitted"], job["state"]) == (
        "192.0.2.1:32779",
        "09/27 09:39:30",
        "held",
    )
    assert job["hold_reason"] == "Globus error 17: the job failed" and "GridmanagerLog" in job["next_step"]
    assert "hold reason:         Globus error 17" in admin("trace", "--log", "job.log", "4200").out


def test_a_damaged_event_is_skipped_with_a_warning(site):
    damaged = GRID.replace("007", "006").replace("    ", "")
    report = trace(site, SUBMITTED + damaged + "stray text\n" + GRID, "4200")
    assert report["warnings"] == ["job.log:3: skipped a damaged event", "job.log:7: skipped a damaged event"]
    assert [job["remote"]["job_id"] for job in report["jobs"]] == [CONTACT]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--log", "job.log", "4200.8"], "job.log has no event of job 4200.8"),
        (["--log", "nothing", "1"], "nothing: No such file"),
        (["12.x"], "12.x is not a job id"),
    ],
)
def test_clear_errors(site, words, message):
    site.write("job.log", SUBMITTED)
    result = admin("trace", *words)
    assert (result.status, result.out) == (1, "") and message in result.err


@pytest.mark.parametrize(
    ("resource", "rest", "job_id"),
    [
        ("condor schedd pool", "93.4", "93.4"),
        ("batch slurm", "ap1_9618_ap1#1.0#5 slurm/20261225/7", "7"),
        ("batch slurm", "ap1_9618_ap1#1.0#5", None),
        ("arc ce.example.org", "a1B2", "a1B2"),
    ],
)
def test_other_ids(resource, rest, job_id):
    assert remote_of(resource, f"{resource} {rest}").job_id == job_id
