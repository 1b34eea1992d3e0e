"""The gateway's certificates, and the owner's CLI that trusts them. Both live in the owner's home."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from ..account import run_as
from ..errors import FleetError
from ..openshell import clean_environment
from ..process import run
from ..resource import Change, Resource, difference
from ..resources.gateway import Gateway
from .layout import Host
from .packaged import GATEWAY_STATE, turn_user_unit_off, user_unit_is_on
from .system import find_program, read_text

Registered = Optional[dict[str, Any]]


def _certificates() -> Path:
    return Path.home() / GATEWAY_STATE / "tls"


def _have_certificates() -> bool:
    return (_certificates() / "ca.crt").exists()


@dataclass
class Certificates(Resource[bool]):
    """Made once and never again: every sandbox and client trusts them."""

    host: Host

    def read(self) -> bool:
        return bool(self.host.account and run_as(self.host.account, _have_certificates))

    def compare(self, live: bool) -> Change | None:
        return None if live else Change("certificates", "create", None, {"folder": f"~/{GATEWAY_STATE}/tls"})

    def apply(self, live: bool, change: Change) -> None:
        run_as(self.host.owner, self._generate)

    def _generate(self) -> None:
        _certificates().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_certificates().parent) as scratch:
            program, draft = str(self.host.bin_dir / "openshell-gateway"), os.path.join(scratch, "tls")
            # It also overwrites the keys of any registration named "openshell", unless it is pointed elsewhere.
            environment = {**clean_environment(), "XDG_CONFIG_HOME": scratch}
            options = ["--output-dir", draft, "--server-san", "host.openshell.internal"]
            run([program, "generate-certs", *options], env=environment).check()
            if not os.path.isdir(draft):
                raise FleetError("`openshell-gateway generate-certs` reported success, but made nothing. Run again.")
            os.rename(draft, _certificates())


@dataclass
class Registration(Resource[Registered]):
    """The owner's CLI knows the gateway, holds its present keys, and is on the owner's PATH."""

    host: Host

    @property
    def gateway(self) -> Gateway:
        return Gateway(self.host.cli, f"https://127.0.0.1:{self.host.layout['port']}")

    def read(self) -> Registered:
        live: Registered = run_as(self.host.account, self._read) if self.host.account else None
        return live

    def compare(self, live: Registered) -> Change | None:
        wanted = {"endpoint": self.gateway.endpoint, "keys": "current", "on_path": True}
        return difference("registration", live, wanted)

    def apply(self, live: Registered, change: Change) -> None:
        run_as(self.host.owner, lambda: self._register(change))
        self._offer_to_everyone()

    def _offer_to_everyone(self) -> None:
        """~/.local/bin reaches PATH only at the next login, and only in some shells."""
        folder = self.host.spec["command_dir"]
        if folder and folder in os.get_exec_path() and os.access(folder, os.W_OK) and not find_program("openshell"):
            link = Path(folder, "openshell")
            if not link.exists():
                link.unlink(missing_ok=True)  # It led to an owner who is gone.
                link.symlink_to(self.host.layout["cli"])

    def _read(self) -> Registered:
        """From the CLI's files, as the CLI itself may be missing or half upgraded."""
        folder = Path.home() / ".config/openshell/gateways" / self.host.layout["gateway"]
        try:
            endpoint = json.loads(read_text(folder / "metadata.json") or "")["gateway_endpoint"]
        except (ValueError, KeyError, TypeError):
            return None
        copies = {"ca.crt": "ca.crt", "tls.crt": "client/tls.crt", "tls.key": "client/tls.key"}
        current = all(
            read_text(folder / "mtls" / copy) == read_text(_certificates() / of) for copy, of in copies.items()
        )
        return {"endpoint": endpoint, "keys": "current" if current else "stale", "on_path": os.path.lexists(_link())}

    def _register(self, change: Change) -> None:
        self.gateway.apply(self.gateway.read(), change)
        # Ansible warns when it has to make this folder for an account that it becomes.
        (Path.home() / ".ansible/tmp").mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.path.lexists(_link()):
            _link().parent.mkdir(parents=True, exist_ok=True)
            _link().symlink_to(self.host.layout["cli"])


def _link() -> Path:
    return Path.home() / ".local/bin/openshell"


@dataclass
class Adoption(Resource[bool]):
    """The package's user unit makes way for ours, which runs on the same state. Live: whether that unit is on."""

    host: Host

    def read(self) -> bool:
        return bool(run_as(self.host.owner, user_unit_is_on))

    def compare(self, live: bool) -> Change | None:
        return Change("adoption", "update", {"user unit": "on"}, {"user unit": "off"}) if live else None

    def apply(self, live: bool, change: Change) -> None:
        run_as(self.host.owner, turn_user_unit_off)
