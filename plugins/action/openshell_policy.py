"""Reads `src` on the controller, so that hosts never parse YAML."""

from __future__ import annotations

from typing import Any

from ..module_utils.errors import FleetError
from ..plugin_utils.action import FleetAction


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        if source := args.pop("src", None):
            from ..plugin_utils.blueprint.policy_file import read_policy

            if args.get("policy") is not None:
                raise FleetError("Give either `policy` or `src`, not both.")
            args["policy"] = read_policy(self.locate(source))
        return self.call("openshell_policy", args)
