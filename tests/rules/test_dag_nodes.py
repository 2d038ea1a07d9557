"""`dag_nodes: shim`, as DAGMan's own job shows it. tests/pool/test_dags.py runs the DAGs."""

import shlex

import pytest

from support.harness import GROUP, ME

DIRECT, PROGRAM = "_CONDOR_DAGMAN_USE_DIRECT_SUBMIT", "_CONDOR_DAGMAN_CONDOR_SUBMIT_EXE"
POLICY = "rules: [{name: m, mandatory: true, set: {+M: 1}}]"
DAGMAN = (
    "universe = scheduler\nexecutable = condor_dagman\narguments = \"-f -Dag 'my work.dag'\"\n{}\nqueue\n"
)


def environment(site, lines="", *words, dag="JOB A a.sub\n", job=DAGMAN, **options):
    site.script("condor_dagman")
    site.write("my work.dag", dag)
    ad = site.submit(job.format(lines), *words, **options).ad
    return dict(word.split("=", 1) for word in shlex.split(ad.value("Environment") or ""))


@pytest.mark.parametrize("theirs", ["", 'environment = "A=1"', "environment = A=1"])
def test_dagman_is_told_to_use_the_launcher(each_site, theirs):
    found = environment(each_site.install(POLICY), theirs)
    assert found == {DIRECT: "false", PROGRAM: str(each_site.front), **({"A": "1"} if theirs else {})}


def test_an_opt_out_is_passed_on_to_the_nodes(site):
    assert environment(site.install(POLICY), "", "--no-shim")["CONDOR_SUBMIT_NO_SHIM"] == "1"


@pytest.mark.parametrize(
    "dag", ["JOB A {\n}\n", "submit-description D {\n}\n", "INCLUDE in.dag\n", "SPLICE S in.dag DIR sub\n"]
)
def test_inline_descriptions_stay_direct_where_dagman_would_abort(each_site, dag):
    for name in ("in.dag", "sub/in.dag"):
        each_site.write(name, "JOB B {\n}\n")
    direct = environment(each_site.install(POLICY), dag=dag)[DIRECT]
    is_old = each_site.version < (24, 1)
    assert direct == str(is_old).lower()
    assert any("inline submit descriptions" in it for it in each_site.records[-1]["warnings"]) == is_old


def test_where_an_old_dagman_looks_for_its_files(site):
    site.install(POLICY).pretend_version(23, 9, 6)
    site.write("dags/my work.dag", "INCLUDE in.dag\n")
    site.write("in.dag", "JOB A a.sub\n")
    assert environment(site, job=DAGMAN.replace("my work", "dags/my work"))[DIRECT] == "false"
    site.write("dags/in.dag", "JOB A {\n}\n")
    assert environment(site, "initialdir = dags")[DIRECT] == "true"


@pytest.mark.parametrize(
    ("lines", "words", "why"),
    [
        ('arguments = "-Dag a.dag -SubmitMethod 1"', [], "its -SubmitMethod says so"),
        ("environment = _CONDOR_DAGMAN_CONFIG_FILE=direct", [], "its configuration file direct says so"),
        (f"environment = {DIRECT.lower()}=True", [], f"its variable {DIRECT} says so"),
        ("", ["-name", "far.invalid"], "DAGMan will run on another host"),
    ],
)
def test_what_keeps_a_dag_direct_is_recorded(site, lines, words, why):
    site.write("direct", "DAGMAN_USE_DIRECT_SUBMIT = false\ndagman.dagman_use_direct_submit=TRUE\n")
    site.install(POLICY).record_instead()
    site.write("job.sub", DAGMAN.format(lines))
    assert PROGRAM not in site.run(*words, "job.sub").out
    assert site.records[-1]["warnings"][0].startswith(f"this DAG's nodes are submitted directly: {why}")


def test_a_dag_that_has_chosen_condor_submit_is_not_taken_for_a_redirected_one(site):
    site.install(POLICY)
    assert environment(site, 'arguments = "-Dag a.dag -SubmitMethod 0"') == {PROGRAM: str(site.front)}
    assert environment(site, env={DIRECT: "false"}) == {} and not site.records[-1]["warnings"]


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("", f"accounting_group={GROUP} accounting_group_user={ME.user}"),
        (f"accounting_group = {GROUP.upper()}", f"accounting_group_user={ME.user}"),
    ],
)
def test_the_nodes_are_told_what_the_policy_gave(site, asked, given):
    site.install('rules: [{name: r, accounting: {group: "group_{group}", requested: if-member}}]')
    assert environment(site, asked)["CONDOR_SUBMIT_SHIM_GAVE"] == given


def test_other_jobs_and_other_policies_are_left_alone(site):
    assert environment(site.install(POLICY), "universe = local") == environment(site, "executable = a") == {}
    assert environment(site.install("dag_nodes: direct")) == {}
    assert environment(site.install(POLICY, "mode: observe")) == {}
    assert DIRECT in environment(
        site.install(POLICY.replace("mandatory: true", "mode: enforce"), "mode: observe")
    )


@pytest.mark.parametrize(
    "lines",
    ["universe = $RANDOM_CHOICE(vanilla,local)", "executable = $RANDOM_CHOICE(a,b)", "+JobUniverse = 3 + 2"],
)
def test_a_job_that_is_not_known_to_be_dagman_is_not_undecided(site, lines):
    site.install(POLICY, "on_error: refuse")
    assert environment(site, f"executable = a\n{lines}") == {} and not site.undecided
