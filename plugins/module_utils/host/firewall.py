"""Our own nftables tables. They only refuse traffic to our own ports, and leave the host's rules alone."""

from __future__ import annotations

from dataclasses import dataclass

from ..process import run
from ..resource import Change, Resource
from .layout import Host
from .system import find_program


@dataclass(frozen=True)
class Table:
    name: str
    match: str

    @property
    def script(self) -> str:
        """Makes the table, or replaces it in one step."""
        table = f"table inet {self.name}"
        chain = f"chain input {{ type filter hook input priority -5; {self.match} reject with tcp reset; }}"
        return f"add {table}; delete {table}; {table} {{ {chain}; }}"


def gateway_table(host: Host) -> Table | None:
    """The gateway also listens on the sandboxes' side, which a neighbour could reach by adding a route."""
    if host.layout["adopted"] or not host.spec["close_ports"]:
        return None
    interfaces = ", ".join(f'"{name}"' for name in ("lo", host.layout["bridge"]) if name)
    return Table(f"nemoclaw-gateway-{host.user}", f"iifname != {{ {interfaces} }} tcp dport {host.layout['port']}")


def podman_table(host: Host) -> Table | None:
    """Podman publishes a random port on every address. Its unit's cgroup tells those from the owner's other ports."""
    if host.runtime != "podman" or not host.spec["close_ports"]:
        return None
    ours = f'socket cgroupv2 level 2 "system.slice/{host.podman_unit}"'
    return Table(f"nemoclaw-podman-{host.user}", f"iifname != lo tcp flags & (syn | ack) == syn {ours}")


def opening_rule(host: Host, action: str) -> list[str]:
    """On opt-in, lets this owner's sandboxes and nothing else through the host's firewall to their gateway."""
    match = ["-i", host.layout["bridge"], "-p", "tcp", "--dport", str(host.layout["port"])]
    return [find_program("iptables") or "iptables", "--wait", action, "INPUT", *match, "-j", "ACCEPT"]


@dataclass
class ClosedPorts(Resource[list[Table]]):
    """The units load the tables as they start. The live state is those that have been flushed since."""

    host: Host

    def read(self) -> list[Table]:
        wanted = [table for table in (gateway_table(self.host), podman_table(self.host)) if table]
        nft = wanted and find_program("nft")
        loaded = run([nft, "list", "tables"]).check().text.split() if nft else []
        return [table for table in wanted if table.name not in loaded]

    def compare(self, live: list[Table]) -> Change | None:
        return Change("ports", "close", None, [table.name for table in live]) if live else None

    def apply(self, live: list[Table], change: Change) -> None:
        for table in live:
            run([find_program("nft") or "nft", table.script]).check()
