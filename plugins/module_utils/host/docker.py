"""Docker's daemon, and the owner's network on it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..process import run
from ..records import write_atomically
from ..resource import Change, Resource, difference
from ..runtime import Runtime
from ..systemd import systemctl
from .layout import Host
from .system import find_program, read_text

UNIT = "docker.service"
SETTINGS = Path("/etc/docker/daemon.json")


def is_active(unit: str) -> bool:
    shown = systemctl("show", unit, "--property=ActiveState").check()
    if "ActiveState=" not in shown.text:
        raise shown.unreadable()
    return "ActiveState=active" in shown.text.split()


@dataclass
class Daemon(Resource[dict[str, Any]]):
    """Docker runs, with the settings that were asked for. Its other settings are not ours."""

    host: Host

    def read(self) -> dict[str, Any]:
        wanted = self.host.spec["docker_settings"]
        settings = _only(_settings(), wanted) if wanted else {}
        return {"running": bool(find_program("docker")) and is_active(UNIT), "settings": settings}

    def compare(self, live: dict[str, Any]) -> Change | None:
        return difference("daemon", live, {"running": True, "settings": self.host.spec["docker_settings"]})

    def apply(self, live: dict[str, Any], change: Change) -> None:
        advice = f"See `journalctl -u {UNIT}`, then run again."
        if edited := live["settings"] != self.host.spec["docker_settings"]:
            draft = SETTINGS.with_suffix(".nemoclaw")
            content = json.dumps(_merged(_settings(), self.host.spec["docker_settings"]), indent=2)
            write_atomically(draft, content.encode(), SETTINGS.stat().st_mode & 0o777 if SETTINGS.exists() else 0o644)
            try:
                validation = run([find_program("dockerd") or "dockerd", "--validate", "--config-file", str(draft)])
                validation.check("Docker's settings are as they were. Correct openshell_docker_settings.")
                systemctl("stop", UNIT).check(advice)
                draft.replace(SETTINGS)
            finally:
                draft.unlink(missing_ok=True)
        systemctl("restart" if edited else "start", UNIT).check(advice)


def _settings() -> dict[str, Any]:
    try:
        return dict(json.loads((read_text(SETTINGS) or "").strip() or "{}"))
    except (ValueError, TypeError) as error:
        raise FleetError(f"{SETTINGS} is not a JSON object: {error}. Repair it, then run again.") from error


def _only(settings: Any, shape: Any) -> Any:
    """The part of `settings` that `shape` has keys for."""
    if not (isinstance(settings, dict) and isinstance(shape, dict)):
        return settings
    return {key: _only(settings[key], shape[key]) for key in shape if key in settings}


def _merged(settings: Any, changes: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(changes, dict)):
        return changes
    return {**settings, **{key: _merged(settings.get(key), value) for key, value in changes.items()}}


@dataclass
class Network(Resource[bool]):
    """Made before the gateway would make it, so that its bridge has a name that rules and relays can use."""

    host: Host

    def read(self) -> bool:
        # Docker leaves its bridges up when it stops.
        if Path("/sys/class/net", self.host.layout["bridge"]).exists():
            return True
        if not find_program("docker") or not is_active(UNIT):
            return False
        return (
            self.host.layout["network"] in Runtime().run("network", "ls", "--format", "{{.Name}}").check().text.split()
        )

    def compare(self, live: bool) -> Change | None:
        wanted = {name: self.host.layout[name] for name in ("network", "bridge")}
        return None if live else Change("network", "create", None, wanted)

    def apply(self, live: bool, change: Change) -> None:
        option = f"com.docker.network.bridge.name={self.host.layout['bridge']}"
        Runtime().run("network", "create", "--opt", option, self.host.layout["network"]).check()
