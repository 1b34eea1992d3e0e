"""The spec that a host would get, and its image's build, from the role's own code."""

from __future__ import annotations

import os
from typing import Any

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.action import FleetAction
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import BUNDLED
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.host_spec import resolve_host
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.image_spec import build_arguments
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.spec import open_blueprint, resolve


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        host, inputs = resolve_host(self.host_inputs, self.locate), self.agent_inputs
        resolved = resolve(inputs, host, self.locate)
        source = inputs["blueprint"]
        return {
            "changed": False,
            "runtime": host["runtime"],
            "user": host["user"],
            "spec": resolved.spec,
            "placeholder_key": resolved.placeholder_key,
            "blueprint": str(BUNDLED) if source is None else os.path.abspath(os.path.expanduser(source)),
            "build_arguments": build_arguments(open_blueprint(inputs, self.locate), inputs),
        }
