"""The timers that look after an agent between runs. The slow work has its own, so that it never delays the rest."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

from ..code import PACKAGE, Code
from ..resource import Change, Resource, difference
from ..systemd import HEADER, Unit, quote, systemctl
from .agent import Agent

# Each round's purpose, the seconds from the end of one to the start of the next, and when one is taken to hang.
ROUNDS = {"guard": ("approvals and quarantine", 20, "10min"), "chores": ("repair, traffic log and backups", 30, "6h")}
_SERVICE = """\
[Unit]
Description=Upkeep of the agent {key}: {purpose}
After={gateway}

[Service]
Type=oneshot
TimeoutStartSec={deadline}
WorkingDirectory={code}
ExecStart={command}
SyslogIdentifier=nemoclaw-upkeep
SyslogLevel=notice
LogLevelMax=notice
"""
_TIMER = """\
[Unit]
Description=Upkeep of the agent {key}: {purpose}

[Timer]
OnActiveSec=10
OnUnitInactiveSec={seconds}
AccuracySec=1

[Install]
WantedBy=timers.target
"""
_IN_ORDER = {"ActiveState=active", "UnitFileState=enabled", "NeedDaemonReload=no"}


@dataclass
class Upkeep(Resource[dict[str, Any]]):
    """The live state is each unit file's lines, and whether the timers run."""

    agent: Agent

    @property
    def units(self) -> list[Unit]:
        agent, host = self.agent, self.agent.host
        wanted = agent.spec["upkeep"] and agent.spec["state"] != "absent"
        which = [host["state_dir"], host["user"], agent.spec["workspace"], agent.name]
        code = str(Code(host["state_dir"], "").current).replace("%", "%%")
        units = []
        for name, (purpose, seconds, deadline) in ROUNDS.items():
            command = quote(sys.executable, "-E", "-s", "-m", f"{PACKAGE}.upkeep", name, *which)
            service = _SERVICE.format(
                key=agent.key,
                purpose=purpose,
                gateway=host["gateway_unit"],
                code=code,
                command=command,
                deadline=deadline,
            )
            timer = _TIMER.format(key=agent.key, purpose=purpose, seconds=seconds)
            units += [
                Unit("upkeep", f"nemoclaw-{name}.{agent.key}.{kind}", text if wanted else None, host["unit_dir"], runs)
                for kind, text, runs in (("service", service, None), ("timer", timer, True))
            ]
        return units if wanted else units[::-1]

    def read(self) -> dict[str, Any]:
        present = [unit for unit in self.units if unit.path.exists()]
        live: dict[str, Any] = {unit.name: unit.path.read_text().removeprefix(HEADER).splitlines() for unit in present}
        if timers := [unit.name for unit in present if unit.running]:
            shown = systemctl("show", *timers, "--property=ActiveState,UnitFileState,NeedDaemonReload").check()
            if shown.text.count("ActiveState=") != len(timers):
                raise shown.unreadable()
            live["running"] = set(shown.text.split()) == _IN_ORDER
        return live

    def compare(self, live: dict[str, Any]) -> Change | None:
        wanted = {unit.name: unit.text.splitlines() for unit in self.units if unit.text}
        return difference("upkeep", live or None, {**wanted, "running": True} if wanted else None)

    def apply(self, live: dict[str, Any], change: Change) -> None:
        for unit in self.units:
            unit.converge()
