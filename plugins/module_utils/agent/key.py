"""Which API key a run may store, and the revocation of stored ones."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

from ..errors import FleetError
from ..records import Record
from ..resource import Change, Resource, concurrently
from ..resources.provider import LiveProvider, Provider
from ..resources.route import Route
from ..resources.sandbox import find_sandbox
from .addresses import PROVIDER_PREFIX
from .agent import Agent
from .verification import key_has_passed, route_lag


def choose_key(agent: Agent, offered: dict[str, str], stored: LiveProvider) -> str | None:
    """The source to take the key from: `given`, `environment` or `placeholder`. None keeps the stored key."""
    wanted = agent.spec["provider"]
    if "given" in offered:
        return "given"
    has_key = stored is not None and wanted["credential"] in stored.credentials
    # Someone's personal key, left in their shell, must not replace one that works.
    if "environment" in offered and not (has_key and key_has_passed(agent, stored)):
        return "environment"
    if has_key:
        return None
    if "placeholder" in offered:
        return "placeholder"
    variable = f"set {wanted['variable']} on the controller, or " if wanted["variable"] else ""
    raise FleetError(
        f"There is no API key for {wanted['endpoint']}, and none is stored on this host. "
        f"To give one, {variable}set nemoclaw_api_key (from a vault). Nothing was changed."
    )


def revocation_record(agent: Agent) -> Record:
    return agent.cli.record("revoked")


@dataclass
class Revocation(Resource[dict[str, Any]]):
    """With `revoked`, the gateway holds none of the keys that we stored in the workspace, and that is on record."""

    agent: Agent
    revoked: bool

    def read(self) -> dict[str, Any]:
        recorded = {"revoked": bool(revocation_record(self.agent).load())}
        if not self.revoked:
            return {**recorded, "stored": []}
        found = concurrently(providers=lambda: self.agent.cli.list("provider"), route=self.agent.route.read)
        stored = [f"provider {one['name']}" for one in found["providers"] if one["name"].startswith(PROVIDER_PREFIX)]
        routed = found["route"] and found["route"]["provider"].startswith(PROVIDER_PREFIX)
        return {**recorded, "stored": (["route"] if routed else []) + stored}

    def compare(self, live: dict[str, Any]) -> Change | None:
        wanted = {"revoked": self.revoked, "stored": []}
        return None if live == wanted else Change("revocation", "revoke" if self.revoked else "lift", live, wanted)

    def apply(self, live: dict[str, Any], change: Change) -> None:
        if not self.revoked:
            revocation_record(self.agent).delete()
            return
        revocation_record(self.agent).save({"at": time.time()})
        # The route goes first: a sandbox keeps the key that it has for as long as its route cannot be resolved.
        for stored in live["stored"]:
            name = stored.removeprefix("provider ")
            (
                Route(self.agent.cli, None) if stored == "route" else Provider(self.agent.cli, name, present=False)
            ).converge()
        time.sleep(route_lag(self.agent, find_sandbox(self.agent.cli, self.agent.name)))
