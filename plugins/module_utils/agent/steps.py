"""Takes one of the role's steps, with the same resource that the plan compared."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from ..errors import FleetError
from ..printable import printable_lines
from ..resource import Resource, report
from ..resources.approval_mode import ApprovalMode
from ..resources.sandbox import find_sandbox, settled_sandbox
from ..systemd import units_lock
from .agent import Agent
from .config import Config
from .declaration import Declaration
from .key import Revocation
from .lifecycle import AgentSandbox
from .quarantine import Quarantine
from .relay import relay_for
from .trust import Trust
from .upkeep_units import Upkeep
from .verification import verify
from .volumes import Volumes

_ROOTS: dict[str, Callable[[Agent], Resource[Any]]] = {
    "record": Declaration,
    "quarantine": Quarantine,
    "relay": relay_for,
    "upkeep": Upkeep,
}
_ON_VOLUMES: dict[str, Callable[..., Resource[Any]]] = {"volumes": Volumes, "config": Config, "trust": Trust}


def take_step(step: str, host: dict[str, Any], spec: dict[str, Any], facts: dict[str, Any]) -> dict[str, Any]:
    """`host`, `spec` and `facts` are the plan's."""
    agent = Agent(host, spec)
    if step in _ROOTS:
        with units_lock(host["unit_dir"]) if step in ("relay", "upkeep") else nullcontext():
            return _converge(_ROOTS[step](agent))
    with agent.cli.lock():
        if step == "verify":
            return {"changed": True, "reply": printable_lines(verify(agent))[:500]}
        if step == "sandbox":
            sandbox = AgentSandbox(agent, facts.get("outdated"))
            return {**_converge(sandbox), "warnings": sandbox.warnings}
        return _converge(*_owners_resources(step, agent, facts))


def _owners_resources(step: str, agent: Agent, facts: dict[str, Any]) -> list[Resource[Any]]:
    if step == "revocation":
        return [Revocation(agent, facts["revoked"])]
    if step == "policy":
        if (sandbox := settled_sandbox(agent.cli, agent.name)) is None:
            raise FleetError(f"The sandbox {agent.name} has gone since the plan was made. Run again.")
        return [ApprovalMode(agent.cli, agent.name, agent.approval_mode), agent.policy(sandbox)]
    sandbox = find_sandbox(agent.cli, agent.name)
    return [_ON_VOLUMES[step](agent, agent.runtime.container(sandbox) if sandbox else None)]


def _converge(*resources: Resource[Any]) -> dict[str, Any]:
    return report(*(resource.converge()[0] for resource in resources))
