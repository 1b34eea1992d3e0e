"""Removes an agent, after a backup. Only what the host's records and our labels name is touched. Runs as root."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..resource import Change, Resource
from .agent import Agent, recorded_agents


def plan_removal(agent: Agent) -> list[Change]:
    change = Removal(agent).plan()
    return [change] if change else []


@dataclass
class Removal(Resource[dict[str, Any]]):
    """The live state is the agent's record. It is written first and deleted last, so a rerun finishes the job."""

    agent: Agent
    outcome: dict[str, Any] = field(default_factory=dict)

    def read(self) -> dict[str, Any]:
        return self.agent.root_record("agent").load()

    def compare(self, live: dict[str, Any]) -> Change | None:
        if not live:
            return None
        recorded = Agent(**live)
        before = [
            f"sandbox {recorded.name} in workspace {recorded.spec['workspace']} (backed up first)",
            *(f"volume {name}" for name in recorded.volumes.values()),
            "its units and records",
            "its keys, route, workspace and gateway, where nothing else uses them",
        ]
        return Change("removal", "remove", before, None)

    def apply(self, live: dict[str, Any], change: Change) -> None:
        # A plan does without these.
        from ..host.removal import remove_gateway
        from .audit import collect_traffic
        from .backup_settings import offer_backup_folder
        from .dismantle import dismantle, save_files
        from .owner import as_owner
        from .relay import relay_for
        from .upkeep_units import Upkeep

        recorded = Agent(live["host"], {**live["spec"], "backup": self.agent.spec["backup"]})
        agent, record = replace(recorded, spec={**recorded.spec, "state": "absent"}), recorded.root_record("agent")
        left = agent.spec.get("removal")
        if left is None:
            offer_backup_folder(agent)
            as_owner(agent, lambda: save_files(recorded))
            record.save(vars(agent))
            Upkeep(agent).converge()
            replace(agent.forward, state="absent").converge()
            collect_traffic(agent)
            left = as_owner(agent, lambda: dismantle(agent))
            relay_for(agent).converge()
            # From here on the gateway may be gone, and cannot be asked again.
            record.save({"host": agent.host, "spec": {**agent.spec, "removal": left}})
        others = [one for one in recorded_agents(agent.host["state_dir"]) if one.key != agent.key]
        alone = left["gateway_is_empty"] and not any(one.host["user"] == agent.host["user"] for one in others)
        gone = alone and remove_gateway(agent.host)
        self.outcome = {"backups": left["backups"], "kept": left["kept"] + ([] if gone else ["the gateway"])}
        if not others:
            with suppress(FileNotFoundError):
                shutil.rmtree(f"{agent.host['state_dir']}/code")
        self._forget(agent)

    def _forget(self, agent: Agent) -> None:
        """A quarantine stays on record, or removing and restoring would lift it."""
        record, quarantine = agent.root_record("agent"), agent.root_record("quarantine")
        for path in set(record.path.parent.iterdir()) - {record.path, quarantine.path}:
            path.unlink()
        record.delete()
        if quarantine.path.exists():
            self.outcome["kept"].append("the quarantine")
        with suppress(OSError):
            for folder in list(record.path.parents)[:4]:
                folder.rmdir()
