"""Lets sandboxes reach a model server that listens on the host's loopback, and nobody else."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import FleetError
from ..resource import Change, Resource
from ..systemd import Unit, UnitState, quote
from .addresses import bridge_port
from .agent import Agent, recorded_agents

# Without BindToDevice, any machine on the LAN could route to the bridge's address.
SOCKET = """\
[Unit]
Description=Sandboxes' way to the model server on 127.0.0.1:{port}
DefaultDependencies=no
After={gateway}
PartOf={gateway}

[Socket]
ListenStream={address}:{bridge_port}
BindToDevice={bridge}
FreeBind=true

[Install]
WantedBy={gateway}
"""
SERVICE = """\
[Unit]
Description=Relay to the model server on 127.0.0.1:{port}
Requires={name}.socket
After={name}.socket

[Service]
ExecStart={command}
DynamicUser=true
"""
Units = list[tuple[Unit, UnitState]]


@dataclass
class Relay(Resource[Units]):
    """Agents of one owner share a bridge, so they share the relay to a port; it goes with the last of them."""

    agent: Agent
    ports: list[int]  # Those that any of the owner's agents needs.

    def _units(self, port: int, wanted: bool) -> list[Unit]:
        host = self.agent.host
        name = f"{self._prefix}{port}"
        service = SERVICE.format(
            port=port, name=name, command=quote("/usr/lib/systemd/systemd-socket-proxyd", f"127.0.0.1:{port}")
        )
        socket = (
            SOCKET.format(
                port=port,
                bridge_port=bridge_port(port),
                address=self._address(),
                bridge=host["bridge"] or "lo",
                gateway=host["gateway_unit"],
            )
            if wanted
            else None
        )
        units = [
            Unit("relay", f"{name}.service", service if wanted else None, host["unit_dir"], running=None),
            Unit("relay", f"{name}.socket", socket, host["unit_dir"]),
        ]
        return units if wanted else units[::-1]  # Or the socket could start the service again.

    @property
    def _prefix(self) -> str:
        return f"nemoclaw-relay.{self.agent.key.partition('.')[0]}."

    def _address(self) -> str:
        host = self.agent.host
        if host["host_address"]:
            return str(host["host_address"])
        if not host["bridge"]:
            raise FleetError(
                "A model server on the host's loopback can be relayed only to a gateway that this collection "
                "set up. Give nemoclaw_endpoint an address that containers can reach."
            )
        network = self.agent.runtime.inspect("network", host["network"]) if host.get("gateway_exists", True) else None
        return str(network["IPAM"]["Config"][0]["Gateway"]) if network else "(the bridge's address)"

    def read(self) -> Units:
        files = Path(self.agent.host["unit_dir"]).glob(f"{self._prefix}*")
        installed = {int(found[1]) for path in files if (found := re.search(r"\.(\d+)\.(service|socket)$", path.name))}
        units = [unit for port in sorted(installed | set(self.ports)) for unit in self._units(port, port in self.ports)]
        return [(unit, unit.read()) for unit in units]

    def compare(self, live: Units) -> Change | None:
        changes = {unit.name: change for unit, state in live if (change := unit.compare(state))}
        if not changes:
            return None
        before, after = ({name: getattr(one, side) for name, one in changes.items()} for side in ("before", "after"))
        return Change("relay", "update", before, after)

    def apply(self, live: Units, change: Change) -> None:
        for unit, _ in live:
            unit.converge()


def relay_for(agent: Agent) -> Relay:
    """The relays of the agent's owner, once this agent is as its spec says."""
    others = [one for one in recorded_agents(agent.host["state_dir"], agent.host["user"]) if one.key != agent.key]
    agents = others + ([] if agent.spec["state"] == "absent" else [agent])
    return Relay(agent, sorted({one.spec["provider"]["relay_port"] for one in agents} - {None}))
