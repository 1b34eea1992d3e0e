"""Resolves the blueprint for a migration's step, and finds the provider that each of the host's keys belongs in."""

from __future__ import annotations

from typing import Any

from ..module_utils.errors import FleetError
from ..plugin_utils.action import FleetAction
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.inference_spec import resolve_inference
from ..plugin_utils.spec import open_blueprint, resolve

_CHOICES = ("profile", "endpoint", "model")


class ActionModule(FleetAction):
    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        host, inputs = resolve_host(self.host_inputs, self.locate), self.agent_inputs
        resolved = resolve(inputs, host, self.locate)
        result = self.call("nemoclaw_migration", {**args, "host": host, "agent": resolved.spec})
        if result.get("failed") or args["step"] != "survey":
            return result
        # The host's variables here are without the role's defaults.
        declared = self.variables["hostvars"][self.variables["inventory_hostname"]]
        chosen = {name: declared.get(f"nemoclaw_{name}") for name in _CHOICES}
        if chosen["profile"] or chosen["endpoint"]:
            result["inference"] = {}
        elif result["inference"]:
            result["inference"]["model"] = chosen["model"] or result["inference"]["model"]
            resolved = resolve({**inputs, **result["inference"]}, host, self.locate)
        providers = self._providers(result, inputs)
        route = f"{resolved.spec['route']['model']} at {resolved.spec['provider']['endpoint']}"
        has_key = resolved.spec["provider"]["name"] in [one["name"] for one in providers.values()]
        if not (result["migrated"] or result["declared"] or has_key or {*resolved.keys} - {"telegram"}):
            raise FleetError(
                f"The agent would use {route}, and OpenClaw's folder has no API key for that. Give one in "
                "nemoclaw_api_key (--key-file), or choose another nemoclaw_profile (--profile). Nothing was changed."
            )
        return {**result, "providers": providers, "report": {**result["report"], "model": route}}

    def _providers(self, survey: dict[str, Any], inputs: dict[str, Any]) -> dict[str, Any]:
        """Each is named after its endpoint, so a key is only ever sent where the host's OpenClaw sent it."""
        blueprint, providers = open_blueprint(inputs, self.locate), {}
        for one in survey["providers"]:
            try:
                chosen = {**inputs, "profile": one["profile"], "endpoint": one["endpoint"], "model": "any"}
                providers[one["name"]] = resolve_inference(blueprint, chosen).provider
            except FleetError as error:
                survey["report"]["not_carried"].append(f"the key for {one['name']}: {error}")
        if not survey["migrated"]:
            survey["report"]["keys_to_the_gateway"] = list(providers)
        return providers
