"""`dag_nodes: shim`, as DAGMan's own job shows it. tests/pool/test_jobs.py runs the DAGs."""

import shlex

import pytest

DIRECT, PROGRAM = "_CONDOR_DAGMAN_USE_DIRECT_SUBMIT", "_CONDOR_DAGMAN_CONDOR_SUBMIT_EXE"
POLICY = "dag_nodes: shim\nrules: [{name: m, mandatory: true, set: {+M: 1}}]"
DAGMAN = (
    "universe = scheduler\nexecutable = condor_dagman\narguments = \"-f -Dag 'my work.dag'\"\n{}\nqueue\n"
)


def environment(site, lines="", *words, dag="JOB A a.sub\n", job=DAGMAN):
    site.script("condor_dagman")
    site.write("my work.dag", dag)
    ad = site.submit(job.format(lines), *words).ad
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


def test_a_dag_in_a_folder_includes_files_from_the_working_directory(each_site):
    each_site.write("dags/my work.dag", "INCLUDE in.dag\n")
    each_site.write("in.dag", "JOB A a.sub\n")
    job = DAGMAN.replace("my work", "dags/my work")
    assert environment(each_site.install(POLICY), job=job)[DIRECT] == "false"


def test_other_jobs_and_other_policies_are_left_alone(site):
    assert environment(site.install(POLICY), f'environment = "{DIRECT}=true"') == {DIRECT: "true"}
    assert environment(site, "universe = local") == environment(site, "executable = a") == {}
    assert environment(site.install("dag_nodes: direct")) == {}
    assert environment(site.install(POLICY, "mode: observe")) == {}
