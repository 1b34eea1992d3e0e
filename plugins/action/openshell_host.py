"""Hands a step of the role openshell the files that it installs, so that hosts download nothing."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..plugin_utils.action import FleetAction
from ..plugin_utils.artifacts import Mirror


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        location, cache = args.pop("mirror", None), args.pop("cache_dir", "")
        if location and not self._task.check_mode:
            mirror = Mirror.at(location, cache, args["spec"], args.get("proxy_credentials"), self.locate)
            platform = args["host"]["platform"]
            if files := mirror.release(platform) if args["step"] == "release" else mirror.packages(platform):
                args["files"] = self._send(files)
        return self.call("openshell_host", args)

    def _send(self, files: dict[str, Path]) -> str:
        folder = self._make_tmp_path()
        for name, file in files.items():
            self._transfer_file(str(file), self._connection._shell.join_path(folder, name))
        return str(folder)
