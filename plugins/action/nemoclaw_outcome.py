"""Sums a run up in one task: statistics for AWX, and the hosts that were left out for whoever is watching."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import FleetAction
from ..plugin_utils.outcome import left_out, sum_up


class ActionModule(FleetAction):
    _requires_connection = False

    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        outcome = sum_up(task_vars)
        if missed := left_out(outcome):
            self._display.warning(f"Hosts left out. {'; '.join(f'{kind}: {names}' for kind, names in missed.items())}.")
        return {"changed": False, "ansible_stats": {"data": {"nemoclaw": outcome}, "per_host": False}}
