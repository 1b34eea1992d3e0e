"""Tells the command what a playbook is doing, as lines of JSON on a pipe."""

from __future__ import annotations

import json
import os
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "nemoclaw_events"
    CALLBACK_NEEDS_ENABLED = False

    def _send(self, status: str, host: Any, task: Any, data: Any) -> None:
        event = {
            "status": status,
            "host": host.name,
            "task": task.name or task.action,
            "action": task.action.rpartition(".")[2],
            "data": dict(data),
        }
        with open(int(os.environ["NEMOCLAW_EVENTS_FD"]), "w", closefd=False) as pipe:
            pipe.write(json.dumps(event, default=str) + "\n")

    def _result(self, status: str, result: Any) -> None:
        self._send(status, result.host, result.task, result.result)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._send("started", host, task, {})

    def v2_runner_on_ok(self, result: Any) -> None:
        self._result("changed" if result.is_changed() else "ok", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._result("ignored" if ignore_errors else "failed", result)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._result("unreachable", result)
