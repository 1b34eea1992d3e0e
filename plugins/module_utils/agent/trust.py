"""A company's certificate authorities, added to the image's own for the sandbox and its supervisor."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Optional

from ..records import fingerprint
from ..resource import Change, Resource, difference
from ..resources.sandbox import Sandbox
from ..runtime import Container
from .agent import TRUST_PATH, Agent
from .volume_files import read_file, write_file

FILE = "ca-certificates.crt"
MARK = "\n# Added by nemoclaw.fleet for "


@dataclass
class Trust(Resource[Optional[str]]):
    """The live state is what follows the image's certificates."""

    agent: Agent
    container: Container | None = None

    @property
    def addition(self) -> str:
        return f"{self.agent.spec['image']['reference']}\n{self.agent.spec['ca']}"

    def read(self) -> str | None:
        content = read_file(self.agent, "trust", FILE, self.container)
        return None if content is None else content.decode(errors="replace").partition(MARK)[2]

    def compare(self, live: str | None) -> Change | None:
        before = None if live is None else {"certificates": fingerprint(live)}
        change = difference("trust", before, {"certificates": fingerprint(self.addition)})
        new_authority = live is not None and live.partition("\n")[2] != self.agent.spec["ca"]
        return replace(change, action="restart") if change and new_authority else change

    def apply(self, live: str | None, change: Change) -> None:
        # The supervisor reads them once. It stops first, so that a run which dies here leaves a step to finish.
        restart = change.action == "restart" and self.container is not None and self.container.running
        sandbox = Sandbox(self.agent.cli, self.agent.name)
        if restart:
            sandbox.stop()
        write_file(self.agent, "trust", FILE, (MARK + self.addition).encode(), after=f"{TRUST_PATH}/{FILE}")
        if restart:
            sandbox.start()
