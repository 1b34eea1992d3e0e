"""What the collection's action plugins share."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils.errors import FleetError
from .role_inputs import NEMOCLAW, OPENSHELL, ROLES, with_company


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
        return with_company(NEMOCLAW.inputs(self._templar, self.variables), self.host_inputs)

    def locate(self, path: str) -> str:
        """A controller file, looked for beside the playbook and then in the current folder, as Ansible does."""
        # A user's main.yml or image.yml is not the task file of that name.
        folders = [
            folder for folder in self._task.get_search_path() if not Path(folder).resolve().is_relative_to(ROLES)
        ]
        try:
            return str(self._loader.path_dwim_relative_stack(folders, "files", os.path.expanduser(path)))
        except AnsibleError:
            if os.path.exists(path):
                return os.path.abspath(path)
        raise FleetError(f"There is no {path!r} on the controller. Give its full path, or put it beside the playbook.")

    def call(self, module: str, args: dict[str, Any]) -> dict[str, Any]:
        result = dict(self._execute_module(f"nemoclaw.fleet.{module}", module_args=args, task_vars=self.variables))
        result.pop("invocation", None)  # It would repeat all that was prepared, such as files and logins.
        return result
