"""The gateway's setting for how a sandbox's requests are approved."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..errors import FleetError
from ..openshell import OpenShell
from ..resource import Change, Resource, difference


@dataclass
class ApprovalMode(Resource[dict[str, Any]]):
    """Whether OpenShell approves a sandbox's requests by itself (`auto`) or waits for a person (`manual`)."""

    cli: OpenShell
    sandbox: str
    mode: str
    KEY = "proposal_approval_mode"

    def read(self) -> dict[str, Any]:
        settings = self.cli.document("settings", "get", self.sandbox, "--json", fields=["settings"])["settings"]
        return dict(settings.get(self.KEY, {}))

    def compare(self, live: dict[str, Any]) -> Change | None:
        mode = "auto" if live.get("value") == "auto" else "manual"
        if mode != self.mode and live.get("scope") == "global":
            raise FleetError(
                f"The gateway's global setting makes approvals {mode}. "
                f"Remove it with `openshell settings delete --global --key {self.KEY}`, then run again."
            )
        return difference("policy", {"approval mode": mode}, {"approval mode": self.mode})

    def apply(self, live: dict[str, Any], change: Change) -> None:
        self.cli.must("settings", "set", self.sandbox, "--key", self.KEY, "--value", self.mode)
