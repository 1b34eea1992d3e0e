"""The runner for `systemctl`, and a system unit as a resource."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .errors import FleetError
from .process import Outcome, run
from .records import locked, make_folder, write_atomically
from .resource import Change, Resource, difference

UNIT_DIR = "/etc/systemd/system"
HEADER = "# Managed by nemoclaw.fleet. Edits are put back.\n"


def systemctl(*args: str) -> Outcome:
    return run(["systemctl", *args], timeout=180)


def user_systemctl(*args: str) -> Outcome:
    """Asks this account's own systemd."""
    environment = {**os.environ, "XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}"}
    return run(["systemctl", "--user", *args], env=environment, timeout=360)


def units_lock(unit_dir: str) -> AbstractContextManager[None]:
    """Held while an agent's units change. Whoever also needs a workspace's lock takes this one first."""
    make_folder(Path(unit_dir), 0o755)
    return locked(Path(unit_dir))


def quote(*words: object) -> str:
    """A command line for a unit file, in which every word stays literal text."""
    if any(not str(word).isprintable() for word in words):
        raise FleetError(f"{words!r} holds a control character, which a systemd unit cannot carry. Remove it.")
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    return " ".join(f'"{str(word).translate(escapes)}"' for word in words)


@dataclass(frozen=True)
class UnitState:
    text: str | None
    enabled: bool
    active: bool
    stale: bool = False  # The file has changed since systemd read it.


@dataclass
class Unit(Resource[UnitState]):
    """A unit file that is enabled and running; with `text` None, one that is gone."""

    resource: str
    name: str
    text: str | None
    unit_dir: str = UNIT_DIR
    running: bool | None = True  # None for a unit that another one starts.

    @property
    def path(self) -> Path:
        return Path(self.unit_dir, self.name)

    def read(self) -> UnitState:
        if not self.path.exists():
            return UnitState(None, False, False)
        state = self._show()
        return UnitState(
            self.path.read_text().removeprefix(HEADER),
            enabled=state["UnitFileState"] == "enabled",
            active=state["ActiveState"] == "active",
            stale=state["NeedDaemonReload"] == "yes",
        )

    def _show(self) -> dict[str, str]:
        shown = systemctl("show", self.name, "--property=ActiveState,UnitFileState,NeedDaemonReload").check()
        state = dict(line.partition("=")[::2] for line in shown.text.splitlines())
        if not {"ActiveState", "UnitFileState", "NeedDaemonReload"} <= state.keys():
            raise shown.unreadable()
        return state

    def _is_off(self) -> bool:
        state = self._show()
        return state["ActiveState"] in ("inactive", "failed") and state["UnitFileState"] != "enabled"

    def compare(self, live: UnitState) -> Change | None:
        enabled, active = (live.enabled, live.active) if self.running is None else (self.running, self.running)
        wanted = UnitState(self.text, enabled, active)
        return difference(self.resource, _describe(live), _describe(wanted))

    def apply(self, live: UnitState, change: Change) -> None:
        advice = f"See `journalctl -u {self.name}`, then run again."
        # Stopping comes first, so that a run which dies midway never leaves the old process under the new file.
        if live.text is not None:
            systemctl("disable", "--now", self.name).check(advice)
            # Once its file is gone or rewritten, nothing would show that the old process runs on.
            may_restart = self.running is None and self.text is not None
            if not (may_restart or self._is_off()):
                raise FleetError(f"systemctl reported {self.name} stopped, but reading back shows it is not. {advice}")
        if self.text is None:
            self.path.unlink()
        else:
            write_atomically(self.path, (HEADER + self.text).encode(), mode=0o644)
        systemctl("daemon-reload").check(advice)
        if self.text is not None and self.running:
            systemctl("enable", "--now", self.name).check(advice)


def _describe(state: UnitState) -> dict[str, object] | None:
    if state.text is None:
        return None
    return {"unit": state.text.splitlines(), "enabled": state.enabled, "active": state.active, "stale": state.stale}
