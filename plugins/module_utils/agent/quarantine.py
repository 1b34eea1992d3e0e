"""Cuts an agent off and keeps it so, with or without its gateway. Runs as root, and waits for no lock."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..account import login_name
from ..errors import FleetError
from ..resource import Change, Resource
from ..resources.sandbox import settled_sandbox
from .agent import Agent
from .lifecycle import AgentSandbox
from .owner import as_owner

# Seconds that the gateway gets to note the stop, which spares the sandbox a rebuild later. The network is cut by then.
GRACE = 5
_NO_NETWORK = "none"


@dataclass
class Quarantine(Resource[dict[str, Any]]):
    """The agent is on record as quarantined, and its container is stopped and on no network.

    A gateway that missed the stop starts the container again when it returns, and so can the owner. With no network
    the supervisor gets no policy, and exits without starting the agent.
    """

    agent: Agent
    reason: str = "nemoclaw_state is quarantined"

    def read(self) -> dict[str, Any]:
        agent = self.agent
        containers = as_owner(agent, lambda: _containers(agent)) if agent.host.get("gateway_exists", True) else []
        return {
            "recorded": bool(agent.root_record("quarantine").load()),
            "running": any(one["running"] for one in containers),
            "on a network": any(
                set(one["networks"]) - {_NO_NETWORK} or _would_rejoin(agent, one) for one in containers
            ),
        }

    def compare(self, live: dict[str, Any]) -> Change | None:
        wanted = {"recorded": True, "running": False, "on a network": False}
        return None if live == wanted else Change("quarantine", "impose", live, wanted)

    def converge(self, check_mode: bool = False) -> tuple[Change | None, dict[str, Any]]:
        """The record comes before anything that can hang or fail, so that upkeep finishes what this run cannot."""
        record = self.agent.root_record("quarantine")
        if check_mode or record.load():
            return super().converge(check_mode)
        try:
            record.save({"at": time.time(), "by": login_name(), "reason": self.reason})
        except OSError as error:
            as_owner(self.agent, lambda: cut_off(self.agent))
            raise FleetError(
                f"The agent is cut off, but that could not be recorded ({error}), so it may not last. "
                "Mend that, then run again."
            ) from error
        change, live = super().converge()
        return Change("quarantine", "impose", {**(change.before if change else live), "recorded": False}, live), live

    def apply(self, live: dict[str, Any], change: Change) -> None:
        as_owner(self.agent, lambda: cut_off(self.agent))


def impose(agent: Agent, reason: str, check_mode: bool = False) -> list[Change | None]:
    return [Quarantine(agent, reason).converge(check_mode)[0], agent.forward.converge(check_mode)[0]]


def lift(agent: Agent, check_mode: bool = False) -> list[Change | None]:
    """End the quarantine, and bring the agent to its recorded state. A second run finishes one that died midway."""
    if agent.spec["state"] == "quarantined":
        raise FleetError(
            f"The inventory keeps {agent.name} quarantined. Change nemoclaw_state, run onboard.yml, then lift it."
        )
    record = agent.root_record("quarantine")
    if not (record.load() or as_owner(agent, lambda: _unplugged(agent))):
        return []
    if not check_mode:
        from . import rebuild  # noqa: F401 (now, as the owner cannot read root's copy of a module's code)

        as_owner(agent, agent.cli.version)  # With no gateway to start the agent, the quarantine had better stay.
        record.delete()
        if as_owner(agent, lambda: _bring_back(agent)):
            agent.forward.converge()
    return [Change("quarantine", "lift", {"state": "quarantined"}, {"state": agent.spec["state"]})]


def _containers(agent: Agent) -> list[dict[str, Any]]:
    """Found without the gateway. The volume tells this owner's sandbox from another's of the same name."""
    listed = agent.runtime.run(
        *("ps", "--all", "--quiet", "--no-trunc"),
        *("--filter", f"label=openshell.ai/sandbox-name={agent.name}"),
        *("--filter", f"volume={agent.volumes['state']}"),
    ).check(f"Check that {agent.runtime.name} is running, then run again.")
    found = filter(None, (agent.runtime.inspect("container", one) for one in listed.text.split()))
    return [{"id": one["Id"], "running": one["State"]["Running"], "networks": _networks(agent, one)} for one in found]


def _networks(agent: Agent, container: dict[str, Any]) -> list[str]:
    if agent.runtime.name == "docker":
        return list(container["NetworkSettings"].get("Networks") or {})
    # For a container that is on no network, Podman's `inspect` names its default one.
    listed = agent.runtime.run("ps", "--all", "--filter", f"id={container['Id']}", "--format", "json").json(list)
    return [network for one in listed for network in one["Networks"] or []]


def _would_rejoin(agent: Agent, container: dict[str, Any]) -> bool:
    """Docker puts a container that has no network at all back on its first one when it starts."""
    return agent.runtime.name == "docker" and not container["networks"]


def cut_off(agent: Agent) -> None:
    """A step that fails must not keep the next from running. Reading back is what judges the result."""
    runtime = agent.runtime
    for container in _containers(agent):
        for network in set(container["networks"]) - {_NO_NETWORK}:
            with suppress(FleetError):
                runtime.run("network", "disconnect", "--force", network, container["id"], timeout=2 * GRACE)
    with suppress(FleetError):
        agent.cli.call("sandbox", "stop", agent.name, timeout=GRACE)
    for container in _containers(agent):
        if container["running"]:
            runtime.run("stop", "-t", "0", container["id"])
        if _would_rejoin(agent, container):
            runtime.run("network", "connect", _NO_NETWORK, container["id"])


def _unplugged(agent: Agent) -> list[dict[str, Any]]:
    return [one for one in _containers(agent) if not set(one["networks"]) - {_NO_NETWORK}]


def _bring_back(agent: Agent) -> bool:
    """False for an agent that has no sandbox yet. Making one is for onboarding."""
    with agent.cli.lock():
        for container in _unplugged(agent):
            if container["networks"]:
                agent.runtime.run("network", "disconnect", _NO_NETWORK, container["id"]).check()
            agent.runtime.run("network", "connect", agent.host["network"], container["id"]).check()
        sandbox = settled_sandbox(agent.cli, agent.name)
        if sandbox is None and not agent.record("replacement").load():
            return False
        if sandbox and sandbox["phase"] == "Stopped":
            agent.policy(sandbox).converge()  # So that it does not start with approvals that have ended.
        AgentSandbox(agent).converge()
        return True
