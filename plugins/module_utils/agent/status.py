"""Everything that the fleet report says about one agent. Reads only, and works as root or as the owner."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..errors import FleetError
from ..openshell import PAGE, OpenShell
from ..ports import serves
from ..printable import printable
from ..resource import Change, concurrently
from ..resources.provider import UNKNOWN, Secret
from ..resources.sandbox import find_sandbox
from .agent import Agent, recorded_agents
from .backup_store import list_backups
from .key import revocation_record
from .lifecycle import AgentSandbox
from .owner import as_owner, identity
from .plan import plan_agent
from .quarantine import Quarantine
from .requests import read_requests
from .survey import survey
from .turn import is_ready

CALL_TIMEOUT = 15  # A report does not wait long for a gateway that hangs.
_NOT_RUNNING = {None: "unknown", "Absent": "missing", "Stopped": "stopped", "Error": "crashed"}


def agent_status(agent: Agent, key_digest: str | None = None) -> dict[str, Any]:
    """What could not be read is None, and `problems` says why. `key_digest` is the SHA-256 of the current key."""
    agent = replace(agent, spec={**agent.spec, "call_timeout": min(agent.spec["call_timeout"], CALL_TIMEOUT)})
    spec = agent.spec
    status: dict[str, Any] = {
        **identity(agent),
        "state": agent.state,
        "quarantine": agent.root_record("quarantine").load() or None,
        "health": "unknown",
        "runtime": agent.host["runtime"],
        "image": spec["image"]["reference"],
        "openclaw": spec["blueprint"]["openclaw"],
        "blueprint": {name: spec["blueprint"][name] for name in ("version", "digest")},
        "endpoint": spec["provider"]["endpoint"],
        "presets": spec["presets"],
        **dict.fromkeys(["openshell", "phase", "model", "key", "approvals", "pending", "drift", "last_backup"]),
        **dict.fromkeys(["global_policy", "unmanaged_sandboxes"]),
    }
    try:
        status |= as_owner(agent, lambda: _Reading(agent, key_digest).all())
    except FleetError as error:
        status["problems"] = [printable(error)]
    if agent.state == "quarantined":
        try:
            status["health"] = "quarantine broken" if Quarantine(agent).plan() else "quarantined"
        except FleetError as error:
            status.update(health="unknown", problems=[*status["problems"], printable(error)])
    return {**status, "problems": [*status["problems"], *_upkeep_failures(agent)]}


def _upkeep_failures(agent: Agent) -> Iterator[str]:
    for path in sorted(agent.root_record("agent").path.parent.glob("upkeep-*.json")):
        if error := agent.root_record(path.stem).load().get("error"):
            yield printable(f"upkeep fails at its job {path.stem.removeprefix('upkeep-')}: {' '.join(error.split())}")


class _Reading:
    """One part that cannot be read must not hide the others."""

    def __init__(self, agent: Agent, key_digest: str | None) -> None:
        self.agent, self.key_digest = agent, key_digest
        self.problems: set[str] = set()

    def all(self) -> dict[str, Any]:
        agent = self.agent
        found = {"last_backup": self._or_none(lambda: _last_backup(agent))}
        found["openshell"] = self._or_none(agent.cli.version)
        if found["openshell"] is None:
            return {**found, "health": "gateway down", "problems": sorted(self.problems)}
        found |= concurrently(
            phase=lambda: self._or_none(lambda: (find_sandbox(agent.cli, agent.name) or {}).get("phase", "Absent")),
            model=lambda: self._or_none(lambda: (agent.route.read() or {}).get("model")),
            key=lambda: self._or_none(self._key),
            global_policy=lambda: self._or_none(lambda: _has_global_policy(agent.cli)),
            unmanaged_sandboxes=lambda: self._or_none(lambda: _unmanaged_sandboxes(agent)),
            requests=lambda: self._or_none(lambda: read_requests(agent)),
            changes=lambda: self._or_none(self._changes),
        )
        requests, changes = found.pop("requests"), found.pop("changes")
        if requests is not None:
            found["approvals"] = [one for one in requests if one["state"] == "approved"]
            found["pending"] = [one for one in requests if one["state"] == "pending"]
        if changes is not None:
            found["drift"] = [_drift(change) for change in changes if change.resource != "verify"]
        return {**found, "health": self._health(found, changes), "problems": sorted(self.problems)}

    def _or_none(self, read: Callable[[], Any]) -> Any:
        try:
            return read()
        except (FleetError, OSError) as error:
            self.problems.add(printable(" ".join(str(error).split())))
            return None

    def _key(self) -> str:
        if revocation_record(self.agent).load():
            return "revoked"
        stored, name = self.agent.provider().read(), self.agent.spec["provider"]["credential"]
        if stored is None or name not in stored.credentials:
            return "missing"
        if stored.credentials[name] == UNKNOWN:
            return "set by hand"
        if self.key_digest is None:
            return "stored"
        return "current" if stored.holds(name, Secret(self.key_digest)) else "outdated"

    def _changes(self) -> list[Change]:
        live = survey(self.agent)
        lifecycle = AgentSandbox(self.agent)
        changes = plan_agent(self.agent, live, {}).changes
        if self.agent.state != "quarantined" and (differing := lifecycle.differing(live.standing)):
            changes.append(Change("sandbox", "replace", [], [f"a new {name}" for name in differing]))
        if live.version != self.agent.host["version"]:
            changes.append(Change("openshell", "update", [live.version], [self.agent.host["version"]]))
        if not live.dashboard_serves and self.agent.state == "running":
            changes.append(Change("forward", "restart", ["the dashboard does not answer"], []))
        return changes

    def _health(self, found: dict[str, Any], changes: list[Change] | None) -> str:
        agent, phase = self.agent, found["phase"]
        if phase != "Ready":
            return _NOT_RUNNING.get(phase, str(phase).lower())
        if not (serves(agent.spec["dashboard"]["port"], "/readyz") or self._or_none(lambda: is_ready(agent))):
            return "not answering"
        if found["key"] in ("revoked", "missing"):
            return "no key"
        if changes is None or any(change.resource == "verify" for change in changes):
            return "unverified"
        return "healthy"


def _drift(change: Change) -> dict[str, Any]:
    """`found` is on the host and not declared; `wanted` is declared and not on the host."""
    before, after = _lines(change.before), _lines(change.after)
    return {
        "resource": change.resource,
        "action": change.action,
        "found": [line for line in before if line not in after],
        "wanted": [line for line in after if line not in before],
    }


def _lines(value: Any, path: str = "") -> list[str]:
    if isinstance(value, dict):
        return [line for name, item in value.items() for line in _lines(item, f"{path}{name}: ")]
    if isinstance(value, list):
        return [line for item in value for line in _lines(item, path)]
    return [] if value is None else [printable(f"{path}{value}")]


def _has_global_policy(cli: OpenShell) -> bool:
    outcome = cli.call("policy", "get", "--global", "--full", "-o", "json")
    if outcome.rc and "no global policy" in outcome.message:
        return False
    return bool(cli.checked(outcome).json(dict).get("status") != "superseded")


def _unmanaged_sandboxes(agent: Agent) -> list[str]:
    listed = agent.cli.must("sandbox", "list", "--all-workspaces", "-o", "json", "--limit", str(PAGE)).json(list)
    ours = {(one.spec["workspace"], one.name) for one in recorded_agents(agent.host["state_dir"], agent.host["user"])}
    others = {(one["workspace"], one["name"]) for one in listed} - ours
    return sorted(printable("/".join(other)) for other in others)


def _last_backup(agent: Agent) -> dict[str, Any] | None:
    backups = list_backups(agent)
    return {name: backups[-1][name] for name in ("taken_at", "kind", "bytes", "path")} if backups else None
