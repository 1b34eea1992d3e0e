"""The volumes that outlive an agent's sandbox."""

from __future__ import annotations

from dataclasses import dataclass

from ..resource import Change, Resource
from ..runtime import Container
from .agent import Agent

OWNER_LABEL = "nemoclaw.fleet.agent"


@dataclass
class Volumes(Resource[list[str]]):
    """The live state is the names that exist."""

    agent: Agent
    container: Container | None = None

    def read(self) -> list[str]:
        mounted = self.container.volumes if self.container else []
        return [
            one for one in self.agent.volumes.values() if one in mounted or self.agent.runtime.inspect("volume", one)
        ]

    def compare(self, live: list[str]) -> Change | None:
        wanted = list(self.agent.volumes.values())
        return None if live == wanted else Change("volumes", "create", live, wanted)

    def apply(self, live: list[str], change: Change) -> None:
        for name in change.after:
            if name not in live:
                self.agent.runtime.run("volume", "create", "--label", f"{OWNER_LABEL}={self.agent.key}", name).check()
