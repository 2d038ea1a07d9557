"""A new condition or action is one file and one line. The examples are those of docs/architecture.md."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import workspace
from support.transforms import Export

EXAMPLES = dict(
    re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", (workspace.ROOT / "docs/architecture.md").read_text())
)
POLICY = "rules: [{name: short, match: {interactive_job: true}, priority: 7}]"
JOB = "executable = a\n+InteractiveJob = {}\nqueue\n"
CONDITION = '''"""Whether the job is marked as interactive."""
from ...policy.model import Policy
from ...policy.options import BOOLEAN
from ...job.job import Job
from ...classad.tree import name
from ..parts import Condition
def test(wanted: bool, job: Job, policy: Policy) -> tuple[bool, bool]:
    found = job.value("MY.InteractiveJob") == "true"
    return found == wanted, found
PART = Condition(BOOLEAN, test, export="no way")
'''
EXPORT = 'lambda wanted, ad: name("InteractiveJob").same(wanted)'


@pytest.fixture
def tool(site, monkeypatch):
    """condor-submit-shim, from a copy of the project that has the two new parts."""
    copy = site.root / "copy"
    shutil.copytree(workspace.ROOT / "condor_submit_shim", copy / "condor_submit_shim")
    rules = copy / "condor_submit_shim/rules"
    parts = {
        "actions/priority.py": EXAMPLES["rules/actions/priority.py"],
        "conditions/interactive_job.py": CONDITION,
    }
    for name, text in parts.items():
        (path := rules / name).write_text(text)
        listing = path.with_name("__init__.py")
        listing.write_text(listing.read_text().replace("\n)", f'\n    "{path.stem}",\n)'))

    def run(*words, code="from condor_submit_shim.admin.cli import main; sys.exit(main())"):
        command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(copy)!r}); {code}", *words]
        done = subprocess.run(command, capture_output=True, text=True)
        done.status, done.out, done.err = done.returncode, done.stdout, done.stderr
        return done

    monkeypatch.setattr("support.transforms.admin", run)
    run.condition = rules / "conditions/interactive_job.py"
    site.write_policy(POLICY)
    return run


def test_they_are_validated_applied_and_explained(site, tool):
    assert tool("install", "--policy", site.policy).status == 0
    assert [site.submit(JOB.format(it)).ad.value("JobPrio") for it in ("true", "false")] == [7, 0]
    assert "not short (policy.yaml:1): interactive_job is false, not true" in tool("explain", "job.sub").out
    site.write_policy(POLICY.replace("7", "high").replace("true", "3"))
    errors = tool("check", site.policy).err
    assert "priority cannot be high" in errors and "interactive_job takes true or false" in errors


def test_they_are_exported_only_if_they_say_how(site, tool):
    assert Export(site).left_out == ["rule short: no way"]
    tool.condition.write_text(CONDITION.replace('"no way"', EXPORT))
    schedd = Export(site)
    assert schedd.left_out == []
    assert [schedd.submit(JOB.format(it)).value("JobPrio") for it in ("true", "false")] == [7, 0]


def test_they_are_in_the_schema_and_the_reference(tool):
    code = "import json; from condor_submit_shim.admin.compiler.reference import *; print(json.dumps([schema(), table('conditions')[1] + table('actions')[1]]))"
    schema, rows = json.loads(tool(code=code).out)
    assert schema["definitions"]["rule"]["properties"]["priority"]["enum"] == ["-1", "0", "7"]
    assert schema["definitions"]["entry"]["properties"]["interactive_job"]["type"] == "boolean"
    assert "| `interactive_job` | Whether the job is marked as interactive | No |" in rows
    assert "| `priority` | Gives the job this priority among its owner's jobs | Yes |" in rows


# What is replaced in the condition, and by what.
BREACHES = [
    ("policy: Policy)", "policy: Policy, more: int)"),
    ("wanted: bool", "wanted: list[str]"),
    ("-> tuple[bool, bool]:", "-> tuple[int, bool]:"),
    ('"no way"', "lambda wanted: 'true'"),
    ('"no way"', '"no way", why_not=lambda wanted, found: found + "!"'),
]


@pytest.mark.slow
def test_mypy_holds_a_part_to_its_contract(site, tool):
    broken = [tool.condition.with_name(f"broken{number}.py") for number in range(len(BREACHES))]
    for path, (old, new) in zip(broken, BREACHES):
        path.write_text(CONDITION.replace(old, new))
    command = [sys.executable, "-m", "mypy", "--config-file", workspace.ROOT / "pyproject.toml"]
    printed = subprocess.run(command, cwd=site.root / "copy", capture_output=True, text=True).stdout
    assert set(re.findall(r"(\w+\.py):\d+: error", printed)) == {path.name for path in broken}, printed
