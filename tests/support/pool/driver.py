"""Runs commands in a copy of the pool's root, with or without its daemons."""

import json
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from condor_submit_shim.admin.installation.site import DEFAULT_POLICY

import roots
import workspace

HERE = Path(__file__).parent
PARKED = "request_cpus = 64\n"  # more than the pool has. In a job factory, 25.14 ignores `hold`
POLICY = str(DEFAULT_POLICY)
# These tell where and when a job was queued, and how.
INCIDENTAL = re.compile(
    r"ClusterId|ProcId|GlobalJobId|QDate|Entered.*|ServerTime|TotalSubmitProcs|JobMaterialize.*|JobSubmitFile|AutoCluster.*|LastRej.*"
)


def whole_ad(ad):
    return {name: it for name, it in ad.items() if it is not None and not INCIDENTAL.fullmatch(name)}


def wait_for(probe, seconds=70):
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "the pool did not get there"
        time.sleep(0.3)
    return found


class Root:
    """A private copy of a Debian root; by default, the stable one."""

    def __init__(self, path, original=None):
        self.path = path
        original = (original or roots.pool()).resolve()
        subprocess.run(["cp", "-a", "--reflink=auto", original, path], check=True)
        namespaces = [
            "--mount",
            "--pid",
            "--net",
            "--uts",
            "--fork",
            "--kill-child",
            f"--mount-proc={path}/proc",
        ]
        named = 'hostname ap1.example.org; ip link set lo up; "$@"'  # or HTCondor waits a minute for DNS
        self.enter = ["unshare", *namespaces, "chroot", path, "sh", "-c", named, "sh"]

    def run(self, script, user="root", check=True, **options):
        """A shell script, run in the user's home."""
        become = ["setpriv", "--reuid", user, "--regid", self.group_of(user), "--init-groups", "--reset-env"]
        script = f"export PATH=/usr/sbin:/usr/bin; cd\n{textwrap.dedent(script)}"
        done = subprocess.run(
            [*self.enter, *become, "bash", "-ec", script],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            capture_output=True,
            text=True,
            timeout=120,
            **{"input": "", **options},
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def group_of(self, user):
        accounts = (line.split(":") for line in (self.path / "etc/passwd").read_text().splitlines())
        return next(fields[3] for fields in accounts if fields[0] == user)

    def write(self, name, text, user="root"):
        self.run(
            f"mkdir -p \"$(dirname '{name}')\"; cat > '{name}'; chmod 755 '{name}'",
            user,
            input=textwrap.dedent(text),
        )

    def build(self, kind, version=None):
        """Build one of our packages into the root, and return its path there."""
        out = self.path / "srv" / f"{kind}-{version}"
        command = [sys.executable, workspace.ROOT / "packaging" / "build", kind, out]
        subprocess.run(
            [*command, *(["--version", version] if version else [])], check=True, capture_output=True
        )
        (package,) = out.iterdir()
        return Path("/") / package.relative_to(self.path)


class Pool(Root):
    def start(self):
        self.process = subprocess.Popen([HERE / "pool.sh", "start", self.path])
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children")
        wait_for(lambda: (self.path / "var/log/condor/SchedLog2").exists())
        self.enter = ["nsenter", "--target", children.read_text().split()[0], "--all", "--root", "--wd"]
        wait_for(lambda: len(self.run("condor_status -schedd -af Name", check=False).stdout.split()) == 2)

    @property
    def version(self):
        return tuple(map(int, self.run("condor_version").stdout.split()[1].split(".")))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def policy(self, text):
        self.write(DEFAULT_POLICY, f"version: 2\naudit: /var/log/shim/{{user}}\n{textwrap.dedent(text)}")
        self.run("install -d -m 1777 /var/log/shim; condor-submit-shim reload")

    def submit(self, description, user="alice", words="", program="condor_submit"):
        """Returns the cluster."""
        self.write("job.sub", description, user)
        return int(self.run(f"{program} -terse {words} job.sub", user).stdout.split(".")[0])

    def jobs(self, constraint, schedd="", where=("q -allusers", "history")):
        """From the queue and the history, by job id."""
        name = f"-name {schedd}" if schedd else ""
        outputs = (
            self.run(f"condor_{tool} {name} -json -constraint '{constraint}'").stdout for tool in where
        )
        found = {
            (ad["ClusterId"], ad["ProcId"]): ad for text in outputs for ad in json.loads(text.strip() or "[]")
        }
        return [found[key] for key in sorted(found)]

    def finished(self, constraint, count=1, schedd=""):
        return wait_for(lambda: len(ads := self.jobs(constraint, schedd, ["history"])) >= count and ads)

    def records(self, user):
        return [json.loads(line) for line in (self.path / "var/log/shim" / user).read_text().splitlines()]
