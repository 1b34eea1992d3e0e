"""Sums a run up in one task: statistics for AWX, and the hosts that were left out for whoever is watching."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import FleetAction
from ..plugin_utils.rollout import left_out, sum_up


class ActionModule(FleetAction):
    _requires_connection = False

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        outcome = sum_up(
            self.variables["hostvars"], self.variables["ansible_play_hosts_all"], bool(self._task.check_mode)
        )
        if missed := left_out(outcome):
            self._display.warning(f"Hosts left out. {missed}.")
        return {"changed": False, "ansible_stats": {"data": {"nemoclaw": outcome}, "per_host": False}}
