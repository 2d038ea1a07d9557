import subprocess

from support.harness import admin


def test_the_line_that_the_warning_gives_lets_dags_in(site):
    rule = "rules: [{{name: r, {}unless: {{has: request_memory}}, refuse: m}}]"
    remedy = site.check("version: 2\n" + rule.format("")).err.partition("`match`: ")[2].strip()
    site.write("my.dag", "JOB A a.sub\n")
    dag = [site.real.with_name("condor_submit_dag"), "-no_submit", "-dagman", "/bin/sh", "my.dag"]
    subprocess.run(dag, check=True, capture_output=True)
    assert site.install(rule.format("")).dry_run("my.dag.condor.sub").status == 1
    assert site.install(rule.format(f"match: {{{remedy}}}, ")).dry_run("my.dag.condor.sub").status == 0
    assert admin("check", "--strict", site.policy).status == 0
    assert site.submit("executable = a\nqueue\n").status == 1
