"""Jobs that HTCondor sends to a real Slurm, Grid Engine and ARC, traced from both ends."""

import json

import pytest

from support.event_logs import CONTACT, GRID, SUBMITTED
from support.pool.driver import wait_for

HOST = "ap1.example.org"
# It runs until it is told to end, and then fails.
WAITER = "#!/bin/sh\nuntil [ -e /tmp/$1 ]; do sleep 0.3; done\nexit 3\n"


def send(batch, resource, lines=""):
    """Returns the job's id, and its id at the other end."""
    batch.write("waiter", WAITER, "alice")
    job = f"universe = grid\ngrid_resource = {resource}\nexecutable = waiter\narguments = end.$(Cluster)\n"
    job_id = f"{batch.submit(f'{job}log = $(Cluster).log{chr(10)}{lines}{chr(10)}queue')}.0"
    return job_id, wait_for(lambda: batch.trace(job_id)["remote"]["job_id"], 150)


def end(batch, job_id):
    batch.run(f"touch /tmp/end.{job_id.removesuffix('.0')}")


def once_it_is(batch, job_id, state):
    """The remote side of the job."""
    return wait_for(lambda: (it := batch.trace(job_id)["remote"])["state"] == state and it, 150)


def origin(job_id):
    return {"host": HOST, "job_id": job_id, "forwarded": True}


def test_slurm_while_a_job_runs_and_after(batch):
    job_id, slurm_id = send(batch.needs("slurm"), "batch slurm", "batch_extra_submit_args = --comment=mine")
    assert once_it_is(batch, job_id, "running")["system"] == "slurm"
    comment = batch.run(f"squeue -h -j {slurm_id} -o %k").stdout.strip()
    assert comment == f"mine,SubmitHost={HOST},SubmitClusterID={job_id[:-2]},SubmitProcID=0"

    def from_the_other_end(state):
        for words in (f"--slurm {slurm_id}", f"--slurm --from ap1 {job_id}"):
            job = batch.trace(words, "bob")
            assert (job["source"], job["job_id"], job["state"]) == ("slurm", slurm_id, state)
            assert (job["origin"], job["owner"], job["warnings"]) == (origin(job_id), "alice", [])

    from_the_other_end("running")
    both = json.loads(batch.run(f"condor-submit-shim trace --json --from {HOST} {job_id}").stdout)["jobs"]
    assert [job["source"] for job in both] == ["queue", "slurm"]

    end(batch, job_id)
    ended = once_it_is(batch, job_id, "failed")
    assert (ended["reason"], ended["exit_code"]) == ("NonZeroExitCode", 3)
    from_the_other_end("failed")

    # Once slurmctld has forgotten the job, and HTCondor its id, the accounting and the log still have them.
    batch.finished(f"ClusterId == {job_id[:-2]}")
    batch.run("sed -i 's/^MinJobAge.*/MinJobAge=2/' /etc/slurm/slurm.conf; scontrol reconfigure")
    wait_for(lambda: batch.run(f"squeue -t all -j {slurm_id}", check=False).returncode, 150)
    assert batch.trace(job_id)["remote"] | {"last_seen_state": None} == ended | {"last_seen_state": None}
    from_the_other_end("failed")


def test_why_slurm_keeps_a_job_waiting_and_a_slurm_that_is_silent(batch):
    job_id, slurm_id = send(batch.needs("slurm"), "batch slurm", "batch_queue = closed")
    wait_for(lambda: once_it_is(batch, job_id, "pending")["reason"] == "PartitionDown")
    batch.run(f"scontrol hold {slurm_id}")
    assert "remote hold reason:  JobHeldAdmin" in batch.run(f"condor-submit-shim trace {job_id}").stdout

    stuck = batch.run(
        f"""
        daemons=$(pgrep -f '^[a-z/]*slurm(ctld|dbd)'); kill -STOP $daemons; trap 'kill -CONT $daemons' EXIT
        condor-submit-shim trace {job_id}
        """
    )
    assert f"remote job:          {slurm_id}\n" in stuck.stdout and "remote state" not in stuck.stdout
    assert "warning: Slurm did not answer: no reply from squeue in 4 s" in stuck.stderr
    absent = batch.run(f"PATH=/nowhere /usr/bin/condor-submit-shim trace {job_id}")
    assert slurm_id in absent.stdout and "Slurm cannot be asked" in absent.stderr
    batch.run(f"condor_rm {job_id}")


