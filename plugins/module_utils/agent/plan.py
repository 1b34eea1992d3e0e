"""Turns a survey into the list of changes, using each resource's own comparison."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import FleetError
from ..options import UNTIL_STOP
from ..resource import Change
from ..resources.approval_mode import ApprovalMode
from ..resources.copy import differences
from ..resources.provider import Secret
from ..resources.workspace import Workspace
from .agent import Agent
from .config import Config
from .image import Image
from .key import Revocation, choose_key, revocation_record
from .lifecycle import AgentSandbox
from .survey import Survey, declared_files
from .telegram import Telegram
from .trust import Trust
from .verification import Grounds
from .volumes import Volumes

# A change to any of these calls for a new turn. A change of policy alone does not.
_UNDER_THE_TURN = {"provider", "route", "config", "trust", "telegram", "sandbox"}
NEW_SANDBOX = ("create", "replace", "repair", "finish")


@dataclass
class Plan:
    """`facts` is what the steps and the summary need to know. It holds no secret."""

    changes: list[Change] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    after_restart: list[Change] = field(default_factory=list)  # What a restart of the gateway would add.

    def add(self, *changes: Change | None) -> None:
        self.changes += [change for change in changes if change]

    def action(self, resource: str) -> str | None:
        return next((change.action for change in self.changes if change.resource == resource), None)


def plan_agent(agent: Agent, live: Survey, keys: dict[str, str], on_host: bool = True) -> Plan:
    """`keys` has the digest of each key on offer, by source. Without `on_host`, the owner's records are not read."""
    sandbox = live.standing.sandbox
    outdated = sandbox["id"] if sandbox and agent.spec["replace"] == "always" else None
    lifecycle = AgentSandbox(agent, outdated)
    plan = Plan(facts={"outdated": outdated, "refusal": lifecycle.refusal(live.standing), "revoked": False})
    if agent.state == "quarantined":
        return plan_under_quarantine(agent, on_host)
    plan.add(
        Workspace(agent.cli).compare(live.workspace), Image(agent.runtime, agent.spec["image"]).compare(live.image)
    )
    _plan_inference(plan, agent, live, keys, on_host)
    plan.add(Volumes(agent).compare(live.volumes), Config(agent).compare(live.config))
    plan.add(Trust(agent).compare(live.trust) if agent.spec["ca"] else None)
    plan.add(Telegram(agent, Secret(keys["telegram"]) if "telegram" in keys else None).compare(live.telegram))
    plan.add(lifecycle.compare(live.standing))
    if on_host and plan.action("sandbox") in NEW_SANDBOX:
        _check_host_folders(agent)
    _plan_policy(plan, agent, live)
    if agent.state == "running":
        plan.add(differences("/", live.files, declared_files(agent)))
    if agent.state == "running" and not plan.facts["revoked"]:
        _plan_turn(plan, agent, live)
    return plan


def plan_under_quarantine(agent: Agent, on_host: bool) -> Plan:
    """Nothing is touched that someone may want to inspect, but the key can be revoked."""
    plan = Plan(facts={"revoked": agent.spec["revoke_key"]})
    if agent.spec["revoke_key"] and on_host:
        plan.add(Revocation(agent, revoked=True).plan())
    return plan


def _check_host_folders(agent: Agent) -> None:
    for mount in agent.spec["sandbox"]["mounts"]:
        if not os.path.isdir(mount["source"]):
            raise FleetError(f"{mount['source']} is not a folder on this host. Take it out of nemoclaw_host_folders.")


def _plan_inference(plan: Plan, agent: Agent, live: Survey, keys: dict[str, str], on_host: bool) -> None:
    recorded = on_host and bool(revocation_record(agent).load())
    revoked = plan.facts["revoked"] = agent.spec["revoke_key"] or (recorded and "given" not in keys)
    if revoked or recorded:
        revocation = Revocation(agent, revoked)
        plan.add(revocation.compare(revocation.read() if on_host else {"revoked": False, "stored": []}))
    if revoked:
        return
    source = plan.facts["key_source"] = choose_key(agent, keys, live.provider)
    route = agent.route.compare(live.route)
    if route and live.neighbours:
        raise FleetError(
            f"The workspace {agent.cli.workspace} has one inference route, which {', '.join(live.neighbours[:5])} also "
            f"uses, so it is not changed for {agent.name}. Give this agent a nemoclaw_workspace of its own."
        )
    plan.add(agent.provider(Secret(keys[source]) if source else None).compare(live.provider), route)


def _plan_policy(plan: Plan, agent: Agent, live: Survey) -> None:
    """A new sandbox is created with the declared policy, so only its approval mode can be left to set."""
    sandbox, action = live.standing.sandbox, plan.action("sandbox")
    mode = ApprovalMode(agent.cli, agent.name, agent.approval_mode)
    if sandbox is None or live.policy is None or action in NEW_SANDBOX:
        plan.add(mode.compare({}))
        return
    policy, state = agent.policy(sandbox), live.policy
    stops = action == "stop" or plan.action("trust") == "restart" or plan.action("telegram")
    if agent.spec["approvals"]["lifetime"] == UNTIL_STOP:
        stopped = replace(state, terms=replace(state.terms, not_before=float("inf")))
        state = stopped if stops else state
        plan.after_restart += filter(None, [policy.compare(stopped)] if state.approvals else [])
    plan.add(policy.compare(state), mode.compare(live.approval_mode))
    plan.facts["approvals"] = [approval.line for approval in policy.kept(state)]


def _plan_turn(plan: Plan, agent: Agent, live: Survey) -> None:
    if _UNDER_THE_TURN & {change.resource for change in plan.changes}:
        doubt = "not yet tried with these changes"
    elif not live.dashboard_serves:
        doubt = "not seen to be ready"
    elif not Grounds(agent, live.version, live.standing.sandbox, live.provider, live.route).passed:
        doubt = "has not answered with this sandbox, config, key, route and OpenShell"
    else:
        plan.after_restart.append(_turn("restarted with its gateway"))
        return
    plan.add(_turn(doubt))


def _turn(doubt: str) -> Change:
    return Change("verify", "run", {"agent": doubt}, {"agent": "answers"})
