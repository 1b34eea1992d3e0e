"""The host install's own gateway: a user unit that OpenClaw installs, or a process that someone started."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import FleetError
from ..process import wait_for
from ..systemd import user_systemctl
from .install import Install


@dataclass(frozen=True)
class Service:
    install: Install

    @property
    def unit(self) -> str:
        profile = self.install.state.name.partition(".openclaw-")[2]
        return f"openclaw-gateway{'-' * bool(profile)}{profile}.service"

    @property
    def _folder(self) -> Path:
        return Path.home() / ".config/systemd/user"

    @property
    def _link(self) -> Path:
        return self._folder / "default.target.wants" / self.unit

    @property
    def _is_this_installs(self) -> bool:
        """A copy of a state folder has no service, though the original may."""
        file = self._folder / self.unit
        usual = (Path.home() / ".openclaw").resolve() == self.install.state
        names_it = rf"={re.escape(str(self.install.state))}[\s\"]"
        return file.exists() and (usual or bool(re.search(names_it, file.read_text(errors="replace"))))

    def read(self) -> dict[str, bool]:
        """By the unit's files where it can, since the owner's systemd runs only while they are logged in."""
        ours = self._is_this_installs
        return {
            "enabled": ours and os.path.lexists(self._link),
            "active": ours and user_systemctl("is-active", self.unit).rc == 0,
        }

    def refuse_other_processes(self) -> None:
        if others := [pid for pid in self._users() if self.unit not in _text(pid, "cgroup")]:
            raise FleetError(
                f"OpenClaw is running on the host (process {others[0]}), and not as its service. "
                "Stop it, then run again. Nothing was changed."
            )

    def turn_off(self) -> None:
        live = self.read()
        if live["active"]:
            user_systemctl("stop", self.unit).check()
        if live["enabled"]:
            self._link.unlink()
        if not wait_for(lambda: not self._users(), 10):
            raise FleetError(f"OpenClaw still runs on the host (process {self._users()[0]}). Stop it, then run again.")

    def put_back(self, before: dict[str, bool]) -> str:
        """Returns what became of it."""
        if before["enabled"] and not os.path.lexists(self._link):
            self._link.parent.mkdir(exist_ok=True)
            self._link.symlink_to(self._folder / self.unit)
        if before["active"] and Path(f"/run/user/{os.getuid()}/systemd").exists():
            user_systemctl("start", self.unit).check(f"See `journalctl --user -u {self.unit}`, then run again.")
            return f"{self.unit} is started"
        return f"{self.unit} starts at the next login" if before["enabled"] else "not running, as before"

    def _users(self) -> list[str]:
        """The owner's processes that serve this install, or have its conversations open."""
        found = []
        for pid in filter(str.isdecimal, os.listdir("/proc")):
            with suppress(OSError):
                is_gateway = _text(pid, "cmdline").startswith("openclaw-gateway")
                prefix = f"{self.install.state}/" if is_gateway else str(self.install.database.resolve())
                if any(os.path.realpath(fd).startswith(prefix) for fd in Path("/proc", pid, "fd").iterdir()):
                    found.append(pid)
        return found


def _text(pid: str, name: str) -> str:
    with suppress(OSError):
        return Path("/proc", pid, name).read_text(errors="replace")
    return ""
