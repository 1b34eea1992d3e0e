"""A workspace: the scope of a set of sandboxes, their providers and their one inference route."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Optional

from ..errors import FleetError
from ..openshell import OpenShell
from ..resource import Change, Resource, difference

LiveWorkspace = Optional[dict[str, Any]]


@dataclass
class Workspace(Resource[LiveWorkspace]):
    cli: OpenShell
    present: bool = True

    def read(self) -> LiveWorkspace:
        found = next((one for one in self.cli.list("workspace", "status") if one["name"] == self.cli.workspace), None)
        if found and not self.present:
            found["holds"] = [
                f"{kind} {one['name']}" for kind in ("sandbox", "provider") for one in self.cli.list(kind)
            ]
        return found

    def compare(self, live: LiveWorkspace) -> Change | None:
        name = self.cli.workspace
        if live and self.present and live["status"] != "Active":
            raise FleetError(f"The workspace {name} is {live['status']}. Finish deleting it, or choose another.")
        if not self.present and name == "default":
            raise FleetError("OpenShell cannot delete the workspace `default`. Remove what is in it instead.")
        # OpenShell would refuse too, but only after marking the workspace as terminating, for good.
        if live and live.get("holds"):
            raise FleetError(f"The workspace {name} still holds {', '.join(live['holds'])}. Remove those first.")
        return difference("workspace", live and {"name": name}, {"name": name} if self.present else None)

    def apply(self, live: LiveWorkspace, change: Change) -> None:
        if self.present:
            self.cli.must("workspace", "create", "--name", self.cli.workspace)
        else:
            self.cli.must("workspace", "delete", self.cli.workspace)
