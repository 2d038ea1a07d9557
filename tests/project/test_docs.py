"""The manual's examples are run, and its references are complete."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from condor_submit_shim.admin import cli
from condor_submit_shim.admin.compiler import cases, loading
from condor_submit_shim.rules import value_tests
from condor_submit_shim.rules.actions import ACTIONS
from condor_submit_shim.rules.checks import CHECKS
from condor_submit_shim.rules.conditions import CONDITIONS

import workspace
from support.harness import CONTAINERS, GROUP, ME, admin

DOCS = workspace.ROOT / "docs"
PAGES = {
    path: path.read_text()
    for path in [
        workspace.ROOT / "README.md",
        workspace.ROOT / "CHANGELOG.md",
        *sorted(workspace.ROOT.glob("docs/*.md")),
    ]
}
POLICIES = [block for text in PAGES.values() for block in re.findall(r"(?s)```yaml\n(.*?)```", text)]
RECIPES = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", PAGES[workspace.ROOT / "docs/mixed-pools.md"]))


@pytest.mark.parametrize("number", range(len(POLICIES)))
def test_every_policy_passes_check(site, number):
    result = admin("check", site.write("p.yaml", POLICIES[number]))
    assert result.status == 0, result.err


@pytest.mark.parametrize("title", RECIPES)
def test_recipes(each_site, title):
    policy, job = re.findall(r"(?s)```\w+\n(.*?)```", RECIPES[title])
    rows = re.findall(r'(?m)^\| (\w+)(?:, with `(\w+)(?: = "(.*)")?`)? \| `(.*)` \|$', RECIPES[title])
    each_site.install(policy).script("library.py", *(file for *_, file in rows if not file.startswith("/")))
    result = each_site.on_terminal(job)
    assert result.err == "" and rows
    for platform, name, value, file in rows:
        machine = CONTAINERS | ({name: value or True} if name else {})
        assert result.ad.runs(**machine)[platform] == os.path.basename(file)
    assert list(result.ad.runs(**CONTAINERS)) == [platform for platform, name, *_ in rows if not name]
    assert result.ad.runs(**{name: True for _, name, *_ in rows if name}).keys() <= {row[0] for row in rows}


def test_a_level_without_a_build(each_site):
    policy, job = re.findall(r"(?s)```\w+\n(.*?)```", RECIPES["One binary per x86-64 level"])

    def runs(*options):
        ad = each_site.submit(job, *options).ad
        levels = [{}, *({"Microarch": f"x86_64-v{level}"} for level in (2, 3, 4))]
        return [ad.runs(**level).get("linux") for level in levels]

    each_site.install(policy).script("solver.v3")
    assert runs() == [None, None, "solver.v3", "solver.v3"]
    each_site.script("solver")
    assert runs() == ["solver", "solver", "solver.v3", "solver.v3"]
    assert runs("-spool") == [None, None, "solver.v3", "solver.v3"]


def test_the_readmes_policy(each_site):
    each_site.install(POLICIES[0])
    job = 'executable = a\n+JobClass = "{}"\nrequest_memory = 1TB\nqueue\n'
    result = each_site.on_terminal(job.format("day"))
    assert (result.ad.value("MaxRuntime"), result.ad.value("RequestMemory")) == (86400, 65536)
    assert "request_memory = 1TB was lowered to 64GB." in result.err
    assert "year is no class. Choose one of short, day, week." in each_site.submit(job.format("year")).err


def test_the_schedds_page_has_the_export_of_the_readmes_policy(site):
    site.write("site-config.yaml", POLICIES[0] + "export: {to: /etc/condor/config.d}\n")
    site.install("rules:")
    result = admin(
        "export", "--policy", "site-config.yaml", "--users", site.write("users", "a: b"), "--out", "out"
    )
    assert result.status == 0, result.err
    (shown,) = re.findall(r"(?s)```condor-config\n(.*?)```", PAGES[DOCS / "schedd.md"])
    assert shown == (site.work / "out/50-condor-submit-shim.conf").read_text()


def test_the_demo_shows_what_the_readme_says(site):
    """The README's user, group, host, folder and cluster are made up, and `...` stands for any text."""
    shown = subprocess.check_output([sys.executable, workspace.ROOT / "dev/demo"], text=True)
    promised = re.findall(r"(?m)^[-+] \w+ = .*", PAGES[workspace.ROOT / "README.md"])
    made_up = {
        "group_physics.alice": f"{GROUP}.{ME.user}",
        "ap1.example.org": "...",
        "/home/alice": "...",
        "42": "1",
    }
    assert len(promised) == 7
    for line in promised:
        for example, actual in made_up.items():
            line = line.replace(example, actual)
        assert re.search(f"(?m)^{'.+'.join(map(re.escape, line.split('...')))}$", shown), line


def test_the_architecture_page_shows_the_real_lines(site):
    section = PAGES[workspace.ROOT / "docs/architecture.md"].partition("## One submission")[2]
    policy, job, description, appended = re.findall(r"(?s)```\w+\n(.*?)```", section)[:4]
    site.install(policy + "audit: none").script("prep", "sim")
    assert site.submit(job).values("RequestMemory") == [1024, 8192, 1024]
    report = json.loads(admin("explain", "--json", "job.sub").out)
    assert report["description"] == description and report["command"][3].startswith(appended)


def test_the_schema_and_the_reference_tables_are_current():
    subprocess.run([sys.executable, workspace.ROOT / "dev/generate", "--check"], check=True)


def test_the_references_are_complete():
    """Each key has a row of its own, and each command a row with exactly its options."""
    policy, rules, commands = (
        PAGES[workspace.ROOT / f"docs/{name}.md"] for name in ("policy", "rules", "commands")
    )

    def keys_under(heading):
        table = (policy + rules).partition(f"\n## {heading}\n")[2].partition("\n#")[0]
        return {
            key for cell in re.findall(r"(?m)^\| (`.*?) \|", table) for key in re.findall("`(.*?)`", cell)
        }

    assert keys_under("Top-level keys") == set(loading.KEYS)
    assert keys_under("Conditions") == set(CONDITIONS)
    assert keys_under("Actions") == set(ACTIONS)
    assert keys_under("Checks") == set(CHECKS)
    assert keys_under("Tests of a value") == set(value_tests.ENTRIES)
    assert keys_under("Tests") == set(cases.KEYS)

    completion = (workspace.ROOT / "packaging/completion.bash").read_text()
    assert f'commands="{" ".join(cli.COMMANDS)}"' in completion
    (choice,) = (it for it in cli.parser()._actions if isinstance(it, argparse._SubParsersAction))
    for name, parser in choice.choices.items():
        rows = re.findall(rf"(?m)^\| (?:`[\w-]+`, )?`{name}[ `].*", commands)
        options = set(re.findall(r"--[a-z]+", parser.format_usage())) - {"--verbose"}
        assert rows and set(re.findall(r"--[a-z]+", " ".join(rows))) == options, name


def test_the_cookbook_and_the_examples_have_the_same_rules():
    named = set()
    for path, names in re.findall(r"\]\(\.\./(examples/\S+yaml)\): (.*) \|", PAGES[DOCS / "cookbook.md"]):
        named |= {(workspace.ROOT / path, name) for name in re.findall("`(.*?)`", names)}
    assert named == {
        (Path(rule["file"]), rule["name"])
        for policy in workspace.ROOT.glob("examples/*/policy.yaml")
        for rule in loading.load_policy(policy.read_bytes(), str(policy)).data["rules"]
    }


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            target = path.parent / name if name else path
            assert target.exists(), f"{path.name}: {name}"
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{path.name}: {name}#{anchor}"
