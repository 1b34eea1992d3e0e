"""The gateway as a service: its settings, its unit, and the proof that it answers."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, Optional

from ..account import run_as
from ..errors import FleetError
from ..process import run, wait_for
from ..records import fingerprint, make_folder, write_atomically
from ..resource import Change, Resource, difference
from ..systemd import Unit, systemctl
from .company import proxy_environment, trusted_certificates
from .layout import Host
from .packaged import Packaged
from .system import find_program, read_text
from .units import firewall_hook, gateway_config, gateway_unit

START_TIMEOUT = 90

Running = Optional[dict[str, Any]]


@dataclass
class Service(Resource[Running]):
    host: Host

    @property
    def unit(self) -> Unit:
        layout = self.host.layout
        return Unit("gateway", layout["gateway_unit"], gateway_unit(self.host), layout["unit_dir"])

    def read(self) -> Running:
        unit = self.unit.read()
        if unit.text is None:
            return None
        started = self.host.record.load().get("started")
        return {
            "unit": unit.text.splitlines(),
            "enabled": unit.enabled,
            "active": unit.active and not unit.stale,
            "gateway.toml": (read_text(self.host.folder / "gateway.toml") or "").splitlines(),
            "firewall hook": (read_text(self.host.firewall_hook) or "").splitlines(),
            "environment": "current" if started == self._started_with() else "outdated",
        }

    def compare(self, live: Running) -> Change | None:
        wanted = {
            "unit": gateway_unit(self.host).splitlines(),
            "enabled": True,
            "active": True,
            "gateway.toml": [] if self.host.layout["adopted"] else gateway_config(self.host).splitlines(),
            "firewall hook": firewall_hook(self.host).splitlines(),
            "environment": "current",
        }
        return difference("gateway", live, wanted)

    def apply(self, live: Running, change: Change) -> None:
        host = self.host
        # The record is whole again only once the gateway has answered, so a run that dies here is finished later.
        host.remember(started=None)
        make_folder(host.folder, 0o755)
        files = {host.folder / name: content for name, content in self._files().items()}
        for path, (text, mode) in {**files, host.firewall_hook: (firewall_hook(host), 0o644)}.items():
            if text:
                write_atomically(path, text.encode(), mode)
            else:
                path.unlink(missing_ok=True)
        if (host.folder / "proxy-login").exists():
            os.chown(host.folder / "proxy-login", host.owner.uid, host.owner.gid)
        self.unit.apply(self.unit.read(), change)
        self._wait_until_it_answers()
        host.remember(started=self._started_with())

    def _files(self) -> dict[str, tuple[str, int]]:
        host = self.host
        environment = {"OPENSHELL_TELEMETRY_ENABLED": "false"}
        # The gateway's only calls out are its probes of model endpoints. Those in plain HTTP are local ones.
        environment.update(proxy_environment(host.spec, host.proxy_credentials, "https"))
        if host.spec["ca"]:
            environment["SSL_CERT_FILE"] = str(host.folder / "ca.pem")
        if host.runtime == "podman":
            environment["OPENSHELL_PODMAN_SOCKET"] = host.podman_socket
        lines = "".join(f'{name}="{value}"\n' for name, value in environment.items())
        return {
            "gateway.toml": ("" if host.layout["adopted"] else gateway_config(host), 0o644),
            "gateway.env": (f"{self._owners_settings()[1]}\n{lines}", 0o600),
            "ca.pem": (host.spec["ca"] and trusted_certificates(host.spec), 0o644),
            "proxy-login": (
                host.proxy_credentials if host.spec["proxy"] and host.spec["proxy_sandboxes"] else "",
                0o400,
            ),
        }

    def _owners_settings(self) -> list[str]:
        """An adopted gateway's gateway.toml and gateway.env. systemd reads as root, so it gets only a copy."""
        if not self.host.layout["adopted"]:
            return ["", ""]
        return list(run_as(self.host.owner, lambda: list(vars(Packaged.read()).values())))

    def _started_with(self) -> str:
        """Stands for everything that the running gateway read at its start and that no diff may show."""
        spec = self.host.spec
        inputs = [spec[name] for name in ("proxy", "proxy_login", "proxy_sandboxes", "no_proxy", "ca")]
        files = [read_text(self.host.folder / name) for name in ("gateway.env", "proxy-login")]
        release = self.host.record.load().get("release")
        return fingerprint([inputs, files, release, self._owners_settings(), (self.host.folder / "ca.pem").exists()])

    def _wait_until_it_answers(self) -> None:
        name, trouble = self.host.layout["gateway_unit"], ""

        def settled() -> bool:
            nonlocal trouble
            try:
                run_as(self.host.owner, self.host.cli.version)
            except FleetError as error:
                trouble = str(error)
                return "NRestarts=3" in systemctl("show", name, "--property=NRestarts").text
            trouble = ""
            return True

        wait_for(settled, START_TIMEOUT)
        if trouble:
            log = run(["journalctl", "-u", name, "-n", "15", "-o", "cat"]).text if find_program("journalctl") else ""
            raise FleetError(f"The gateway did not start. {trouble}\nThe end of `journalctl -u {name}`:\n{log}")
