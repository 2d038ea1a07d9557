"""Who is submitting. The account database is asked only for what a rule needs."""

from __future__ import annotations

import pwd

from ..base import unix

_MANY_GROUPS = 16


class Submitter:
    """A user. `group` is the primary one; `groups` has them all."""

    def __init__(self, user: str, groups: list[str] | None = None) -> None:
        self.user = user
        self.home = ""
        self.primary_gid: int | None = None
        self._own = False
        self._group = groups[0] if groups else None
        self._groups = groups or None

    @classmethod
    def current(cls) -> Submitter:
        """As `id` sees this process. Without a passwd entry, the name is the number."""
        try:
            submitter = cls._from_entry(pwd.getpwuid(unix.geteuid()))
        except KeyError:
            submitter = cls(str(unix.geteuid()))
        submitter._own = True
        return submitter

    @classmethod
    def named(cls, user: str) -> Submitter:
        """Raises KeyError if there is no such account."""
        return cls._from_entry(pwd.getpwnam(user))

    @classmethod
    def _from_entry(cls, entry: pwd.struct_passwd) -> Submitter:
        submitter = cls(entry.pw_name)
        submitter.home, submitter.primary_gid = entry.pw_dir, entry.pw_gid
        return submitter

    @property
    def group(self) -> str:
        if self._group is None:
            gid = unix.getegid() if self._own else self.primary_gid
            self._group = self.user if gid is None else _group_name(gid)
        return self._group

    @property
    def groups(self) -> list[str]:
        if self._groups is None:
            gids = unix.getgroups() if self._own else []
            if self.primary_gid is not None:
                gids += unix.getgrouplist(self.user, self.primary_gid)  # also finds LDAP's and SSSD's
            self._groups = list(dict.fromkeys([self.group, *_group_names(list(dict.fromkeys(gids)))]))
        return self._groups


def _group_names(gids: list[int]) -> list[str]:
    if len(gids) < _MANY_GROUPS:
        return list(map(_group_name, gids))
    from .many_groups import local_names

    local = local_names()
    return [local.get(gid) or _group_name(gid) for gid in gids]


def _group_name(gid: int) -> str:
    import grp

    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)