def test_a_slurm_job_that_did_not_come_from_htcondor(batch):
    slurm_id = batch.needs("slurm").run("sbatch --parsable -H --comment=$'a|b\\nc' --wrap true", "bob").stdout
    job = batch.trace(f"--slurm {slurm_id.strip()}")
    assert (job["state"], job["owner"], job["origin"]) == ("pending", "bob", None)
    unknown = batch.run("condor-submit-shim trace --slurm 99999", check=False)
    assert unknown.returncode == 1 and "there is no job 99999 in Slurm" in unknown.stderr


def test_grid_engine(batch):
    job_id, sge_id = send(batch.needs("sge"), "batch sge")
    once_it_is(batch, job_id, "running")
    for words in (f"--sge {sge_id}", f"--sge --from ap1 {job_id}"):
        job = batch.trace(words, "bob")
        assert (job["source"], job["job_id"], job["state"]) == ("sge", sge_id, "running")
        assert job["origin"] == origin(job_id)
    end(batch, job_id)
    assert once_it_is(batch, job_id, "failed")["exit_code"] == 3
    assert batch.trace(f"--sge {sge_id}")["origin"] == origin(job_id)  # from HTCondor: qacct has no context


def test_arc(batch):
    job_id, arc_id = send(batch.needs("arc"), f"arc {HOST}", "use_x509userproxy = true")
    once_it_is(batch, job_id, "running")
    for words in (f"--arc {arc_id}", f"--arc --from ap1 {job_id}"):
        job = batch.trace(words, "root")
        assert (job["source"], job["job_id"], job["origin"]) == ("arc", arc_id, origin(job_id))
    without_proxy = batch.trace(job_id, "bob")
    assert without_proxy["remote"]["job_id"] == arc_id and "no X.509 proxy" in without_proxy["warnings"][0]
    end(batch, job_id)
    assert once_it_is(batch, job_id, "failed")["exit_code"] == 3


@pytest.mark.parametrize("name", ["ap1", "AP1", HOST])
def test_a_schedd_by_its_short_name(batch, name):
    cluster = batch.submit("executable = /bin/true\nhold = true\nqueue\n")
    assert batch.trace(f"--name {name} {cluster}")["state"] == "held"


def test_the_oldest_bindings(batch):
    """They have no HTCondorException."""
    python = "PYTHONPATH=/usr/share/condor-submit-shim /opt/oldest-bindings/bin/python"
    assert " 23.6." in batch.run(f"{python} -c 'import htcondor2; print(htcondor2.version())'").stdout
    batch.write("old.log", SUBMITTED + GRID.replace("007", "006").replace("    ", "") + GRID, "alice")
    trace = f"{python} -m condor_submit_shim.admin trace"
    done = batch.run(f"{trace} --log old.log 4200", "alice")
    assert CONTACT in done.stdout
    assert done.stderr == "condor-submit-shim: warning: old.log:3: skipped a damaged event\n"
    cluster = batch.submit("executable = /bin/true\nhold = true\nqueue\n")
    assert "state:               held" in batch.run(f"{trace} --name ap1 {cluster}", "alice").stdout


def test_a_group_that_only_a_directory_knows(batch):
    assert "telescope" not in batch.needs("ldap").run("getent group").stdout
    batch.policy(
        """
        rules:
          - {name: charge, accounting: {group: "group_{group}", requested: if-member}}
          - {name: mark, match: {group: telescope}, set: {+Telescope: true}}
        """
    )
    job = "executable = /bin/true\nhold = true\naccounting_group = group_telescope\nqueue\n"
    (ad,) = batch.jobs(f"ClusterId == {batch.submit(job)}")
    assert (ad["AccountingGroup"], ad["Telescope"]) == ("group_telescope.alice", True)
    batch.write("job.sub", job, "bob")
    assert batch.run("condor_submit job.sub", "bob", check=False).returncode == 1
