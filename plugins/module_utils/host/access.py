"""The owner's account, and its right to run containers."""

from __future__ import annotations

import grp
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..account import Account, login_name, run_as
from ..process import run
from ..resource import Change, Resource
from ..runtime import Runtime
from .layout import Host
from .system import find_program, read_text

DOCKER_SOCKET = "/var/run/docker.sock"
DOCKER_GROUP = "member of the group docker"
LINGER = "services run without a login"
_ID_FILES = {"/etc/subuid": "--add-subuids", "/etc/subgid": "--add-subgids"}
_ID_COUNT = 65536


@dataclass
class OwnerAccount(Resource[bool]):
    """An account that exists is never edited. A new one has no password, so nobody can log in to it."""

    host: Host

    def read(self) -> bool:
        return self.host.account is not None

    def compare(self, live: bool) -> Change | None:
        return None if live else Change("account", "create", None, {"name": self.host.user})

    def apply(self, live: bool, change: Change) -> None:
        run([find_program("useradd") or "useradd", "--create-home", "--shell", "/bin/bash", self.host.user]).check()


@dataclass
class Access(Resource[list[str]]):
    """The live state is what the owner lacks."""

    host: Host

    def read(self) -> list[str]:
        if self.host.runtime == "docker":
            return [] if self.host.account and _may_use_docker(self.host.account) else [DOCKER_GROUP]
        lacking = [f"a range in {file}" for file in _ID_FILES if not self._has_ids(file)]
        return lacking if Path("/var/lib/systemd/linger", self.host.user).exists() else [*lacking, LINGER]

    def compare(self, live: list[str]) -> Change | None:
        return Change("access", "create", None, [f"{self.host.user}: {right}" for right in live]) if live else None

    def apply(self, live: list[str], change: Change) -> None:
        user, usermod = self.host.user, find_program("usermod") or "usermod"
        if DOCKER_GROUP in live:
            run([usermod, "--append", "--groups", "docker", user]).check()
            if user == login_name() and find_program("setfacl"):
                # A new group reaches only new logins, and this very run is an old one. This lasts until the next boot.
                run(["setfacl", "--modify", f"user:{user}:rw", DOCKER_SOCKET]).check()
        for file, option in _ID_FILES.items():
            if f"a range in {file}" in live:
                first = max([100000, *(start + count for _, start, count in _id_ranges(file))])
                run([usermod, option, f"{first}-{first + _ID_COUNT - 1}", user]).check()
        if LINGER in live:
            run(["loginctl", "enable-linger", user]).check()

    def _has_ids(self, file: str) -> bool:
        account = self.host.account
        return bool(account and any(name in (account.name, str(account.uid)) for name, _, _ in _id_ranges(file)))


def has_sudo(user: str) -> bool:
    """Whether the account is root's equal already."""
    return bool(find_program("sudo")) and run(["sudo", "-n", "-l", "-U", user, "/bin/sh"]).rc == 0


def _may_use_docker(account: Account) -> bool:
    with suppress(KeyError):
        if grp.getgrnam("docker").gr_gid in os.getgrouplist(account.name, account.gid):
            return True
    if not find_program("docker"):
        return False
    return bool(run_as(account, lambda: Runtime().run("version", "--format", "{{.Server.Version}}").rc == 0))


def _id_ranges(file: str) -> list[tuple[str, int, int]]:
    rows = (line.split(":") for line in (read_text(Path(file)) or "").split())
    return [(row[0], int(row[1]), int(row[2])) for row in rows if len(row) == 3]
