"""Verifies and resolves the blueprint on the controller, then plans the host in one call."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.resource import Change
from ..plugin_utils.action import FleetAction
from ..plugin_utils.command_spec import resolve_command
from ..plugin_utils.host_code import FINGERPRINT, call_installed
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.spec import resolve
from ..plugin_utils.summary import summarise

Result = dict[str, Any]
_OPTIONS = {"scope": {"choices": ["workstation", "host", "agent"], "default": "workstation"}}


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> Result:
        scope = self.validate_argument_spec(_OPTIONS)[1]["scope"]
        host_spec = resolve_host(self.host_inputs, self.locate)
        resolved = None if scope == "host" else resolve(self.agent_inputs, host_spec, self.locate)
        if resolved and resolved.spec["state"] == "absent" and self.variables.get("__nemoclaw_keep_agent"):
            raise FleetError(
                "nemoclaw_state is absent, so this change would remove the agent. Nothing was done. Set it to "
                "running in the inventory; or, to remove the agent, run `nemoclaw destroy`."
            )
        # A digest is enough to plan with, so a key leaves the controller only when it is to be stored.
        keys = resolved.keys if resolved else {}
        # Trouble with the command must not stand in the way of a stop, a quarantine, a removal or a revocation.
        runs = resolved and resolved.spec["state"] == "running" and not resolved.spec["revoke_key"]
        request = {
            "host_spec": host_spec,
            "spec": resolved and resolved.spec,
            "keys": {source: hashlib.sha256(key.encode()).hexdigest() for source, key in keys.items()},
            "with_host": scope != "agent",
            "code": FINGERPRINT,
            "command": resolve_command(self.agent_inputs, self.locate) if runs else None,
        }
        result = call_installed(self, "nemoclaw_plan", request, host_spec["state_dir"]) if resolved else None
        result = result or self.call("nemoclaw_plan", {"request": json.dumps(request)})
        if result.get("failed"):
            return result
        result["host_spec"] = host_spec
        if resolved:
            summary = summarise(resolved.spec, result["host"], result["facts"])
            result.update(
                spec=resolved.spec, summary=summary, placeholder_key=resolved.placeholder_key, copies=resolved.copies
            )
            for note in resolved.notes:
                self._display.warning(note)
        # In a real run each step reports its own change.
        if self._task.check_mode:
            result.update(changed=bool(result["steps"]), diff=[Change(**one).as_diff() for one in result["changes"]])
        return result
