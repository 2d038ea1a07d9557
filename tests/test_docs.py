"""The manual's examples are run, and its references are complete."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import workspace
from harness import GROUP, ME, admin

from condor_submit_shim.admin import cli
from condor_submit_shim.admin.compiler import cases, loading
from condor_submit_shim.rules import value_tests
from condor_submit_shim.rules.actions import ACTIONS
from condor_submit_shim.rules.checks import CHECKS
from condor_submit_shim.rules.conditions import CONDITIONS

DOCS = workspace.ROOT / "docs"
PAGES = {
    path: path.read_text()
    for path in [workspace.ROOT / "README.md", *sorted(workspace.ROOT.glob("docs/*.md"))]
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
    rows = re.findall(r"(?m)^\| (\w+)(?:, with `(\w+)`)? \| `(.*)` \|$", RECIPES[title])
    each_site.install(policy).script("library.py", *(file for _, _, file in rows if not file.startswith("/")))
    result = each_site.on_terminal(job)
    assert result.err == "" and rows
    features = {feature: True for _, feature, _ in rows if feature}
    assert result.ad.runs(**features) == {platform: os.path.basename(file) for platform, _, file in rows}
    assert list(result.ad.runs()) == [platform for platform, feature, _ in rows if not feature]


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
    policy, job, appended = re.findall(r"(?s)```\w+\n(.*?)```", section)[:3]
    site.install(policy + "audit: none").script("prep", "sim")
    assert site.submit(job).values("RequestMemory") == [1024, 8192, 1024]
    site.record_instead()
    assert site.run("job.sub").out.split("\0") == ["-append", appended.rstrip("\n"), "job.sub", ""]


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
    assert keys_under("Tests of a value") == set(value_tests.DEFINITION["anyOf"][-1]["properties"])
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
