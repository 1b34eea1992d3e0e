"""Verifies and resolves the blueprint on the controller, then plans the host in one module call."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from ..module_utils.resource import Change
from ..plugin_utils.action import FleetAction
from ..plugin_utils.host_code import FINGERPRINT
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.role_inputs import typed
from ..plugin_utils.spec import resolve
from ..plugin_utils.summary import summarise


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host_spec = resolve_host(args["host"], self.locate)
        resolved = resolve(typed(args["agent"]), host_spec, self.locate) if args.get("agent") else None
        # A digest is enough to plan with, so a key leaves the controller only when it is to be stored.
        keys = resolved.keys if resolved else {}
        request = {
            "host_spec": host_spec,
            "spec": resolved and resolved.spec,
            "keys": {source: hashlib.sha256(key.encode()).hexdigest() for source, key in keys.items()},
            "with_host": args.get("with_host", True),
            "code": FINGERPRINT,
        }
        result = self._plan(json.dumps(request), host_spec["state_dir"] if resolved else None, task_vars)
        result.pop("invocation", None)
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

    def _plan(self, request: str, state_dir: str | None, task_vars: dict[str, Any]) -> dict[str, Any]:
        """A host that has a converged agent has our code too, so it needs only the first call."""
        if state_dir:
            folder = f"{state_dir}/code/{FINGERPRINT}"
            result = self.call("nemoclaw_installed_plan", {"folder": folder, "request": request}, task_vars)
            if result.pop("installed", True):
                return result
        return self.call("nemoclaw_plan", {"request": request}, task_vars)
