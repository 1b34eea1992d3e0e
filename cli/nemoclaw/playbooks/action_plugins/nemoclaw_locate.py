"""Tells the command a host's agents, and how Ansible reaches that host."""

from __future__ import annotations

import json
import os
import shlex
from typing import Any

from ansible.module_utils.common.validation import check_type_list

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.action import FleetAction


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        presets = [str(entry).strip() for entry in check_type_list(args.pop("presets") or [])]
        chosen = {name: value for name, value in args.items() if value}
        result = dict(self._execute_module("nemoclaw_locate", module_args=chosen, task_vars=self.variables))
        if result.get("failed"):
            return result
        become = self._connection.become
        found = {
            "host": self.variables["inventory_hostname"],
            "agents": result["agents"],
            "login": result["login"],
            "presets": [entry for entry in presets if entry],
            "ssh": self._ssh(),
            "password": become and become.get_option("become_pass"),
        }
        os.write(int(os.environ["NEMOCLAW_PRIVATE_FD"]), f"{json.dumps(found)}\n".encode())
        return {"changed": False}

    def _ssh(self) -> list[str] | None:
        """The ssh command, up to and with the host. Empty for this machine, and None for any other connection."""
        if self._connection.transport != "ssh":
            return [] if self._connection.transport == "local" else None
        option = self._connection.get_option
        flags = {"-p": option("port"), "-l": option("remote_user"), "-i": option("private_key_file")}
        words = [str(word) for flag, value in flags.items() if value for word in (flag, value)]
        words += shlex.split(" ".join(option(f"ssh_{kind}args") or "" for kind in ("", "common_", "extra_")))
        words += [] if option("host_key_checking") else ["-o", "StrictHostKeyChecking=no"]
        return [option("ssh_executable"), *words, "--", option("host")]
