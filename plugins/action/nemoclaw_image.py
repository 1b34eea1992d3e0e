"""Sends the verified blueprint's image files along with the call that builds them."""

from __future__ import annotations

import base64
from typing import Any

from ..plugin_utils.action import FleetAction
from ..plugin_utils.role_inputs import typed
from ..plugin_utils.spec import open_blueprint


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        inputs = typed(args.pop("inputs"))
        if args["spec"]["image"]["inputs"]:
            files = open_blueprint(inputs, self.locate).image_files
            args["files"] = {name: base64.b64encode(content).decode() for name, content in files.items()}
        result = self.call("nemoclaw_image", args, task_vars)
        result.pop("invocation", None)
        return result
