"""Takes away a gateway that this collection set up, once nothing is left in it. The runtime and the account stay."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..account import run_as
from ..errors import FleetError
from ..runtime import Runtime
from ..systemd import Unit
from .layout import Host
from .packaged import GATEWAY_STATE


def remove_gateway(layout: dict[str, Any]) -> bool:
    """Whether it is gone. One that was there before us is left running."""
    host = Host({}, layout)
    record = host.record.load()
    if not record or record["adopted"]:
        return not host.has_unit
    host.firewall_hook.unlink(missing_ok=True)
    with suppress(OSError):
        host.firewall_hook.parent.rmdir()
    Unit("removal", layout["gateway_unit"], None, layout["unit_dir"]).converge()
    run_as(host.owner, lambda: _remove_owners_part(host))
    Unit("removal", host.podman_unit, None, layout["unit_dir"]).converge()
    for folder in os.get_exec_path():
        _unlink_if_ours(Path(folder, "openshell"), host)
    _remove_tree(host.folder)
    host.record.delete()
    return True


def _remove_owners_part(host: Host) -> None:
    """The database goes too, as a deleted key can linger in it."""
    runtime, home = Runtime(host.runtime), Path.home()
    if runtime.inspect("network", host.layout["network"]):
        runtime.run("network", "rm", host.layout["network"]).check("Take other containers off it, then run again.")
        if runtime.inspect("network", host.layout["network"]):
            raise FleetError(f"The network {host.layout['network']} is still there after its removal. Run again.")
    _unlink_if_ours(home / ".local/bin/openshell", host)
    active = home / ".config/openshell/active_gateway"
    if active.exists() and active.read_text().strip() == host.layout["gateway"]:
        active.unlink()
    _remove_tree(home / ".config/openshell/gateways" / host.layout["gateway"])
    for part in ("gateway", "tls"):
        _remove_tree(home / GATEWAY_STATE / part)


def _unlink_if_ours(link: Path, host: Host) -> None:
    if link.is_symlink() and os.readlink(link) == host.layout["cli"]:
        link.unlink()


def _remove_tree(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
