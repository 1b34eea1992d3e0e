"""Prints how long each task took."""

from __future__ import annotations

import time
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "task_clock"

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self._task, self._start = task.get_name(), time.perf_counter()

    def v2_runner_on_ok(self, result: Any) -> None:
        self._display.display(f"took {time.perf_counter() - self._start:.3f} {self._task}")
