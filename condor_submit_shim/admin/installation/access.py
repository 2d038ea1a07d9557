"""Can every user read what they must and no more, and write the audit record and nothing else?"""

from __future__ import annotations

import glob
import os
import pwd
import re
import shlex
import socket
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...audit import sinks
from ...policy import findings
from ...policy.snapshot import Snapshot
from .launcher import Launcher
from .site import Site

Problem = tuple[str, str]  # the cause and the remedy


def of_installation(site: Site, launcher: Launcher) -> Iterator[Problem]:
    code = launcher.package / "condor_submit_shim" / "shim.py"
    needed = [site.launcher_path, launcher.real, launcher.policy, launcher.compiled, launcher.python, code]
    needed += launcher.compiled.parent.glob(f"{launcher.compiled.name}.table-*")
    for path in filter(Path.exists, needed):
        if not path.stat().st_mode & stat.S_IROTH:
            yield f"users cannot read {path}", f"run `chmod a+rX {path}`"
        elif _is_public(site) and (closed := _closed_directory(path)):
            yield f"users cannot reach {path}", f"run `chmod a+x {closed}`, or install from elsewhere"
    guarded = [site.launcher_path, launcher.policy, launcher.compiled]
    for path in filter(Path.exists, dict.fromkeys([*guarded, *(path.parent for path in guarded)])):
        if _others_can_write(path):
            yield f"others can write {path}", f"run `chmod go-w {path}`"


def private_files(source: Snapshot) -> Iterator[findings.Problem]:
    """The tables and included files that are closed to users, who can read the compiled copy."""
    policy = Path(source.policy)
    for path in (Path(name) for name in source.files if name != source.policy):
        closed = _closed_directory(path)
        if not path.stat().st_mode & stat.S_IROTH:
            cause, remedy = f"has mode {stat.S_IMODE(path.stat().st_mode):o}", f"chmod a+r {path}"
        elif closed and closed not in (*policy.parents, *policy.resolve().parents):
            cause, remedy = f"is in the private folder {closed}", f"chmod a+x {closed}"
        else:
            continue
        message = (
            f"this file {cause}, but its content would be copied to where every user can read it; "
            f"if it holds no secret, run `{remedy}`, and if it does, look that up with a `run` program"
        )
        yield findings.Problem(str(path), 1, message)


def create_shared_sink(sink: str) -> bool:
    """Returns whether it was missing. If a user's submission made it, no other user could write it."""
    if not sink.startswith("/") or "{user}" in sink:
        return False
    try:
        descriptor = os.open(sink, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError:  # it is there, or `doctor` will say what is wrong
        return False
    os.fchmod(descriptor, 0o622)
    os.close(descriptor)
    return True


def of_sink(sink: str) -> Iterator[Problem]:
    if sink == "syslog":
        if not _syslog_listens():
            remedy = "start a syslog daemon, or set `audit` to a file or none"
            yield f"nothing listens on {sinks.SYSLOG}", remedy
    elif sink != "none":
        yield from _of_file(Path(sink))
        yield from _of_users_files(sink) if "{user}" in sink else []


def _of_file(path: Path) -> Iterator[Problem]:
    if "{user}" in str(path) or not path.exists():
        directory = next(parent for parent in path.parents if "{user}" not in str(parent))
        if not (directory.is_dir() and os.access(directory, os.W_OK)):
            yield f"no file can be created in {directory}", f"run `install -d -m 1777 {directory}`"
            return
        path = directory
    elif not path.is_file():
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
            try:
                os.write(descriptor, b"")  # /dev/full refuses even this
            finally:
                os.close(descriptor)
        except OSError as error:
            yield f"{path} takes no records ({error.strerror})", "start its reader, or set `audit` to a file"
        return
    elif not os.access(path, os.W_OK):
        yield f"{path} cannot be written", f"run `chmod 622 {path}`"
    space = os.statvfs(path)
    if space.f_blocks and not space.f_bavail:
        yield f"the file system of {path} is full", "free some space there"
    if os.geteuid() == 0 and not _closed_directory(path) and not path.stat().st_mode & 0o022:
        remedy = f"chmod 1777 {path}" if path.is_dir() else f"chown root {path} && chmod 622 {path}"
        yield f"only its owner can write {path}, so users' records are lost", f"run `{remedy}`"


def _of_users_files(sink: str) -> Iterator[Problem]:
    """In a folder where all can create files, anyone can be the first to make another user's."""
    name_in = re.compile("([^/]+)".join(map(re.escape, sink.split("{user}"))))
    for path in sorted(glob.glob(glob.escape(sink).replace("{user}", "*"))):
        with suppress(KeyError, OSError):  # the account or the file is gone
            found, status, file = name_in.fullmatch(path), os.lstat(path), shlex.quote(path)
            user = pwd.getpwnam(found[1] if found else "")
            if not stat.S_ISREG(status.st_mode):
                yield f"{file} is no file, so the records of {user.pw_name} are lost", f"remove {file}"
            elif status.st_uid not in (0, user.pw_uid) or not _can_write(user, status):
                yield (
                    f"{file} is not a file of {user.pw_name}'s own that they can write, so records are lost",
                    f"run `chown {shlex.quote(user.pw_name)} {file} && chmod 600 {file}`",
                )


def _can_write(user: pwd.struct_passwd, status: os.stat_result) -> bool:
    if user.pw_uid == status.st_uid:
        return user.pw_uid == 0 or bool(status.st_mode & stat.S_IWUSR)
    is_in_group = status.st_gid in os.getgrouplist(user.pw_name, user.pw_gid)
    return bool(status.st_mode & (stat.S_IWGRP if is_in_group else stat.S_IWOTH))


def _syslog_listens() -> bool:
    for kind in (socket.SOCK_DGRAM, socket.SOCK_STREAM):
        with suppress(OSError), socket.socket(socket.AF_UNIX, kind) as connection:
            connection.settimeout(1)
            connection.connect(sinks.SYSLOG)
            return True
    return False


def _is_public(site: Site) -> bool:
    """A launcher in a private directory serves its owner alone, who can reach the rest."""
    return not _closed_directory(site.launcher_path)


def _closed_directory(path: Path) -> Path | None:
    parents = [*path.parents, *path.resolve().parents]
    return next((parent for parent in parents if not parent.stat().st_mode & stat.S_IXOTH), None)


def _others_can_write(path: Path) -> bool:
    status = path.stat()
    if path.is_dir() and status.st_mode & stat.S_ISVTX:
        return False
    own_group = False
    with suppress(KeyError):  # many systems give each user a group, and a umask to match
        own_group = 0 != status.st_uid == status.st_gid == pwd.getpwuid(status.st_uid).pw_gid
    return bool(status.st_mode & (stat.S_IWOTH if own_group else stat.S_IWOTH | stat.S_IWGRP))
