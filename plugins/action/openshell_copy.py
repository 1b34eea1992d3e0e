"""Copies from the controller: asks the sandbox which files differ, and sends only those."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils.errors import FleetError
from ..module_utils.resources.copy import checksum, local_files
from ..plugin_utils.action import FleetAction

MOST_BYTES = 256 << 20


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        on_host = args.get("direction") == "out" or boolean(args.get("remote_src", False))
        if on_host or not (args.get("src") and args.get("dest")):
            return self.call("openshell_copy", args)
        folder, sources = local_files(Path(self.locate(args["src"])), args["dest"])
        checksums = {name: checksum(path) for name, path in sources.items()}
        asked = self.call("openshell_copy", {**args, "dest": folder, "checksums": checksums})
        if asked.get("failed") or not asked["changed"] or self._task.check_mode:
            return asked
        differing = {name: sources[name] for name in asked["files"]}
        if sum(path.stat().st_size for path in differing.values()) > MOST_BYTES:
            raise FleetError(
                f"More than {MOST_BYTES >> 20} MiB of {args['src']} differs. "
                "Put it on the host with ansible.builtin.copy, then copy it in with `remote_src: true`."
            )
        sending = {
            "dest": folder,
            "checksums": {name: checksums[name] for name in differing},
            "contents": {name: base64.b64encode(path.read_bytes()).decode() for name, path in differing.items()},
        }
        return self.call("openshell_copy", {**args, **sending})
