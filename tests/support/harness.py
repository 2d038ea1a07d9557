"""A scratch submit host: the shim installed over a real condor_submit."""

import contextlib
import functools
import io
import json
import os
import pty
import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import classad2
import htcondor2  # noqa: F401  (it makes classad2 read MY.name as HTCondor does)

from condor_submit_shim.admin import cli
from condor_submit_shim.admin.compiler.loading import load_policy
from condor_submit_shim.classad import bindings
from condor_submit_shim.job import stamp
from condor_submit_shim.policy import compiled
from condor_submit_shim.submission.submitter import Submitter

import workspace
from support import hosts

ME = Submitter.current()
GROUP = f"group_{ME.group}"
SHIPPED = (workspace.ROOT / "site-config.yaml").read_text()
OTHER_VERSION = workspace.VERSIONS[0]
TAGS = {
    "Agroup",
    "AcctGroup",
    "AcctGroupUser",
    "AccountingGroup",
    "SubmitHost",
    "SubmitClusterID",
    "SubmitProcID",
    "SubmitShim",
    *stamp.ATTRIBUTES,
}
PLATFORMS = """
platforms:
  linux: {opsys: LINUX, arch: X86_64}
  arm: {opsys: LINUX, arch: aarch64}
  windows: {opsys: WINDOWS, arch: X86_64}
"""
MACHINES = {
    "linux": {"OpSys": "LINUX", "Arch": "X86_64"},
    "arm": {"OpSys": "LINUX", "Arch": "aarch64"},
    "windows": {"OpSys": "WINDOWS", "Arch": "X86_64"},
}
# What a machine advertises that can run every kind of image.
CONTAINERS = dict.fromkeys(
    (
        "HasContainer",
        "HasSingularity",
        "HasSIF",
        "HasSandboxImage",
        "HasDocker",
        "HasDockerURL",
        "HasDockerRepo",
    ),
    True,
)
_parsed = functools.cache(bindings.parse_expression)
_CLOCK = ("QDate", "EnteredCurrentStatus")


class Ad(dict):
    """A job's attributes, as condor_submit printed them."""

    def value(self, name):
        """None for an attribute that is absent or undefined."""
        if name.lower() not in map(str.lower, self):
            return None
        value = self.classad().eval(name)
        return None if value is classad2.Value.Undefined else value

    def classad(self):
        return classad2.ClassAd({name: _parsed(text) for name, text in self.items()})

    def runs(self, **extra):
        """The machines that it matches, each with the name of the file that it would run there."""
        found = {}
        for name, platform in MACHINES.items():
            attributes = {"Disk": 10**12, "Memory": 10**9, "Cpus": 99, "HasFileTransfer": True}
            machine = classad2.ClassAd(attributes := {**attributes, **platform, **extra})
            job = self.classad()
            # A name without a scope is the machine's, if the job does not have it.
            job.update(
                {name: it for name, it in attributes.items() if name not in self} | {"Target": machine}
            )
            if job.eval("Requirements") is True:
                found[name] = os.path.basename(_at_match_time(self.value("Cmd"), machine))
        return found


def _at_match_time(text, machine):
    def resolve(found):
        scope = classad2.ClassAd(
            {"Target": machine, "It": classad2.ExprTree(found[1] or f"Target.{found[2]}")}
        )
        return scope.eval("It")

    return re.sub(r"\$\$\(\[(.*?)\]\)|\$\$\((\w+)(?::[^)]*)?\)", resolve, text)


def parse_ads(text):
    """A dry run prints a cluster's first job in full, and of the others what differs."""
    ads, cluster = [], {}
    for block in filter(str.strip, text.split("\n\n")):
        own = dict(line.split("=", 1) for line in block.split("\n") if "=" in line and line[0] != " ")
        if "ClusterId" in own:
            cluster = own
        ads.append(Ad({name: it for name, it in {**cluster, **own}.items() if name not in _CLOCK}))
    return ads


def whole(ad):
    """To compare two jobs. An attribute that a cluster has cannot be taken from a job, only made undefined."""
    ad = {name.lower(): text for name, text in ad.items() if text != "undefined"}
    return {name: text for name, text in ad.items() if name not in ("clusterid", "procid")}


@dataclass
class Result:
    status: int
    out: str
    err: str
    ads: list

    @property
    def ad(self):
        assert (self.status, len(self.ads)) == (0, 1), self.err
        return self.ads[0]

    def values(self, name):
        assert self.status == 0, self.err
        return [ad.value(name) for ad in self.ads]

    def without(self, names):
        return Result(
            self.status, self.out, self.err, [{k: ad[k] for k in ad.keys() - names} for ad in self.ads]
        )


