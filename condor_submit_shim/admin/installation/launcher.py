"""The script that stands in for condor_submit, and the paths that it holds."""

from __future__ import annotations

import ast
import os
import re
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from ...base import programs
from ...handover.process import LAUNCHER_MARK, is_launcher
from .. import Failure

PACKAGE = Path(__file__).absolute().parents[2]
_SHEBANG_BYTES = 127  # what every kernel reads

# -I ignores PYTHONHOME and PYTHONPATH; -S skips site-packages, and the time that they take.
# The cache is read directly, which spares even the import of its loader; bytecode.py has the other half.
_SCRIPT = """\
#!{python} -IS
{mark}. `condor-submit-shim uninstall` takes it away.
PACKAGE = {package!a}
POLICY = {policy!a}
COMPILED = {compiled!a}
REAL = {real!a}
AUDIT = {audit!a}
REFUSES = {refuses}
import _signal, gc, marshal, sys
if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
    _signal.signal(_signal.SIGINT, _signal.SIG_DFL)  # Ctrl-C prints no traceback
gc.disable()  # the process is about to be replaced
sys.path.append(PACKAGE)
try:
    cache = PACKAGE + "/condor_submit_shim/__pycache__/preload.%s/routine" % sys.implementation.cache_tag
    cache = marshal.loads(open(cache, "rb", 0).read())
    exec(cache[0])  # defines main
except Exception:  # the cache is missing or stale. The rest is text, so that it is compiled only then
    exec('''
try:
    from condor_submit_shim.shim import main
except Exception:  # the package is gone, or half upgraded
{rescue}''')
sys.exit(main(REAL, COMPILED, sys.argv[1:]))
"""
# What is left of the shim without its package: a record, and then a refusal or the real binary.
_RESCUE = """\
import json, os, pwd, signal, socket, time
cause = "the shim cannot load its package from " + PACKAGE
try:
    user = pwd.getpwuid(os.geteuid()).pw_name
except KeyError:
    user = str(os.geteuid())
try:
    record = json.dumps(dict(
        timestamp=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), event="refused" if REFUSES else "fault",
        user=user, host=os.uname().nodename, file=None, rules=[], changes=[], jobs=None, policy=None,
        warnings=[cause + " [on_error]"], kinds=["refusal" if REFUSES else "undecided"],
        dry_run=any(word.lstrip("-")[:2] in ("dr", "du") for word in sys.argv if word.startswith("-")),
    ))
    if AUDIT == "syslog":
        line = "<11>condor-submit-shim[%d]: %s" % (os.getpid(), record)
        daemon = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        daemon.sendto(line.encode(), socket.MSG_DONTWAIT, "/dev/log")
    elif AUDIT != "none":
        path = AUDIT.replace("{user}", user.replace("/", "_"))
        flags = os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK | (0 if os.path.exists(path) else os.O_CREAT)
        os.write(os.open(path, flags, 0o600), (record + os.linesep).encode())
except OSError:
    pass
if REFUSES:
    remedy = "ask your admin to reinstall it, and to run `condor-submit-shim install --refresh`"
    sys.exit(f"condor_submit: refused: {cause}; {remedy}")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
words = [word for word in sys.argv[1:] if word not in ("--no-shim", "--shim-debug")]
try:
    os.execv(REAL, ["condor_submit", *words])
except OSError as error:
    sys.exit(f"condor_submit: cannot start {REAL}: {error.strerror}; ask your admin")
"""
_WARM_SECONDS = 600
_WARM = """
import sys
sys.path.append(sys.argv[1])
from condor_submit_shim.admin.installation.bytecode import save
save()
"""


@dataclass
class Launcher:
    python: Path
    package: Path  # the directory that holds it
    policy: Path
    compiled: Path
    real: Path
    # Of the policy in force, for when the compiled copy or the package is lost. shim.py reads them too.
    audit: str = "syslog"
    refuses: bool = False

    @classmethod
    def for_this_python(cls, policy: Path, compiled: Path, real: Path) -> Launcher:
        return cls(_interpreter(), PACKAGE.parent, policy, compiled, real)

    @classmethod
    def read(cls, path: Path) -> Launcher | None:
        """None if `path` is something else, or a launcher that is damaged."""
        if not is_launcher(str(path)):
            return None
        text = os.fsdecode(path.read_bytes())
        try:
            found = re.findall(r"(?m)^([A-Z]+) = (.*)$", text)
            given = {name: ast.literal_eval(value) for name, value in found}
            package, policy, compiled, real = (
                Path(given[constant]) for constant in ("PACKAGE", "POLICY", "COMPILED", "REAL")
            )
            audit, refuses = given.get("AUDIT", "syslog"), given.get("REFUSES", False)
            return cls(Path(text[2:].split()[0]), package, policy, compiled, real, audit, refuses)
        except (KeyError, SyntaxError, TypeError, ValueError):
            return None

    def warm(self) -> None:
        """Write the bytecode, which users could not, and would compile anew at each submission."""
        package = self.package / PACKAGE.name
        if os.access(package, os.W_OK):
            command = [str(self.python), "-IS", "-X", "no_debug_ranges", "-c", _WARM, str(self.package)]
            programs.run(command, _WARM_SECONDS, os.environ, umask=0o022)

    def script(self) -> bytes:
        values = {name: str(value) for name, value in vars(self).items()}
        rescue = textwrap.indent(_RESCUE, "    ")
        return os.fsencode(_SCRIPT.format(mark=LAUNCHER_MARK.decode(), rescue=rescue, **values))


def _interpreter() -> Path:
    """A virtual environment's own name for it if that fits a #! line, else the file itself."""
    for path in (sys.executable, os.path.realpath(sys.executable)):
        if len(os.fsencode(f"#!{path} -IS")) <= _SHEBANG_BYTES and len(path.split()) == 1:
            return Path(path)
    raise Failure(
        f"{sys.executable} cannot stand in a #! line; use a Python whose path is short and has no spaces"
    )
