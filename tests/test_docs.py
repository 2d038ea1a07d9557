"""The manual's examples are run, and its references are complete."""

import argparse
import os
import re
import subprocess
import sys

import pytest
import workspace
from harness import admin

from condor_submit_shim.admin import cli
from condor_submit_shim.checks import CHECKS
from condor_submit_shim.policy import cases, loading
from condor_submit_shim.policy.matching import CONDITIONS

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
    shown = subprocess.check_output([sys.executable, workspace.ROOT / "dev/demo"], text=True)
    promised = re.findall(r"(?m)^[-+] \w+ =", PAGES[workspace.ROOT / "README.md"])
    assert promised and all(f"\n{line}" in shown for line in promised) and "povray.$$([" in shown


def test_the_references_are_complete():
    policy, commands = (PAGES[workspace.ROOT / "docs" / name] for name in ("policy.md", "commands.md"))
    for key in (*loading.KEYS, *loading.RULE_KEYS, *CONDITIONS, *CHECKS, *cases.KEYS):
        assert f"`{key}`" in policy
    completion = (workspace.ROOT / "packaging/completion.bash").read_text()
    assert f'commands="{" ".join(cli.COMMANDS)}"' in completion
    (choice,) = (it for it in cli.parser()._actions if isinstance(it, argparse._SubParsersAction))
    for name, parser in choice.choices.items():
        assert f"`{name}" in commands
        assert all(option in commands for option in re.findall(r"--[a-z]+", parser.format_usage()))


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", text):
            headings = re.findall(r"(?m)^#+ (.*)", (path.parent / target).read_text())
            assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
