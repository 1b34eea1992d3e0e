"""Verifies and resolves the blueprint on the controller, then plans the host in one module call."""

from __future__ import annotations

import hashlib
from typing import Any

from ..module_utils.resource import Change
from ..plugin_utils.action import FleetAction
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.role_inputs import typed
from ..plugin_utils.spec import resolve
from ..plugin_utils.summary import summarise


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        host_spec = resolve_host(args["host"], self.locate)
        resolved = resolve(typed(args["agent"]), host_spec, self.locate) if args.get("agent") else None
        module_args = {"host": host_spec, "with_host": args.get("with_host", True)}
        if resolved:
            # A digest is enough to plan with, so the key leaves the controller only when it is to be stored.
            digests = {source: hashlib.sha256(key.encode()).hexdigest() for source, key in resolved.keys.items()}
            module_args.update(agent=resolved.spec, key_digests=digests)
        result = self.call("nemoclaw_plan", module_args, task_vars)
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
