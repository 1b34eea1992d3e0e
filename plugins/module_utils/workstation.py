"""A whole workstation's plan, made as root: the host's own differences, and its agent's as the owner sees them."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from .account import find_account, start_as
from .agent.agent import Agent
from .agent.declaration import Declaration
from .agent.plan import NEW_SANDBOX, plan_agent
from .agent.quarantine import Quarantine
from .agent.relay import relay_for
from .agent.removal import plan_removal
from .agent.survey import Survey, survey, survey_without_gateway
from .agent.upkeep_units import Upkeep
from .code import Code
from .command import Command
from .errors import FleetError
from .host.layout import layout
from .host.plan import plan_host
from .resource import Change

# The order in which the role takes the agent's steps.
STEPS = (
    "code", "record", "quarantine", "workspace", "image", "relay", "revocation", "provider", "route", "volumes",
    "config", "trust", "telegram", "sandbox", "policy", "files", "forward", "upkeep", "verify", "command",
)  # fmt: skip


def plan_workstation(
    host_spec: dict[str, Any],
    spec: dict[str, Any] | None,
    keys: dict[str, str],
    with_host: bool,
    code: str,
    command: dict[str, Any] | None,
) -> dict[str, Any]:
    """`keys` has the digest of each secret on offer, and `code` is the fingerprint of the controller's host code."""
    host = layout(host_spec)
    if spec is None:
        return _result(host, plan_host(host_spec, host, []), [], {})
    agent = Agent(host, spec)
    if spec["state"] == "absent":
        return _result(host, [], plan_removal(agent), {"state": "absent"})
    owners_view = _start_owners_view(agent, keys)
    forward = agent.forward
    ports = [forward.port] if forward.state == "present" and not forward.unit.path.exists() else []
    host_changes = plan_host(host_spec, host, ports, _names_to_resolve(agent)) if with_host else []
    forward_change = forward.plan()
    changes = [
        Code(host["state_dir"], code).plan(),
        Declaration(agent).plan(),
        Upkeep(agent).plan(),
        Command(**command, host=host_spec).plan() if command else None,
    ]
    changes.append(Quarantine(agent).plan() if agent.state == "quarantined" else None)
    view = owners_view()
    if "unreadable" in view:
        if not host_changes:
            raise FleetError(view["unreadable"])
        unseen = "The gateway cannot be read as it is, so the agent is planned once the host's steps are done."
        return _result({**host, "warnings": [*host["warnings"], unseen]}, host_changes, [], {"state": agent.state})
    if not (with_host or host["gateway_exists"]):
        raise FleetError(
            f"{host['user']} has no OpenShell gateway on this host. Apply the role nemoclaw.fleet.openshell first."
        )
    changes.append(relay_for(agent).plan())  # It asks the runtime, which has just been seen to answer.
    restarts = any(change.resource == "gateway" for change in host_changes)
    if forward.state == "present" and (restarts or not view["dashboard_lasts"]):
        forward_change = forward_change or Change("forward", "restart", {"serves": False}, {"serves": True})
    changes += [forward_change, *(Change(**change) for change in view["changes"])]
    if restarts:
        listed = {change.resource for change in changes if change}
        changes += [Change(**change) for change in view["after_restart"] if change["resource"] not in listed]
    ordered = sorted(filter(None, changes), key=lambda change: STEPS.index(change.resource))
    return _result(host, host_changes, ordered, view["facts"])


def _names_to_resolve(agent: Agent) -> list[str]:
    """Only for a new agent: a laptop that is offline for the day is still converged."""
    provider = agent.spec["provider"]
    if provider["relay_port"] or agent.spec["sandbox"]["env"].get("HTTPS_PROXY") or agent.root_record("agent").load():
        return []
    return [str(urlsplit(provider["endpoint"]).hostname)]


def _start_owners_view(agent: Agent, keys: dict[str, str]) -> Callable[[], dict[str, Any]]:
    owner = find_account(agent.host["user"])
    on_host = owner is not None and agent.host["gateway_exists"]

    def view() -> dict[str, Any]:
        try:
            # A quarantine is planned without a survey, so that it needs no gateway.
            live = Survey() if agent.state == "quarantined" else (survey if on_host else survey_without_gateway)(agent)
        except FleetError as error:
            return {"unreadable": str(error)}
        plan = plan_agent(agent, live, keys, on_host)
        facts = {**plan.facts, "state": agent.state, "token_file": os.fspath(agent.record("dashboard").path)}
        return {
            "changes": [vars(change) for change in plan.changes],
            "after_restart": [vars(change) for change in plan.after_restart],
            "facts": facts,
            "dashboard_lasts": live.dashboard_serves and plan.action("sandbox") not in NEW_SANDBOX,
        }

    return start_as(owner, view) if owner else view


def _result(
    host: dict[str, Any], host_changes: list[Change], agent_changes: list[Change], facts: dict[str, Any]
) -> dict[str, Any]:
    host_steps, agent_steps = (
        list(dict.fromkeys(one.resource for one in changes)) for changes in (host_changes, agent_changes)
    )
    return {
        "changed": False,
        "warnings": host["warnings"],
        "host": host,
        "facts": facts,
        "host_steps": host_steps,
        "agent_steps": agent_steps,
        "steps": host_steps + agent_steps,
        "changes": [vars(change) for change in host_changes + agent_changes],
    }
