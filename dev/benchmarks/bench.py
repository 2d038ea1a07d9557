"""A scratch submit host, the ways to time a submission on it, and the tables that come out."""

from __future__ import annotations

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from condor_submit_shim.admin.installation.launcher import Launcher

import workspace

Command = Sequence["str | Path"]
NEEDS_BINDINGS = "max({RequestMemory, 1})"  # a policy with this runs in our own Python, which has them
DRY_RUN = ("-dry-run", os.devnull)
# Has a Python print the kernel's count of its memory as it ends.
AT_EXIT = "import atexit, sys; atexit.register(lambda: sys.stderr.write(open('/proc/self/status').read()))"
# Stands in for the exec, and prints the kernel's count of the shim's own memory.
_PROBE = """import condor_submit_shim.base.unix as unix
unix.execve = lambda *_: (print(open('/proc/self/status').read(), flush=True), unix.posix._exit(0))
"""


class Bench:
    def __init__(self, root: Path, python: Path, baseline: Path, before: str, rows: list[str], cpu: bool):
        self.root, self.python, self.baseline, self.before = root, python, baseline, before
        self._rows, self._cpu = rows, cpu
        self._launchers: dict[tuple[str, Path], Path] = {}
        self.real = workspace.htcondor(workspace.VERSIONS[-1]) / "condor_submit"
        (root / "condor_submit_real").symlink_to(self.real)  # for the baseline
        self.environment = {"PATH": f"{root}:/usr/bin:/bin", "CONDOR_CONFIG": os.devnull, "HOME": str(root)}
        os.chdir(root)
        self.scripts("other", "povray", "povray.LINUX.X86_64", "povray.WINDOWS.X86_64")

    def wants(self, title: str) -> bool:
        return not self._rows or any(words.lower() in title.lower() for words in self._rows)

    def scripts(self, *names: str) -> None:
        for name in names:
            (self.root / name).write_text("#!/bin/sh\n")

    def install(
        self, policy: str, files: Mapping[str, str] | None = None, source: Path = workspace.ROOT
    ) -> Path:
        """A launcher of its own for this policy, which has `files` beside it."""
        if (key := (repr((policy, files)), source)) not in self._launchers:
            folder = Path(tempfile.mkdtemp(dir=self.root))
            policy = policy.replace("audit: syslog", f"audit: {self.root}/audit")
            for name, text in {"policy.yaml": policy, **(files or {})}.items():
                (folder / name).write_text(text)
            (front := folder / "condor_submit").symlink_to(self.real)
            words = ["install", "--bindir", folder, "--policy", folder / "policy.yaml"]
            command = [sys.executable, "-m", "condor_submit_shim.admin", *words]
            subprocess.run(command, cwd=source, env=self.environment, check=True, stdout=subprocess.DEVNULL)
            python = sys.executable if NEEDS_BINDINGS in policy else self.python
            front.write_text(f"#!{python} -IS\n" + front.read_text().partition("\n")[2])
            Launcher.read(front).warm()
            self._launchers[key] = front
        return self._launchers[key]

    def install_commit(self, commit: str) -> Path:
        """The shim as it was then, with its own shipped policy."""
        source = Path(tempfile.mkdtemp(dir=self.root))
        archive = subprocess.check_output(["git", "-C", workspace.ROOT, "archive", commit])
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        return self.install((source / "site-config.yaml").read_text(), source=source)

    def run(self, command: Command) -> tuple[float, str]:
        """Its seconds and its output."""
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            seconds = usage.ru_utime + usage.ru_stime if self._cpu else time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            sys.exit(f"{command[0]} failed: {output.decode()[-2000:]}")
        return seconds, output.decode()

    def interleaved(
        self, commands: Mapping[str, Command], rounds: int, limit: float = math.inf
    ) -> dict[str, float]:
        """The median seconds of each. No round begins after `limit` seconds.

        The order changes from round to round, as a command gains from a like one before it.
        """
        names, order, start = list(commands), random.Random(0), time.perf_counter()
        times: dict[str, list[float]] = {name: [] for name in names}
        for _ in range(rounds):
            for name in order.sample(names, len(names)):
                times[name].append(self.run(commands[name])[0])
            if time.perf_counter() - start > limit:
                break
        return {name: statistics.median(seconds) for name, seconds in times.items()}

    def up_to_exec(self, launcher: Path, file: str) -> tuple[float, float]:
        """The shim's own seconds, and its peak MiB."""
        probe = launcher.with_name("probe")
        probe.write_text(launcher.read_text().replace("sys.exit(main(", _PROBE + "sys.exit(main("))
        probe.chmod(0o755)
        seconds, status = self.run([probe, *DRY_RUN, file])
        return seconds, int(status.split("VmHWM:")[1].split()[0]) / 1024

    def checked(self, launcher: Path, file: str) -> tuple[float, float]:
        """The same, for jobs that must be decided: a shim that has given up is fast for nothing."""
        (audit := self.root / "audit").write_text("")
        figures = self.up_to_exec(launcher, file)
        if (record := json.loads(audit.read_text()))["event"] != "handed-over":
            sys.exit(f"The shim did not decide {file}: {record['warnings']}")
        return figures


class Table:
    """Markdown. The heading waits for the first row, as none may be wanted."""

    def __init__(self, *columns: str) -> None:
        self._heading = f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}\n"

    def row(self, *cells: str) -> None:
        print(f"{self._heading}| {' | '.join(cells)} |", flush=True)
        self._heading = ""


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 1)}f}"
