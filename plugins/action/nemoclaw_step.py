"""Takes a step with the host's compiled code, where that is the controller's version."""

from __future__ import annotations

from typing import Any

from ..module_utils.options import STEP_OPTIONS
from ..plugin_utils.action import FleetAction
from ..plugin_utils.host_code import call_installed


class ActionModule(FleetAction):
    _supports_check_mode = False

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        request = self.validate_argument_spec(STEP_OPTIONS)[1]
        installed = call_installed(self, "nemoclaw_step", request, request["host"]["state_dir"])
        return installed or self.call("nemoclaw_step", request)
