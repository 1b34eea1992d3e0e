"""A workspace's inference route: where `inference.local` leads, and to which model."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Optional

from ..errors import FleetError
from ..openshell import OpenShell
from ..resource import Change, Resource, difference

LiveRoute = Optional[dict[str, Any]]
DEFAULT_TIMEOUT = 60


def read_route(cli: OpenShell) -> LiveRoute:
    outcome = cli.must("inference", "get")
    block, end, _ = outcome.text.partition("\nSystem inference:")
    fields = dict(re.findall(r"^ +(\w+): (.*)$", block, re.MULTILINE))
    if end and (re.search(r"^ +Not configured$", block, re.MULTILINE) or cli.lacks_workspace(fields.get("Error", ""))):
        return None
    if "Error" in fields:
        raise FleetError(f"The inference route could not be read: {fields['Error']}. Fix that, then run again.")
    try:
        return {
            "provider": fields["Provider"],
            "model": fields["Model"],
            "version": int(fields["Version"]),
            "timeout": int(fields["Timeout"].partition("s")[0]),
        }
    except (KeyError, ValueError):
        raise outcome.unreadable() from None


@dataclass
class Route(Resource[LiveRoute]):
    """With `provider` None, the route is to be gone."""

    cli: OpenShell
    provider: str | None
    model: str = ""
    timeout: int | None = None
    probe: bool = False

    def read(self) -> LiveRoute:
        return read_route(self.cli)

    def compare(self, live: LiveRoute) -> Change | None:
        timeout = self.timeout or (live["timeout"] if live else DEFAULT_TIMEOUT)
        return difference(
            "route",
            live and {field: live[field] for field in ("provider", "model", "timeout")},
            {"provider": self.provider, "model": self.model.strip(), "timeout": timeout} if self.provider else None,
        )

    def apply(self, live: LiveRoute, change: Change) -> None:
        if change.after is None:
            self.cli.must("inference", "delete")
            return
        options = [f"--{name}={value}" for name, value in change.after.items()]
        self.cli.must("inference", "set", *options, *([] if self.probe else ["--no-verify"]))
