"""An Ansible callback that writes each task's outcome, and the recap, as lines of JSON."""

import json
import os
import signal

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_results"
    CALLBACK_NEEDS_ENABLED = False

    def write(self, entry):
        with open(os.environ["LAB_RESULTS"], "a") as file:
            print(json.dumps(entry, default=str), file=file)

    def task(self, result, status):
        names = {
            "host": result.host.name,
            "name": result.task.name or result.task.action,
            "action": result.task.resolved_action,
        }
        self.write({"task": {**names, "status": status, "result": dict(result.result)}})

    def v2_runner_on_ok(self, result):
        self.task(result, "changed" if result.is_changed() else "ok")
        # To interrupt a run: the tasks whose changes are let through, one a line. Any other change ends Ansible.
        spared = os.environ.get("LAB_DIE_AFTER_A_CHANGE_BUT")
        if spared is not None and result.is_changed() and result.task.name not in spared.splitlines():
            os.kill(os.getpid(), signal.SIGKILL)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.task(result, "ignored" if ignore_errors else "failed")

    def v2_runner_on_unreachable(self, result):
        self.task(result, "unreachable")

    def v2_playbook_on_stats(self, stats):
        self.write({"recap": {host: stats.summarize(host) for host in stats.processed}})
