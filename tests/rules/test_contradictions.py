"""A change that would make HTCondor reject the job is not made. promises/test_exact.py tries every command."""

import pytest

VM = "universe = vm\nvm_type = kvm\nvm_disk = a:b:w\nvm_memory = 9000"


@pytest.mark.parametrize(
    ("action", "event"),
    [
        ("default: {max_idle: 50}", "handed-over"),
        ("set: {max_materialize: 50}", "fault"),
        ("options: -factory", "fault"),
    ],
)
@pytest.mark.parametrize("rest", ["arguments = 2\nqueue\n", "+Unused = 2\n"])
def test_no_rule_makes_a_job_factory_of_what_cannot_be_one(site, action, event, rest):
    site.install(f"rules: [{{name: late, {action}}}]")
    site.write("job.sub", f"executable = a\nqueue\n{rest}")
    assert site.same_as_bare("job.sub", changed=set()).status == 0
    assert site.records[-1]["event"] == event


@pytest.mark.parametrize(
    ("action", "own", "event"),
    [
        ("options: -spool", "hold = true", "fault"),
        ("default: {x509userproxy: /no/such/proxy}", "", "handed-over"),
        ("set: {x509userproxy: proxy}", "", "fault"),
        ("set: {priority: '{job.+P}'}", '+P = "high"', "fault"),
        ("append: {transfer_input_files: '/site/{job.+P}.conf'}", '+P = "a,b"', "fault"),
        ("append: {concurrency_limits: 'of_{job.+P}'}", '+P = "a b"', "fault"),
        ("append: {concurrency_limits: '{job.+P}'}", '+P = "j-doe"', "fault"),
        ("set: {notification: '{job.+P}'}", '+P = "sometimes"', "fault"),
        ("set: {environment: '{job.+P}'}", '+P = "A"', "fault"),
        ("set: {job_machine_attrs_history_length: '{job.+P}'}", "+P = -1", "fault"),
        ("set: {periodic_remove: 'Age > $(limit)'}", "", "fault"),
        ("default: {container_image: 'docker://x'}", "universe = java\narguments = Main", "handed-over"),
        ("default: {accounting_group: usual}", "nice_user = true", "handed-over"),
        ("default: {gpus_minimum_memory: 4GB}", "", "handed-over"),
        ("set: {request_memory: '{job.request_cpus}GB'}", "request_cpus = TARGET.Cpus", "fault"),
        ("default: {request_memory: 1GB}", VM, "handed-over"),
    ],
)
def test_a_change_that_does_not_fit_leaves_the_job_as_it_was(site, action, own, event):
    site.install("version: 2", f"rules: [{{name: r, {action}}}]")
    site.write("job.sub", f"executable = a\n{own}\nqueue\n")
    assert site.same_as_bare("job.sub", changed=set()).status == 0
    assert site.records[-1]["event"] == event
