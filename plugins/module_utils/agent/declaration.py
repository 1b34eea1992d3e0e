"""The host's record of what was declared for an agent. Upkeep and the day-two playbooks work from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..records import fingerprint
from ..resource import Change, Resource, difference
from .agent import Agent, plain
from .backup_settings import offer_backup_folder

# The rest of the layout describes the moment, not the host.
_LASTING = (
    "user",
    "runtime",
    "version",
    "cli",
    "gateway",
    "gateway_unit",
    "unit_dir",
    "state_dir",
    "namespace",
    "network",
    "bridge",
    "host_address",
)


@dataclass
class Declaration(Resource[dict[str, Any]]):
    agent: Agent

    @property
    def fields(self) -> dict[str, Any]:
        host = {name: self.agent.host.get(name) for name in _LASTING}
        # Leave to replace a sandbox is given to one run. Upkeep never has it.
        return dict(plain({"host": host, "spec": {**self.agent.spec, "replace": "never"}}))

    def read(self) -> dict[str, Any]:
        return self.agent.root_record("agent").load()

    def compare(self, live: dict[str, Any]) -> Change | None:
        return difference("record", _brief(live) if live else None, _brief(self.fields))

    def apply(self, live: dict[str, Any], change: Change) -> None:
        offer_backup_folder(self.agent)
        self.agent.root_record("agent").save(self.fields)


def _brief(fields: dict[str, Any]) -> dict[str, Any]:
    """The other resources show the details."""
    spec = fields["spec"]
    return {"blueprint": spec["blueprint"], "state": spec["state"], "fingerprint": fingerprint(fields)}
