"""Checks a backup that is on the controller and streams it to the host, then restores it there."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..module_utils.agent.backup_archive import SUFFIX, check_digest, manifest_path, read_manifest
from ..module_utils.errors import FleetError
from ..plugin_utils.action import FleetAction


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        if args.get("src") and not args.get("backup"):
            backup = Path(self.locate(args["src"]))
            if not (backup.is_file() and backup.name.endswith(SUFFIX)):
                raise FleetError(f"{backup} is not a backup. Name its {SUFFIX} file in nemoclaw_restore_file.")
            check_digest(backup, read_manifest(backup)["sha256"])
            if not self._task.check_mode:
                upload = Path(self._connection._shell.tmpdir or self._make_tmp_path(), f"backup{SUFFIX}")
                self._transfer_file(str(backup), str(upload))
                self._transfer_file(str(manifest_path(backup)), str(manifest_path(upload)))
                args["upload"] = str(upload)
        return self.call("nemoclaw_restore", args)
