"""Sends the host's code along with the call that installs it."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import FleetAction
from ..plugin_utils.host_code import FINGERPRINT, SOURCES


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        return self.call("nemoclaw_code", {**args, "fingerprint": FINGERPRINT, "sources": SOURCES})
