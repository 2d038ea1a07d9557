import pytest

from support.harness import whole
from support.samples import CONFIG

JOB = "executable = a\n{}\nqueue\n"


@pytest.mark.parametrize(
    ("action", "own", "by_hand"),
    [
        ("default: {+MaxTransferInputMB: 500}", "max_transfer_input_mb = 9", None),
        ("default: {max_transfer_input_mb: 500}", "MaxTransferInputMB = 9", None),
        ("default: {container_image: x.sif}", "universe = docker\ndocker_image = d", None),
        ("default: {arguments: x}", '+Args = "own"', None),
        ("default: {+LongJob: false, Flavour: x}", 'LongJob = true\n+Flavour = "own"', None),
        ("set: {max_retries: 1}", "+JobMaxRetries = 50", "max_retries = 1"),
        (
            "set: {Flavour: x, LongJob: true}",
            '+Flavour = "own"\n+LongJob = false',
            "Flavour = x\nLongJob = true",
        ),
        ("set: {output: o}", '+Out = "own"', "output = o"),
        ("set: {concurrency_limits: x}", "concurrency_limits_expr = 1", "concurrency_limits = x"),
        (
            "set: {container_image: x.sif}",
            "universe = container\ndocker_image = d",
            "universe = container\ncontainer_image = x.sif",
        ),
    ],
)
def test_either_spelling_is_the_value(each_site, action, own, by_hand):
    each_site.configure(CONFIG).install(f"rules: [{{name: r, {action}}}]")
    result = each_site.submit(JOB.format(own))
    assert (whole(result.ad), result.err) == (each_site.alone("a", by_hand or own), "")


@pytest.mark.parametrize(
    ("condition", "lines"),
    [
        ("universe: local", "+JobUniverse = 12"),
        ("executable: sh", '+Cmd = "/bin/sh"'),
        ("executable: sh", "shell = ls"),
        ("has: max_retries", "+JobMaxRetries = 1"),
        ("grid_type: arc", 'universe = grid\ngrid_resource = batch pbs\n+GridResource = "arc x"'),
    ],
)
def test_a_condition_sees_the_value_that_wins(site, condition, lines):
    site.install(f"rules: [{{name: r, match: {{{condition}}}, refuse: 'no'}}]")
    assert (site.submit(JOB.format(lines)).status, site.submit(JOB.format("")).status) == (1, 0)


def test_a_shell_job_can_be_given_an_executable_or_arguments(site):
    for setting, by_hand in {
        "executable: b": "executable = b\narguments = \"-c 'ls -l'\"",
        "arguments: x": "executable = /bin/sh\ntransfer_executable = false\narguments = x",
    }.items():
        result = site.install(f"rules: [{{name: r, set: {{{setting}}}}}]").submit("shell = ls -l\nqueue\n")
        assert (whole(result.ad), result.err) == (site.alone("a", by_hand), "")
