"""A new condition or action is one file and one line. The examples are those of docs/architecture.md."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import workspace
from transforms import Export

EXAMPLES = dict(
    re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", (workspace.ROOT / "docs/architecture.md").read_text())
)
POLICY = "rules: [{name: short, match: {interactive_job: true}, priority: 7}]"
JOB = "executable = a\n+InteractiveJob = {}\nqueue\n"
CONDITION = '''"""Whether the job is marked as interactive."""
from ...policy.schemas import BOOLEAN as SCHEMA
def read(field):
    return field.boolean()
def test(wanted, job, policy):
    found = job.value("MY.InteractiveJob") == "true"
    return found == wanted, found
'''
EXPORT = """def export(wanted, schedd):
    return f"(InteractiveJob =?= true) == {wanted}"
"""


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

    monkeypatch.setattr("transforms.admin", run)
    run.condition = rules / "conditions/interactive_job.py"
    site.write_policy(POLICY)
    return run


def test_they_are_validated_applied_and_explained(site, tool):
    assert tool("install", "--policy", site.policy).status == 0
    assert [site.submit(JOB.format(it)).ad.value("JobPrio") for it in ("true", "false")] == [7, 0]
    assert "not short (policy.yaml:1): interactive_job is false, not true" in tool("explain", "job.sub").out
    site.write_policy(POLICY.replace("7", "high").replace("true", "3"))
    errors = tool("check", site.policy).err
    assert "priority takes a whole number" in errors and "interactive_job takes true or false" in errors


def test_they_are_exported_only_if_they_say_how(site, tool):
    assert Export(site).left_out == ["rule short: `interactive_job` works only in the shim"]
    tool.condition.write_text(CONDITION + EXPORT)
    schedd = Export(site)
    assert schedd.left_out == []
    assert [schedd.submit(JOB.format(it)).value("JobPrio") for it in ("true", "false")] == [7, 0]


def test_they_are_in_the_schema_and_the_reference(tool):
    code = "import json; from condor_submit_shim.admin.compiler.reference import *; print(json.dumps([schema(), table('conditions')[1] + table('actions')[1]]))"
    schema, rows = json.loads(tool(code=code).out)
    assert schema["definitions"]["rule"]["properties"]["priority"]["type"] == "integer"
    assert schema["definitions"]["entry"]["properties"]["interactive_job"]["type"] == "boolean"
    assert "| `interactive_job` | Whether the job is marked as interactive | No |" in rows
    assert "| `priority` | Gives the job this priority among its owner's jobs | Yes |" in rows
