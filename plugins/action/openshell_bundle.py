"""Fills a folder on the controller with what the role openshell installs on a host like this one."""

from __future__ import annotations

import filecmp
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.errors import FleetError
from ..plugin_utils.artifacts import Mirror
from ..plugin_utils.host_spec import resolve_host


class ActionModule(ActionBase):
    _supports_check_mode = False
    _VALID_ARGS = frozenset({"host", "dest", "mirror", "cache_dir"})

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                return self._collect(Path(scratch), task_vars)
        except (FleetError, OSError) as error:
            return {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)

    def _collect(self, scratch: Path, task_vars: dict[str, Any] | None) -> dict[str, Any]:
        options = self._task.args
        spec, credentials = resolve_host(options["host"]), (options["host"]["proxy_credentials"] or "").strip()
        remote = self._make_tmp_path()
        arguments = {"host": spec, "dest": remote, "proxy_credentials": credentials or None}
        result = self._execute_module(module_args=arguments, task_vars=task_vars)
        if result.get("failed"):
            return dict(result)
        # A host is not trusted with paths on the controller.
        platform, packages = Path(result["platform"]).name, [Path(name).name for name in result["packages"]]
        mirror = Mirror(options["mirror"].strip(), Path(options["cache_dir"]).expanduser(), spec, credentials)
        archives = mirror.release(platform.rpartition("-")[2])
        files = {f"v{spec['version']}/{name}": file for name, file in archives.items()}
        for name in packages:
            self._connection.fetch_file(self._connection._shell.join_path(remote, name), str(scratch / name))
            files[f"packages/{platform}/{name}"] = scratch / name
        written = [name for name, file in files.items() if _put(file, Path(options["dest"]).expanduser() / name)]
        return {"changed": bool(written), "platform": platform, "packages": packages}


def _put(source: Path, target: Path) -> bool:
    """Whether it had to write. Several hosts may bring the same file at once."""
    if target.exists() and filecmp.cmp(source, target, shallow=False):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        shutil.copyfile(source, Path(scratch, target.name)).replace(target)
    return True