def admin(*argv):
    """Run condor-submit-shim in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = cli.main([str(word) for word in argv])
    return Result(status, out.getvalue(), err.getvalue(), [])


def admin_json(*argv):
    result = admin(*argv, "--json")
    return result.status, json.loads(result.out)


class Site:
    def __init__(self, root, host):
        self.host = host
        self.real = hosts.tools_of(host) / "condor_submit"
        self.version = hosts.version_of(self.real.parent)
        self.root, self.bin, self.work = root, root / "bin", root / "work"
        self.policy, self.audit_file = root / "policy.yaml", root / "audit.jsonl"
        self.front = self.bin / "condor_submit"
        self.state = self.bin / ".condor_submit.compiled"
        self.env = {"PATH": f"{self.bin}:/usr/bin:/bin", "CONDOR_CONFIG": os.devnull, "HOME": str(root)}
        self.bin.mkdir()
        self.work.mkdir()
        self.front.symlink_to(self.real)
        self.script("a", "b", "other")
        if hosts.configuration_of(host):
            self.env["CONDOR_CONFIG"] = self._write_configuration("")

    def write_policy(self, text):
        text = (
            "\n".join(textwrap.dedent(part) for part in text)
            if isinstance(text, tuple)
            else textwrap.dedent(text)
        )
        text = text.replace("audit: syslog", f"audit: {self.audit_file}")
        for key, value in {"version": 2, "audit": self.audit_file}.items():
            if not re.search(f"(?m)^{key}:", text):
                text += f"\n{key}: {value}\n"
        self.policy.write_text(text)

    def install(self, *policy):
        self.write_policy(policy or SHIPPED)
        result = admin("install", "--bindir", self.bin, "--policy", self.policy)
        assert result.status == 0, result.err
        return self

    def switch_to(self, *policy):
        """As `install`, on a host that has been installed: much quicker, as it learns nothing anew."""
        self.write_policy(policy)
        loaded = load_policy(self.policy.read_bytes(), str(self.policy))
        assert not loaded.mistakes, loaded.mistakes
        self.state.write_bytes(compiled.dump(compiled.load(str(self.state)).data | {"policy": loaded.data}))
        return self

    def pretend_version(self, *version):
        """Tell the installed shim that HTCondor has this version."""
        data = compiled.load(str(self.state)).data
        self.state.write_bytes(compiled.dump(data | {"host": data["host"] | {"version": version}}))
        return self

    def upgrade(self, binary=None):
        """As a package manager does, put a binary over the launcher; by default, another HTCondor's."""
        self.front.unlink()
        self.front.symlink_to(binary or workspace.htcondor(OTHER_VERSION) / "condor_submit")

    def check(self, policy):
        self.write("p.yaml", policy)
        return admin("check", "p.yaml")

    def configure(self, text):
        """HTCondor's own configuration. Call it before `install`."""
        path = self._write_configuration(text)
        self.env["CONDOR_CONFIG"] = os.environ["CONDOR_CONFIG"] = path  # the fixture restores it
        return self

    def _write_configuration(self, text):
        path = self.root / "condor_config"
        path.write_text(hosts.configuration_of(self.host) + textwrap.dedent(text))
        return str(path)

    def write(self, name, content):
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            content if isinstance(content, bytes) else os.fsencode(textwrap.dedent(content).lstrip("\n"))
        )
        return path

    def script(self, *names):
        for name in names:
            self.write(name, "#!/bin/sh\n").chmod(0o755)

    def record_instead(self):
        """Replace the real binary by one that prints what it was handed."""
        real = self.bin / "condor_submit_real"
        real.unlink()
        real.write_text('#!/bin/sh\nprintf "%s\\0" "$@"\n')
        real.chmod(0o755)

    def run(self, *words, bare=False, env=None, **options):
        if "stdin" not in options:
            options.setdefault("input", "")
        options = {"cwd": self.work, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        ads = self.root / "ads"
        ads.unlink(missing_ok=True)
        done = subprocess.run(
            ["condor_submit", *map(str, words)],
            executable=self.real if bare else self.front,
            env={**self.env, **(env or {})},
            errors="surrogateescape",
            timeout=120,
            **options,
        )
        text = ads.read_bytes().decode(errors="replace") if ads.exists() else ""
        # For a description on stdin, some versions print the ad too.
        out = done.stdout and re.sub(rf"(?m)^({'|'.join(_CLOCK)}) = \d+$", r"\1 = NOW", done.stdout)
        return Result(done.returncode, out, done.stderr, parse_ads(text))

    def dry_run(self, *words, **options):
        return self.run("-dry-run", self.root / "ads", *words, **options)

    def submit(self, description, *words, **options):
        self.write("job.sub", description)
        return self.dry_run(*words, "job.sub", **options)

    def alone(self, program, lines):
        """The whole ad that the real binary gives one job."""
        return whole(self.submit(f"executable = {program}\n{lines}\nqueue\n", bare=True).ad)

    def on_terminal(self, description, *words):
        """As `submit`, with stderr a terminal."""
        ours, theirs = pty.openpty()
        result = self.submit(description, *words, stderr=theirs)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        os.close(ours)
        result.err = shown.decode().replace("\r\n", "\n")
        return result

    def same_as_bare(self, *words, changed=TAGS, **options):
        """Dry-run both ways, require the same outcome apart from `changed`, and return the shim's."""
        bare, ours = self.dry_run(*words, bare=True, **options), self.dry_run(*words, **options)
        assert ours.without(changed) == bare.without(changed)
        return ours

    @property
    def undecided(self):
        return undecided_in(self.records[-1])

    @property
    def records(self):
        lines = Path(self.audit_file).read_text().splitlines() if self.audit_file.exists() else []
        return [json.loads(line) for line in lines]


def undecided_in(record):
    """Each rule that could not be decided, with the message."""
    entries = zip(record["warnings"], record.get("kinds", []))
    found = [re.fullmatch(r"(?s)(.*) \[(.*)\]", entry) for entry, kind in entries if kind == "undecided"]
    return [(it[2], it[1]) for it in found]


def assert_tagged(result):
    assert result.status == 0 and result.ads, result.err
    for ad in result.ads:
        assert ad.value("AccountingGroup") == f"{GROUP}.{ME.user}"
        assert ad.value("Agroup") == GROUP
        assert ad.value("SubmitHost")
        assert (ad["SubmitClusterID"], ad["SubmitProcID"]) == (ad["ClusterId"], ad.get("ProcId", "0"))
