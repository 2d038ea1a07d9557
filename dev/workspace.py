"""What the scripts here need and a fresh machine lacks, kept in .cache/. Standard library only."""

from __future__ import annotations

import fcntl
import hashlib
import os
import subprocess
import sys
import venv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
VERSIONS = ("10.1.0", "24.0.10", "25.7.2")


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
        run([python, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[dev]"])
        stamp.touch()
    os.environ["PATH"] = f"{python.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    os.execv(python, [python, *sys.argv])


def _install_pip(python: Path) -> None:
    # Debian splits ensurepip off into a package; the system's own pip can stand in for it.
    own = [python, "-m", "ensurepip", "--default-pip"]
    borrowed = [sys.executable, "-m", "pip", "--python", python, "install", "pip"]
    if all(subprocess.run(command, capture_output=True).returncode for command in (own, borrowed)):
        sys.exit("This Python has neither ensurepip nor pip; on Debian or Ubuntu, install python3-venv.")
    run([python, "-m", "pip", "install", "--quiet", "--upgrade", "pip"])


def run(command: Sequence[str | Path]) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}\nThis failed: {' '.join(map(str, command))}")


@contextmanager
def building(name: str) -> Iterator[None]:
    """Tests run side by side, and two may need the same thing."""
    with open(CACHE / f".{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def from_conda_forge(spec: str, prefix: Path) -> Path:
    """Install packages and what they need into `prefix`, with no conda on the machine."""
    if not (complete := prefix / ".complete").exists():
        with building("conda"):
            if not complete.exists():
                print(f"Getting {spec} from conda-forge ...", flush=True)
                run([sys.executable, __file__, spec, prefix])  # rattler's threads must not outlive the job
                complete.touch()
    return prefix


def htcondor(version: str) -> Path:
    """The directory of a real condor_submit."""
    return from_conda_forge(f"htcondor-utils=={version}", CACHE / "htcondor" / version) / "bin"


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
