"""The shim never takes a submit host down."""

import subprocess

import pytest

from condor_submit_shim.admin.installation.launcher import Launcher

from support.harness import SHIPPED, admin, admin_json, assert_tagged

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


MANDATORY = "rules: [{name: r, mandatory: true, %sset: {+X: 1}}]"
WITHOUT_THE_SHIM = {
    RULES: "fault",
    f"{RULES}\non_error: refuse": "refused",
    f"{RULES}\non_error: refuse\nmode: observe": "fault",
    MANDATORY % "" + "\non_error: submit": "refused",
    MANDATORY % "mode: enforce, " + "\nmode: observe": "refused",
    MANDATORY % "mode: observe, ": "fault",
    MANDATORY % "on_error: submit, ": "fault",
}


def lose_the_package(site):
    launcher = Launcher.read(site.front)
    launcher.package = site.root / "emptied"
    site.front.write_bytes(launcher.script())


LOSSES = {
    "damaged": lambda site: site.state.write_bytes(site.state.read_bytes().replace(b"rules", b"rUles")),
    "emptied": lambda site: site.state.write_bytes(b""),
    "deleted": lambda site: [path.unlink() for path in site.bin.glob(f"{site.state.name}*")],
    "package": lose_the_package,
}


@pytest.mark.parametrize(("policy", "event"), WITHOUT_THE_SHIM.items())
def test_without_its_policy_or_its_package_the_launcher_does_as_the_policy_said(site, policy, event):
    site.install(policy).submit(JOB)
    for harm in LOSSES.values():
        site.install(policy)
        harm(site)
        result = site.dry_run("--no-shim", "job.sub")
        if event == "refused":
            assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
            assert "ask your admin" in result.err and " --refresh`" in result.err
        else:
            assert result == site.dry_run("job.sub", bare=True)
        assert admin("doctor").status == 1
    own, *others = [record for record in site.records if record["event"] == event][::2]  # and doctor's
    assert len(others) == len(LOSSES) - 1 and all(it.keys() == own.keys() and it["dry_run"] for it in others)
    assert admin_json("report")[1]["unreadable"] == 0


def test_after_the_emergency_stop_a_loss_refuses_nothing(site):
    site.install(MANDATORY % "").state.unlink()
    assert site.run("-help").out == site.run("-help", bare=True).out and site.submit(JOB).status == 1
    assert admin("reload", "--observe").status == 0
    site.state.unlink()
    assert site.submit(JOB).status == 0


def test_an_empty_environment_changes_nothing(site):
    site.install(MANDATORY % "").env = {"CONDOR_CONFIG": site.env["CONDOR_CONFIG"]}
    assert site.submit(JOB).ad.value("X") == 1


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
