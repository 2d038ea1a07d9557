"""What the scripts here need and a fresh machine lacks, kept in .cache/. Standard library only."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
VERSIONS = ("10.1.0", "24.0.10", "25.7.2")
IN_POOL = {"client": "dask-jobqueue", "bindings": "htcondor>=25.14"}
# pyproject.toml allows 23.4. From there to 23.6, the oldest to be had as a package, the calls that
# `trace` makes did not change; the source of both says so.
OLDEST_BINDINGS = "python-htcondor==23.6.2, pyyaml, structlog"
# With Debian's 11.8.9, slurmdbd's first query fails: the library allows it "0 columns".
MARIADB_CLIENT = "mariadb-connector-c==3.4.8"


def enter_environment() -> None:
    """Run the calling script again, in a virtual environment that has the project and its tools."""
    directory = CACHE / "venv"
    if Path(sys.prefix).resolve() == directory.resolve():
        return
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("This needs Python 3.9 or later.")
    python = directory / "bin" / "python"
    stamp = directory / hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not (stamp.exists() and python.exists()):
        print(f"Installing the project and its tools into {directory} ...", flush=True)
        venv.create(directory, clear=True, symlinks=True)
        _install_pip(python)
        _run([python, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[dev]"])
        stamp.touch()
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    os.execv(python, [python, *sys.argv])


def _install_pip(python: Path) -> None:
    # Debian splits ensurepip off into a package; the system's own pip can stand in for it.
    own = [python, "-m", "ensurepip", "--default-pip"]
    borrowed = [sys.executable, "-m", "pip", "--python", python, "install", "pip"]
    if all(subprocess.run(command, capture_output=True).returncode for command in (own, borrowed)):
        sys.exit("This Python has neither ensurepip nor pip; on Debian or Ubuntu, install python3-venv.")
    _run([python, "-m", "pip", "install", "--quiet", "--upgrade", "pip"])


def _run(command: Sequence[str | Path]) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}\nThis failed: {' '.join(map(str, command))}")


def from_conda_forge(spec: str, prefix: Path) -> Path:
    """Install packages and what they need into `prefix`, with no conda on the machine."""
    if not (prefix / ".complete").exists():
        print(f"Getting {spec} from conda-forge ...", flush=True)
        _run([sys.executable, __file__, spec, prefix])  # rattler's threads must not outlive the job
        (prefix / ".complete").touch()
    return prefix


def htcondor(version: str) -> Path:
    """The directory of a real condor_submit."""
    return from_conda_forge(f"htcondor-utils=={version}", CACHE / "htcondor" / version) / "bin"


def oldest_bindings() -> Path:
    """The prefix of a Python that has them, and our other dependencies."""
    return from_conda_forge(OLDEST_BINDINGS, CACHE / "oldest-bindings")


def pool_root() -> Path:
    """The Debian root of the test pool, with a client of condor_submit and the newest bindings in /opt."""
    script = ROOT / "tests" / "pool" / "pool.sh"
    root = CACHE / "pool"
    stamp = root / hashlib.sha256(script.read_bytes() + repr(IN_POOL).encode()).hexdigest()
    if not stamp.exists():
        print("Building the test pool's root ...", flush=True)
        shutil.rmtree(root, ignore_errors=True)
        _run([script, "build", root])
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:"]
        for folder, package in IN_POOL.items():
            _run([*pip, "--python-version=3.13", "--target", root / "opt" / folder, package])
        stamp.touch()
    return root


def batch_root() -> Path:
    """A copy of the pool's root, with Slurm, Grid Engine, ARC, a directory and the oldest bindings too."""
    scripts = [ROOT / "tests" / "pool" / name for name in ("pool.sh", "batch.sh")]
    packages = repr((IN_POOL, OLDEST_BINDINGS, MARIADB_CLIENT)).encode()
    root = CACHE / "batch"
    stamp = root / hashlib.sha256(b"".join(map(Path.read_bytes, scripts)) + packages).hexdigest()
    if not stamp.exists():
        original = pool_root().resolve()
        print("Building the batch systems' root ...", flush=True)
        shutil.rmtree(root, ignore_errors=True)
        _run(["cp", "-a", "--reflink=auto", original, root])
        _run([scripts[1], root])
        from_conda_forge(OLDEST_BINDINGS, root / "opt" / "oldest-bindings")
        from_conda_forge(MARIADB_CLIENT, root / "opt" / "mariadb-client")
        stamp.touch()
    return root


def why_no_pool() -> str | None:
    if os.geteuid() != 0:
        return "they need root"
    if not all(shutil.which(tool, path="/usr/sbin:/usr/bin:/sbin") for tool in ("debootstrap", "rpmbuild")):
        return "they need debootstrap and rpmbuild"
    if subprocess.run(
        ["unshare", "--mount", "--pid", "--net", "--fork", "true"], capture_output=True
    ).returncode:
        return "this machine does not allow new namespaces"
    return None


async def _install(spec: str, prefix: str) -> None:
    import rattler

    packages = CACHE / "conda"
    records = await rattler.solve(
        ["conda-forge"],
        spec.split(", "),
        gateway=rattler.Gateway(cache_dir=packages / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


if __name__ == "__main__":
    import asyncio

    asyncio.run(_install(sys.argv[1], sys.argv[2]))
    os._exit(0)  # rattler can crash while the interpreter shuts down
