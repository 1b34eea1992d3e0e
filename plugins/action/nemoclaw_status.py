"""Sends the digest of the inventory's API key, so that a host can tell whether it holds the current one."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ..module_utils.resources.provider import Secret
from ..plugin_utils.action import FleetAction


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        if not args.get("key_digest") and (key := self._key()):
            args["key_digest"] = Secret.of(key).digest
        return self.call("nemoclaw_status", args)

    def _key(self) -> str:
        """A report needs no key, so one that is locked in a vault is no failure."""
        try:
            return str(self._templar.template(self.variables.get("nemoclaw_api_key")) or "").strip()
        except AnsibleError:
            self._display.warning("nemoclaw_api_key cannot be read, so the hosts' keys are not compared with it.")
            return ""
