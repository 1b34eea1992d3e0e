"""Sends the command's wheels to a host, if it does not have them installed."""

from __future__ import annotations

from typing import Any

from ..module_utils.errors import FleetError
from ..plugin_utils.action import FleetAction
from ..plugin_utils.command_spec import resolve_command, wheels_of
from ..plugin_utils.host_spec import resolve_host


class ActionModule(FleetAction):
    TRANSFERS_FILES = True

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        if not (command := resolve_command(self.agent_inputs, self.locate)):
            raise FleetError("Set nemoclaw_command to a wheel, a folder of wheels or a requirement for pip.")
        login = self.host_inputs["proxy_credentials"]
        args = {**command, "host": resolve_host(self.host_inputs, self.locate), "proxy_credentials": login}
        planned = self.call("nemoclaw_command", args)
        if self._task.check_mode or not planned.get("changed"):
            return planned
        folder, wheels = self._connection._shell.tmpdir, wheels_of(command["source"], self.locate)
        sent = [self._transfer_file(str(wheel), f"{folder}/{wheel.name}") for wheel in wheels]
        return self.call("nemoclaw_command", {**args, "wheels": sent})
