"""What stands between this host and a running gateway."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..resource import Change, Resource
from .access import Access, OwnerAccount
from .client import Adoption, Certificates, Registration
from .docker import Daemon, Network
from .firewall import ClosedPorts
from .layout import Host
from .packages import Packages
from .podman import PodmanService
from .preflight import has_foundations, preflight
from .release import Release
from .service import Service

# After any of these the gateway has been stopped, or runs on something that is gone.
_RESTARTS_THE_GATEWAY = {"daemon", "podman", "network", "adoption", "release", "certificates"}


def resources(host: Host, files: Path | None = None) -> dict[str, Resource[Any]]:
    """The host's resources, in the order of their steps. `files` is where the controller put what a step installs."""
    docker, adopted = host.runtime == "docker", host.layout["adopted"]
    every: dict[str, Resource[Any] | None] = {
        "account": OwnerAccount(host),
        "packages": Packages(host, files),
        "daemon": Daemon(host) if docker else None,
        "access": Access(host),
        "podman": None if docker else PodmanService(host),
        "network": Network(host) if docker and not adopted else None,
        "release": Release(host, files),
        "adoption": Adoption(host) if adopted else None,
        "certificates": Certificates(host),
        "registration": Registration(host),
        "gateway": Service(host),
        "ports": ClosedPorts(host),
    }
    return {name: resource for name, resource in every.items() if resource}


def plan_host(
    spec: dict[str, Any], layout: dict[str, Any], wanted_ports: Sequence[int], wanted_names: Sequence[str] = ()
) -> list[Change]:
    """Read-only. `wanted_ports` must be free on loopback, and `wanted_names` must resolve."""
    host = Host(spec, layout)
    # Without its foundations nothing can be read, and preflight says so along with the other faults.
    changes = _differences(host) if has_foundations(host) else None
    if changes != [] or wanted_ports or wanted_names:
        steps = set(resources(host)) if changes is None else {change.resource for change in changes}
        preflight(host, steps, wanted_ports, wanted_names)
    return changes or []


def _differences(host: Host) -> list[Change]:
    every = resources(host)
    service = every["gateway"].read()
    active = service and service["active"]
    if not service or (not active and host.runtime == "docker"):
        del every["ports"]  # The units that are about to start close them.
    if active and not host.spec["docker_settings"]:
        every.pop("daemon", None)  # The gateway's unit runs only while Docker does.
    found = {name: resource.plan() for name, resource in every.items() if name != "gateway"}
    named = {name for name, change in found.items() if change}
    found["gateway"] = every["gateway"].compare(service)
    if "certificates" in named and "registration" not in named:
        found["registration"] = Change("registration", "update", {"keys": "stale"}, {"keys": "current"})
    if named & _RESTARTS_THE_GATEWAY and not found["gateway"]:
        found["gateway"] = Change("gateway", "restart", {"restarted": False}, {"restarted": True})
    return [change for name in every if (change := found[name])]
