"""Hands a step of the role openshell the files that it installs, so that hosts download nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import FleetError
from ..plugin_utils.artifacts import Mirror


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        arguments = dict(self._task.args)
        location, cache = arguments.pop("mirror", None), arguments.pop("cache_dir", "")
        try:
            if location and not self._task.check_mode:
                credentials = arguments.get("proxy_credentials") or ""
                mirror = Mirror(location.strip(), Path(cache).expanduser(), arguments["spec"], credentials.strip())
                platform = arguments["host"]["platform"]
                if arguments["step"] == "release":
                    arguments["files"] = self._send(mirror.release(platform.rpartition("-")[2]))
                elif packages := mirror.packages(platform):
                    arguments["files"] = self._send(packages)
            return dict(self._execute_module(module_args=arguments, task_vars=task_vars))
        except FleetError as error:
            return {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _send(self, files: dict[str, Path]) -> str:
        folder = self._make_tmp_path()
        for name, file in files.items():
            self._transfer_file(str(file), self._connection._shell.join_path(folder, name))
        return str(folder)
