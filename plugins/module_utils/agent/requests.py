"""An agent's requests for network access, as plain data, and decisions on them. Works as root or as the owner."""

from __future__ import annotations

import os
import time
from fnmatch import fnmatchcase
from typing import Any

from ..errors import FleetError
from ..options import UNTIL_STOP
from ..policy.fields import ports_of
from ..policy.hosts import host_matches
from ..resources.approvals import entries
from ..resources.decision import APPROVE, DONE, Choice, Decision, Requests, brief, obstacle
from ..resources.policy import Policy
from ..resources.rules import Rule, decision_minutes
from ..resources.sandbox import find_sandbox
from .agent import Agent
from .owner import as_owner

_NONE = Choice(())


def list_requests(agent: Agent, export: Choice = _NONE) -> list[dict[str, Any]]:
    """Every request, with the `state` pending, approved or rejected. All text in it is safe to print."""
    return list(as_owner(agent, lambda: read_requests(agent, export)))


def read_requests(agent: Agent, export: Choice = _NONE) -> list[dict[str, Any]]:
    """`list_requests`, for a caller that already acts as the owner."""
    sandbox = find_sandbox(agent.cli, agent.name)
    if sandbox is None:
        return []
    policy = agent.policy(sandbox)
    live = Requests.read(policy)
    repeated = any(rule.status == "rejected" and rule.last_seen for rule in live.rules)
    decided = decision_minutes(agent.cli, agent.name) if repeated else {}
    return [
        {**_describe(rule, live, policy, decided.get(rule.id[:8], 0)), "exported_by": export.naming(rule)}
        for rule in live.rules
    ]


def _describe(rule: Rule, live: Requests, policy: Policy, decided: int) -> dict[str, Any]:
    approval = next((one for one in live.policy.approvals if one.rule.id == rule.id), None)
    # OpenShell proposes a request only once. After that, asking again just moves the time at which it was last seen.
    again = live.state(rule) == "lapsed" or (rule.status == "rejected" and rule.last_seen >= decided + 60)
    granted = entries(live.policy.document)[approval.home]["endpoints"] if approval else []
    return {
        **brief(rule),
        "state": "pending" if again else rule.status,
        "decided_before": again,
        "hits": rule.hits,
        "obstacle": obstacle(rule, policy),
        "approved_at": approval and approval.approved_at,
        "ending": rule.id in live.ending,
        "declared_in": _declared_in(rule, policy.declared),
        "path": None if rule.oddity else rule.binary,  # Not escaped, for an export.
        "endpoints": [] if rule.oddity else [one for one in granted if _reaches(one, rule)],
    }


def _reaches(endpoint: dict[str, Any], rule: Rule) -> bool:
    pattern = endpoint.get("host", "")
    return any(host_matches(pattern, host) and port in ports_of(endpoint) for host, port in rule.destinations)


def _declared_in(rule: Rule, declared: dict[str, Any]) -> list[str]:
    """The declared rules that give this program access to the destination, approved or not."""
    return [
        key
        for key, entry in entries(declared).items()
        if any(_reaches(endpoint, rule) for endpoint in entry.get("endpoints", []))
        and any(fnmatchcase(rule.binary, binary["path"]) for binary in entry.get("binaries", []))
    ]


def decide(
    agent: Agent, verb: str, choice: Choice, reason: str = Decision.reason, check_mode: bool = False
) -> list[dict[str, Any]]:
    """Approve, reject or revoke. Each chosen request comes back with its `outcome`, and `why` if that is `refused`."""
    choice.check(verb)
    managed = agent.spec["approvals"]["mode"] == "managed"
    if managed and verb == APPROVE and not os.access(agent.root_record("granted").path.parent, os.W_OK):
        raise FleetError(f"Approvals for {agent.name} are managed. Ask an administrator to run approvals.yml.")
    outcomes: list[dict[str, Any]] = as_owner(agent, lambda: _foresee(agent, verb, choice))
    if check_mode:
        return outcomes
    due = [one["id"] for one in outcomes if one["outcome"] == DONE[verb]]
    if managed and os.access(agent.root_record("granted").path.parent, os.W_OK):
        _record_grants(agent, verb, [one["id"] for one in outcomes if one["outcome"] != "refused"], due)
    if due:
        # By id, so that a request which arrives meanwhile is not decided unseen.
        as_owner(agent, lambda: _carry_out(agent, verb, Choice(due), reason))
    return outcomes


def _foresee(agent: Agent, verb: str, choice: Choice) -> list[dict[str, Any]]:
    sandbox = find_sandbox(agent.cli, agent.name)
    if sandbox is None:
        return []
    decision = Decision(agent.policy(sandbox), verb, choice)
    live = decision.read()
    due, refused = decision.due(live), decision.refused(live)
    if verb == APPROVE and (why := _futile(agent, sandbox)):
        refused = {**dict.fromkeys(due, why), **refused}
    return [
        {
            **brief(rule),
            "outcome": "refused" if rule in refused else DONE[verb] if rule in due else "unchanged",
            "why": refused.get(rule),
            "named_by": choice.naming(rule),
            "declared_in": _declared_in(rule, decision.policy.declared),
        }
        for rule in decision.chosen(live)
    ]


def _futile(agent: Agent, sandbox: dict[str, Any]) -> str | None:
    if agent.state == "quarantined":
        return "the agent is quarantined"
    if sandbox["phase"] != "Ready" and agent.spec["approvals"]["lifetime"] == UNTIL_STOP:
        return "the sandbox is not running, and an approval lasts only while it does"
    return None


def _record_grants(agent: Agent, verb: str, chosen: list[str], due: list[str]) -> None:
    """Before the approval itself, or upkeep could withdraw it as one that no administrator gave."""
    record = agent.root_record("granted")
    before = record.load().get("at", {})
    if verb == APPROVE:
        after = {**before, **dict.fromkeys(due, time.time())}
    else:
        after = {rule: at for rule, at in before.items() if rule not in chosen}
    if after != before:
        record.save({"rules": sorted(after), "at": after})


def _carry_out(agent: Agent, verb: str, choice: Choice, reason: str) -> None:
    with agent.cli.lock():
        sandbox = find_sandbox(agent.cli, agent.name)
        if sandbox is None:
            raise FleetError(f"The sandbox {agent.name} went away meanwhile. List its requests again.")
        decision = Decision(agent.policy(sandbox), verb, choice, reason)
        _, live = decision.converge()
        if len(decision.chosen(live)) != len(choice.words):
            raise FleetError(f"The sandbox {agent.name} was replaced meanwhile. List its requests again.")
