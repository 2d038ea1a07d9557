"""The shim never takes a submit host down."""

import subprocess

import pytest

from support.harness import SHIPPED, admin, assert_tagged

JOB = "executable = a\nqueue\n"
RULES = "rules: [{name: all, set: {+All: 1}}, {name: some, match: {executable: a}, set: {+Some: 1}}]"


STEPS = [
    "shim.parse_arguments",
    "submission.submission.read_description",
    "base.descriptors.in_memory",
    "decide.applying.match",
    "handover.decide",
    "handover.simple_lines",
    "audit.record.of",
    "handover.route.Handover.open",
]


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("on_error", ["submit", "refuse"])
def test_an_exception_at_any_step_follows_on_error(site, step, on_error):
    site.install(RULES, f"on_error: {on_error}")
    module = "condor_submit_shim." + step.rpartition(".")[0].removesuffix(".Handover")
    sabotage = (
        f"import condor_submit_shim.shim, {module}\ncondor_submit_shim.{step} = lambda *_, **__: 1 / 0\n"
    )
    site.front.write_text(site.front.read_text().replace("sys.exit(main(", sabotage + "sys.exit(main("))
    result = site.dry_run("-terse", "-", input="arguments = intact\n" + JOB)
    if on_error == "submit":
        assert (result.ad.value("Args"), result.err) == ("intact", "")
    else:
        assert (result.status, result.out) == (1, "")
        assert "ZeroDivisionError" in result.err and "Traceback" not in result.err
    if step != "audit.record.of":
        assert site.records[-1]["event"] == {"submit": "fault", "refuse": "refused"}[on_error]


@pytest.mark.parametrize(
    "edit",
    ["rules: [", "", SHIPPED[: SHIPPED.index("  # Record")], None],
    ids=["broken", "empty", "half-written", "deleted"],
)
def test_users_never_see_the_policy_file(site, edit):
    site.install()
    site.policy.unlink() if edit is None else site.policy.write_text(edit)
    result = site.submit(JOB)
    assert_tagged(result)
    assert result.err == ""
    if not (edit and "version" in edit):
        assert admin("reload", "--bindir", site.bin).status == 1
        assert_tagged(site.submit(JOB))


def test_with_a_damaged_compiled_copy_jobs_go_through_untouched(site):
    site.install(RULES, "on_error: refuse").write("job.sub", JOB)
    good = site.state.read_bytes()
    for damaged in (b"", good[:-9], good.replace(b"some", b"sOme"), None):
        site.state.unlink() if damaged is None else site.state.write_bytes(damaged)
        assert site.same_as_bare("job.sub", changed=set()).status == 0
        assert site.dry_run("--no-shim", "job.sub").status == 0
    assert [record["event"] for record in site.records] == ["fault"] * 8


@pytest.mark.parametrize("problem", ["is missing", "is the shim's own launcher"])
def test_without_a_real_binary_there_is_one_clear_line(site, problem):
    (real := site.install().bin / "condor_submit_real").unlink()
    if "launcher" in problem:
        real.symlink_to(site.front)
    result = site.submit(JOB)
    assert (result.status, result.out) == (1, "")
    assert (
        result.err
        == f"condor_submit: the real binary, {real}, {problem}; ask your admin to run `condor-submit-shim doctor`\n"
    )


def test_a_users_text_cannot_drive_the_terminal(site):
    site.install("rules: [{name: r, accounting: {group: g, requested: if-member}}]")
    assert "x\\x1b[2J" in site.submit("accounting_group = x\x1b[2J\n" + JOB).err


@pytest.mark.slow
def test_no_job_is_lost_and_no_line_torn_while_the_admin_works(site):
    site.install().write("job.sub", JOB)
    loop = "for i in 1 2; do condor_submit -dry-run - job.sub || exit; done"
    users = [subprocess.Popen(["sh", "-c", loop], stdout=subprocess.PIPE, text=True) for _ in range(50)]
    rounds = 0
    while rounds < 2 or any(user.poll() is None for user in users):
        site.policy.write_text("rules: [half")
        assert admin("reload", "--bindir", site.bin).status == 1
        site.install(SHIPPED + f"# edit {rounds}\n")
        rounds += 1
    assert [user.communicate()[0].count("SubmitHost=") for user in users] == [2] * 50
    assert [record["event"] for record in site.records] == ["handed-over"] * 100
