"""What the collection's action plugins share."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils.errors import FleetError
from .role_inputs import NEMOCLAW, OPENSHELL


class FleetAction(ActionBase):
    """Prepares a module's arguments on the controller. Its errors are shown as plain messages."""

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.variables = task_vars or {}
        try:
            return self.act(dict(self._task.args))
        except FleetError as error:
            return {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    @cached_property
    def host_inputs(self) -> dict[str, Any]:
        inputs = OPENSHELL.inputs(self._templar, self.variables)
        return {**inputs, "proxy_credentials": str(inputs["proxy_credentials"] or "").strip()}

    @cached_property
    def agent_inputs(self) -> dict[str, Any]:
        company = {name: self.host_inputs[name] for name in ("proxy", "proxy_credentials", "no_proxy", "ca_file")}
        return {**NEMOCLAW.inputs(self._templar, self.variables), "company": company}

    def locate(self, path: str) -> str:
        """A controller file, looked for beside the playbook and then in the current folder, as Ansible does."""
        try:
            return str(self._find_needle("files", os.path.expanduser(path)))
        except AnsibleError:
            if os.path.exists(path):
                return os.path.abspath(path)
        raise FleetError(f"There is no {path!r} on the controller. Give its full path, or put it beside the playbook.")

    def call(self, module: str, args: dict[str, Any]) -> dict[str, Any]:
        result = dict(self._execute_module(f"nemoclaw.fleet.{module}", module_args=args, task_vars=self.variables))
        result.pop("invocation", None)  # It would repeat all that was prepared, such as files and logins.
        return result
