"""Fills a folder on the controller with what the role openshell installs on a host like this one."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Any

from ..module_utils.records import sha256
from ..plugin_utils.action import FleetAction
from ..plugin_utils.artifacts import Mirror
from ..plugin_utils.host_spec import resolve_host


class ActionModule(FleetAction):
    _supports_check_mode = False

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        spec, dest = resolve_host(self.host_inputs, self.locate), Path(args["dest"]).expanduser()
        mirror = Mirror.at(args["mirror"], args["cache_dir"], spec, self.host_inputs["proxy_credentials"], self.locate)
        remote = self._make_tmp_path()
        module_args = {"host": spec, "dest": remote, "proxy_credentials": mirror.proxy_credentials or None}
        result = self.call("openshell_bundle", module_args)
        if result.get("failed"):
            return result
        # A host is not trusted with paths on the controller.
        platform, packages = Path(result["platform"]).name, [Path(name).name for name in result["packages"]]
        written = [_put(file, dest / f"v{spec['version']}" / name) for name, file in mirror.release(platform).items()]
        with tempfile.NamedTemporaryFile() as fetched:
            for name in packages:
                self._connection.fetch_file(self._connection._shell.join_path(remote, name), fetched.name)
                written.append(_put(Path(fetched.name), dest / "packages" / platform / name))
        return {"changed": any(written), "platform": platform, "packages": packages}


def _put(source: Path, target: Path) -> bool:
    """Whether it had to write. Several hosts may bring the same file at once."""
    if target.exists() and sha256(source) == sha256(target):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        shutil.copyfile(source, Path(scratch, target.name)).replace(target)
    return True
