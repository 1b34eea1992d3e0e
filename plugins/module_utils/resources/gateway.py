"""A gateway's registration in the current user's CLI configuration."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Optional

from ..errors import FleetError
from ..openshell import OpenShell
from ..resource import Change, Resource, difference

Registration = Optional[dict[str, Any]]


@dataclass
class Gateway(Resource[Registration]):
    """With `endpoint` None, the registration is to be gone."""

    cli: OpenShell
    endpoint: str | None

    def read(self) -> Registration:
        outcome = self.cli.must("gateway", "list", "-o", "json")
        listed = outcome.json(list)
        if not all(isinstance(entry, dict) and {"name", "endpoint"} <= entry.keys() for entry in listed):
            raise outcome.unreadable()
        return next((entry for entry in listed if entry["name"] == self.cli.gateway), None)

    def compare(self, live: Registration) -> Change | None:
        change = difference(
            "registration",
            live and {"endpoint": live["endpoint"].rstrip("/")},
            {"endpoint": self.endpoint.rstrip("/")} if self.endpoint else None,
        )
        if change and live and self.endpoint and live.get("is_remote"):
            raise FleetError(
                f"The name {self.cli.gateway!r} is taken by the remote gateway {live['endpoint']}. "
                "Choose another name, or remove that registration first."
            )
        return change

    def apply(self, live: Registration, change: Change) -> None:
        if live:
            self.cli.must("gateway", "remove", self.cli.gateway)
        if self.endpoint:
            self.cli.must("gateway", "add", self.endpoint, "--name", self.cli.gateway, "--local")
