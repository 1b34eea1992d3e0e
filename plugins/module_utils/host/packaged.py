"""A gateway that was there before us, as OpenShell's packages set it up. All of this runs as its owner."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..process import run
from ..systemd import user_systemctl
from .system import read_text

GATEWAY_STATE = ".local/state/openshell"
GATEWAY_DATABASE = f"{GATEWAY_STATE}/gateway/openshell.db"
USER_UNIT = "openshell-gateway.service"
_DEFAULT_NETWORKS = {"docker": "openshell-docker", "podman": "openshell"}


@dataclass(frozen=True)
class Packaged:
    config: str
    environment: str

    @classmethod
    def read(cls) -> Packaged:
        folder = Path.home() / ".config/openshell"
        return cls(*(read_text(folder / name) or "" for name in ("gateway.toml", "gateway.env")))

    def setting(self, key: str, variable: str | None = None) -> str | None:
        """A plain setting, or the first item of a list. Python 3.9 has no TOML reader."""
        for text, name in ((self.environment, variable), (self.config, key)):
            if name and (found := re.search(rf"""^\s*{name}\s*=[\s\["']*([^\s"',\]#]+)""", text, re.MULTILINE)):
                return found[1]
        return None

    def names(self, spec: dict[str, Any], settled: bool = False) -> dict[str, Any]:
        """The names that its sandboxes already go by. Once `settled`, our unit names the driver."""
        runtime = spec["runtime"]
        driver = self.setting("compute_drivers", "OPENSHELL_DRIVERS") or _driver_in_use() or runtime
        if driver != runtime and not settled:
            raise FleetError(
                f"The gateway that is already here runs its sandboxes with {driver}, and {runtime} would not see "
                f"them. Set openshell_runtime to {driver}, or choose another openshell_user."
            )
        if spec["proxy"] and spec["proxy_sandboxes"]:
            raise FleetError(
                "The gateway that is already here keeps its own settings. Put `https_proxy` in its "
                "~/.config/openshell/gateway.toml, and set openshell_proxy_sandboxes to false."
            )
        warnings = []
        if self.setting("ttl_secs") not in (None, "0"):
            warnings.append(
                f"Sandbox tokens expire after {self.setting('ttl_secs')} s, so a longer outage locks sandboxes out. "
                "Set `ttl_secs = 0` in ~/.config/openshell/gateway.toml."
            )
        if spec["driver_settings"]:
            warnings.append("An adopted gateway reads ~/.config/openshell/gateway.toml, not openshell_driver_settings.")
        address = self.setting("bind_address", "OPENSHELL_SERVER_PORT") or "17670"
        return {
            "port": int(address.rpartition(":")[2]),
            "namespace": self.setting("sandbox_namespace") or "default",
            "network": self.setting("network_name") or _DEFAULT_NETWORKS[runtime],
            "bridge": None,
            "host_address": None,
            "warnings": warnings,
        }


def _driver_in_use() -> str | None:
    """With no driver set, OpenShell takes Podman whenever the owner's Podman socket is on."""
    sockets = ("/etc/systemd/user", Path.home() / ".config/systemd/user")
    enabled = any(os.path.lexists(Path(folder, "sockets.target.wants/podman.socket")) for folder in sockets)
    return "podman" if enabled else None if shutil.which("docker") is None else "docker"


def state_is_elsewhere() -> bool:
    """Whether the owner has a packaged gateway whose database is not in the usual place."""
    settings = Packaged.read()
    moved = any(settings.setting(name, name) for name in ("OPENSHELL_DB_URL", "XDG_STATE_HOME"))
    return moved or (os.path.lexists(_wanted_link()) and not (Path.home() / GATEWAY_DATABASE).exists())


def installed_version() -> str | None:
    program = shutil.which("openshell-gateway")
    return run([program, "--version"]).check().text.split()[-1] if program else None


def user_unit_is_on() -> bool:
    """Whether the package's own unit runs, or would start at the owner's next login."""
    return os.path.lexists(_wanted_link()) or user_systemctl("is-active", USER_UNIT).rc == 0


def stop_user_unit() -> None:
    user_systemctl("stop", USER_UNIT)  # Fails if the owner's systemd is not running, and then neither is the unit.


def turn_user_unit_off() -> None:
    stop_user_unit()
    _wanted_link().unlink(missing_ok=True)


def _wanted_link() -> Path:
    return Path.home() / ".config/systemd/user/default.target.wants" / USER_UNIT
