"""Takes backups on the host, and streams a copy of each to the controller."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from ..module_utils.agent.backup_archive import check_digest, manifest_path, read_manifest
from ..module_utils.agent.backup_store import backup_name
from ..module_utils.errors import FleetError
from ..module_utils.host.layout import check_user_name
from ..module_utils.names import check_name
from ..module_utils.records import make_folder
from ..plugin_utils.action import FleetAction


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        if not args.get("dest") or self._task.check_mode:
            return self.call("nemoclaw_backup", args)
        # `fetch` would carry the file through memory under `become`, so the login gets a copy of its own to fetch.
        spool = self._connection._shell.tmpdir or self._make_tmp_path()
        result = self.call("nemoclaw_backup", {**args, "spool": spool})
        dest = Path(args["dest"]).expanduser().absolute() / self.variables["inventory_hostname"]
        for agent in result.get("agents", []):
            if "spooled" in agent:
                # What a host says must not choose a place outside its own folder.
                names = [check_name(agent[part], f"a {part}") for part in ("workspace", "name")]
                folder = dest.joinpath(check_user_name(agent["user"]), *names)
                try:
                    agent["copy"] = str(self._fetch(Path(spool, agent.pop("spooled")), folder))
                except OSError as error:
                    raise FleetError(
                        f"{agent['backup']} is on the host, but could not be copied to {folder}: {error}. "
                        "Mend that, or choose another nemoclaw_backup_dest."
                    ) from error
        return result

    def _fetch(self, remote: Path, folder: Path) -> Path:
        make_folder(folder, 0o700)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
            arrived = Path(staging, "backup.tar.gz")
            for source, target in ((remote, arrived), (manifest_path(remote), manifest_path(arrived))):
                self._connection.fetch_file(str(source), str(target))
                target.chmod(0o600)
            manifest = read_manifest(arrived)
            check_digest(arrived, manifest["sha256"])
            backup = folder / backup_name(manifest["taken_at"], manifest["kind"])
            arrived.replace(backup)
            manifest_path(arrived).replace(manifest_path(backup))
        return backup
