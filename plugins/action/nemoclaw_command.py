"""Sends the command's wheels to a host, if it does not have them installed."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.records import fingerprint
from ..module_utils.resources.copy import checksum
from ..plugin_utils.action import FleetAction
from ..plugin_utils.host_spec import resolve_host


class ActionModule(FleetAction):
    TRANSFERS_FILES = True

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        source = str(args["source"]).strip()
        if re.search(r"https?://[^/\s]*@", source):
            raise FleetError("nemoclaw_command holds a login, which the process list would show. Give a wheel instead.")
        wheels = [] if "://" in source or "==" in source else self._wheels(source)
        identity = fingerprint({wheel.name: checksum(wheel)[:64] for wheel in wheels} or source)
        args = {**args, "source": source, "identity": identity, "host": resolve_host(args["host"], self.locate)}
        planned = self.call("nemoclaw_command", args, task_vars)
        if self._task.check_mode or not planned.get("changed"):
            return planned
        folder = self._connection._shell.tmpdir
        sent = [self._transfer_file(str(wheel), f"{folder}/{wheel.name}") for wheel in wheels]
        return self.call("nemoclaw_command", {**args, "wheels": sent}, task_vars)

    def _wheels(self, source: str) -> list[Path]:
        path = Path(self.locate(source))
        wheels = sorted(path.glob("*.whl")) if path.is_dir() else [path]
        if sum(wheel.match("nemoclaw_fleet-*.whl") for wheel in wheels) != 1:
            raise FleetError(
                f"{source} must be, or hold, one nemoclaw_fleet-*.whl. `pip wheel CLONE -w FOLDER` makes it."
            )
        return wheels
