"""Ends a host's run in one task: what runs there, or why the host counts as failed."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import FleetAction
from ..plugin_utils.rollout import why_left_out


class ActionModule(FleetAction):
    _requires_connection = False

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        plan = self.variables["__nemoclaw_plan"]
        if trouble := args.get("rollout") and why_left_out(self.variables, args["rollout"]):
            return {"failed": True, "msg": trouble}
        if refusal := plan["facts"].get("refusal"):
            return {"failed": True, "msg": refusal}
        if self._task.check_mode:
            return {"skipped": True}
        summary = dict(plan["summary"])
        if "verify" in plan["agent_steps"]:
            summary["reply"] = self.variables["__nemoclaw_turn"]["reply"]
        return {"msg": summary, "_ansible_verbose_always": True}
