"""Where an owner's OpenShell lives on this host, and what its parts are called."""

from __future__ import annotations

import itertools
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..account import Account, find_account, login_name, run_as
from ..errors import FleetError
from ..openshell import OpenShell
from ..records import Record, fingerprint
from .packaged import GATEWAY_DATABASE, Packaged
from .system import Platform

FIRST_PORT = 17670
REGISTRATION = "nemoclaw-fleet"
# Left alone, Podman's sandboxes would call the gateway on the host's LAN address, which a laptop keeps changing.
PODMAN_HOST_ADDRESS = "169.254.76.70"


def layout(spec: dict[str, Any]) -> dict[str, Any]:
    """Runs no program, and gives the same answer before, during and after the role's steps."""
    user = check_user_name(spec["user"] or login_name())
    account = find_account(user)
    if account and account.uid == 0:
        raise FleetError(
            f"{user} cannot own a gateway: an agent's host-side files would be root's. "
            "Set openshell_user to an ordinary account. The role creates it if it is missing."
        )
    runtime, unit = spec["runtime"], f"nemoclaw-gateway-{user}.service"
    record = _record(spec["state_dir"], user).load()
    exists = bool(account and os.path.exists(os.path.join(account.home, GATEWAY_DATABASE)))
    adopted = record.get("adopted", exists and not Path(spec["unit_dir"], unit).exists())
    if exists and record:
        _check_unchanged(spec, record)
    names: dict[str, Any] = {
        "port": spec["port"] or record.get("port") or _next_port(spec["state_dir"], user),
        "namespace": f"nemoclaw-{user}",
        "network": f"nemoclaw-{user}",
        "bridge": f"nc-{fingerprint(user)[:10]}" if runtime == "docker" else None,
        "host_address": PODMAN_HOST_ADDRESS if runtime == "podman" else None,
        "warnings": [],
    }
    if account and adopted:
        names = run_as(account, lambda: Packaged.read().names(spec, settled=bool(record)))
    return {
        "user": user,
        "runtime": runtime,
        "version": spec["version"],
        "cli": os.path.join(spec["install_dir"], user, "bin", "openshell"),
        "gateway": REGISTRATION,
        "gateway_unit": unit,
        "unit_dir": spec["unit_dir"],
        "state_dir": spec["state_dir"],
        "gateway_exists": exists,
        "adopted": adopted,
        "platform": str(Platform.read()),
        **names,
    }


def check_user_name(user: str) -> str:
    """The name goes into unit, network and folder names."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*(\.[A-Za-z0-9_-]+)*", user) or len(user) > 32:
        raise FleetError(
            f"{user!r} cannot be the owner. Set openshell_user to an account name of at most 32 letters, digits, "
            "dots, hyphens and underscores that starts with a letter."
        )
    return user


def neighbours(state_dir: str, user: str) -> dict[int, str]:
    """The other owners on this host, by the port of their gateway, running or not."""
    others = (path for path in Path(state_dir, "gateways").glob("*.json") if path.stem != user)
    return {Record(path).load()["port"]: path.stem for path in others}


def _record(state_dir: str, user: str) -> Record:
    return Record(Path(state_dir, "gateways", f"{user}.json"), mode=0o644)


def _next_port(state_dir: str, user: str) -> int:
    taken = neighbours(state_dir, user)
    return next(port for port in itertools.count(FIRST_PORT) if port not in taken)


def _check_unchanged(spec: dict[str, Any], record: dict[str, Any]) -> None:
    for name in ("runtime", "port"):
        if spec[name] and spec[name] != record[name]:
            raise FleetError(
                f"This gateway's {name} is {record[name]}, and its sandboxes would be lost with {spec[name]}. "
                f"Set openshell_{name} to {record[name]}, or remove the gateway first."
            )


@dataclass(frozen=True)
class Host:
    """A spec and its layout, which is all that a step needs to know."""

    spec: dict[str, Any]
    layout: dict[str, Any]
    proxy_credentials: str = ""

    @property
    def user(self) -> str:
        return str(self.layout["user"])

    @property
    def runtime(self) -> str:
        return str(self.layout["runtime"])

    @property
    def account(self) -> Account | None:
        return find_account(self.user)

    @property
    def owner(self) -> Account:
        if self.account is None:
            raise FleetError(f"The account {self.user} does not exist. Run the role openshell again to create it.")
        return self.account

    @property
    def bin_dir(self) -> Path:
        return Path(self.layout["cli"]).parent

    @property
    def folder(self) -> Path:
        """Root's folder for this owner's programs and their settings."""
        return self.bin_dir.parent

    @property
    def cli(self) -> OpenShell:
        return OpenShell(self.layout["cli"], self.layout["gateway"])

    @property
    def record(self) -> Record:
        return _record(self.layout["state_dir"], self.user)

    @property
    def has_unit(self) -> bool:
        return Path(self.layout["unit_dir"], self.layout["gateway_unit"]).exists()

    @property
    def firewall_hook(self) -> Path:
        return Path(self.layout["unit_dir"], "nftables.service.d", f"nemoclaw-{self.user}.conf")

    @property
    def podman_unit(self) -> str:
        return f"nemoclaw-podman-{self.user}.service"

    @property
    def podman_settings(self) -> Path:
        return self.folder / "containers.conf"

    @property
    def podman_socket(self) -> str:
        return f"/run/nemoclaw-podman-{self.user}/podman.sock"

    def remember(self, **fields: Any) -> None:
        fixed = {name: self.layout[name] for name in ("runtime", "port", "adopted")}
        self.record.save({**self.record.load(), **fixed, **fields})
