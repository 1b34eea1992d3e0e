"""Verifies and resolves the blueprint on the controller, then plans the host in one call."""

from __future__ import annotations

import hashlib
import json
import shlex
from typing import Any

from ..module_utils.code import INTERPRETER, PACKAGE
from ..module_utils.resource import Change
from ..plugin_utils.action import FleetAction
from ..plugin_utils.command_spec import resolve_command
from ..plugin_utils.host_code import FINGERPRINT
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.spec import resolve
from ..plugin_utils.summary import summarise

Result = dict[str, Any]
_OPTIONS = {"scope": {"choices": ["workstation", "host", "agent"], "default": "workstation"}}
# Ansible acts on some keys of a result, so a host may set only these.
_ANSWERED = ("failed", "msg", "host", "facts", "steps", "host_steps", "agent_steps", "changes")


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any], task_vars: dict[str, Any]) -> Result:
        scope = self.validate_argument_spec(_OPTIONS)[1]["scope"]
        host_spec = resolve_host(self.host_inputs, self.locate)
        resolved = None if scope == "host" else resolve(self.agent_inputs, host_spec, self.locate)
        # A digest is enough to plan with, so a key leaves the controller only when it is to be stored.
        keys = resolved.keys if resolved else {}
        request = json.dumps(
            {
                "host_spec": host_spec,
                "spec": resolved and resolved.spec,
                "keys": {source: hashlib.sha256(key.encode()).hexdigest() for source, key in keys.items()},
                "with_host": scope != "agent",
                "code": FINGERPRINT,
                "command": resolved and resolve_command(self.agent_inputs, self.locate),
            }
        )
        result = self._plan_with_installed_code(request, host_spec["state_dir"], task_vars) if resolved else None
        result = result or self.call("nemoclaw_plan", {"request": request}, task_vars)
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

    def _plan_with_installed_code(self, request: str, state_dir: str, task_vars: dict[str, Any]) -> Result | None:
        """None unless the host has this very code and it answers. The module then plans, or says what is wrong."""
        if not self._connection.is_pipelining_enabled():
            return None
        named = str(self._templar.template(task_vars.get("ansible_python_interpreter", "auto")))
        python = f'"$(cat {INTERPRETER})"' if named.startswith("auto") else named
        folder = shlex.quote(f"{state_dir}/code/{FINGERPRINT}")
        line = f"cd {folder} && {self._compute_environment_string()} {python} -m {PACKAGE}.installed_plan"
        answer = self._low_level_execute_command(line, in_data=request.encode())
        try:
            result = dict(json.loads(answer["stdout"].rstrip().rpartition("\n")[2]))
        except (TypeError, ValueError):
            return None
        for warning in result.get("warnings", []):
            self._display.warning(warning)
        return {name: result[name] for name in _ANSWERED if name in result}
