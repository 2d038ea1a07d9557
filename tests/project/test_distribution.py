"""Installed outside the checkout, on the oldest and a recent Python, for a user who is not root."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import workspace
from support.harness import SHIPPED, parse_ads

SOURCES = ("pyproject.toml", "README.md", "site-config.yaml", "condor_submit_shim")


@pytest.fixture
def public():
    """A directory that any user can reach."""
    with tempfile.TemporaryDirectory(prefix="shim-") as directory:
        os.chmod(directory, 0o755)
        yield Path(directory)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def package(kind, public):
    (source := public / "source").mkdir()
    for name in SOURCES:
        path = workspace.ROOT / name
        shutil.copytree(path, source / name) if path.is_dir() else shutil.copy(path, source)
    if kind == "wheel":
        run(sys.executable, "-m", "build", "--outdir", public, source)  # by way of the sdist
        return next(public.glob("*.whl"))
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], ["commit", "-m", "source"]):
        run(*git, *words)
    return f"git+file://{source}"


@pytest.mark.parametrize("kind", ["wheel", "git"])
@pytest.mark.parametrize("version", ["3.9", "3.13"])
@pytest.mark.slow
def test_it_works_for_an_ordinary_user(public, version, kind):
    python = workspace.from_conda_forge(f"python {version}.*", public / "python") / "bin" / "python3"
    run(python, "-m", "venv", public / "venv")
    run(public / "venv/bin/pip", "install", package(kind, public))
    shutil.rmtree(public / "source")
    condor = workspace.from_conda_forge(f"htcondor-utils=={workspace.VERSIONS[-1]}", public / "condor")

    (home := public / "home").mkdir()
    options = {"cwd": home, "env": {"PATH": f"{home}/bin:{public}/venv/bin:/usr/bin:/bin", "HOME": str(home)}}
    options["env"]["CONDOR_CONFIG"] = os.devnull
    if os.geteuid() == 0:
        os.chown(home, 65534, 65534)
        options |= {"user": 65534, "group": 65534, "extra_groups": []}
    script = f"""
        mkdir bin; ln -s {condor}/bin/condor_submit bin/; cat > policy.yaml
        condor-submit-shim install --policy policy.yaml
        condor-submit-shim doctor
        echo x > povray.LINUX.X86_64; echo x > povray.LINUX.aarch64
        printf 'executable = $(p)\\nqueue p in (povray /bin/sh)\\n' | PYTHONHOME=/nowhere condor_submit -dry-run ads -
        printf 'executable = $RANDOM_CHOICE(/bin/sh,/bin/sh)\\n' > job.sub
        condor_submit --shim-debug -dry-run /dev/null job.sub
        condor-submit-shim explain -- job.sub
        condor-submit-shim export --out conf
        condor-submit-shim uninstall
    """
    done = run("sh", "-ec", script, input=SHIPPED.replace("audit: syslog", f"audit: {home}/audit"), **options)

    user, group = (run("id", flag, **options).stdout.strip() for flag in ("-un", "-gn"))
    first, second = parse_ads((home / "ads").read_text())
    assert first.runs() == {"linux": "povray.LINUX.X86_64", "arm": "povray.LINUX.aarch64"}
    assert (second.runs(), second.value("AccountingGroup")) == ({"linux": "sh"}, f"group_{group}.{user}")
    assert "condor-submit-shim: exec program=" in done.stderr  # as structlog writes it
    events = [json.loads(line)["event"] for line in (home / "audit").read_text().splitlines()]
    assert events == ["handed-over", "handed-over", "fault"]
