"""Resolves a verified blueprint and a host's variables into a spec: plain data, with no secret in it."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ansible.utils.vars import merge_hash

from ..module_utils.agent.backup_settings import backup_settings
from ..module_utils.errors import FleetError
from ..module_utils.names import check_name
from ..module_utils.options import check_limits, lifetime_seconds
from ..module_utils.policy.validate import accept_policy
from .blueprint.load import load_blueprint
from .blueprint.model import Blueprint
from .blueprint.render import is_preset_file, render_policy
from .blueprint.sources import is_remote
from .company_spec import blueprint_access
from .gifts_spec import host_folder_mounts, resolve_copies
from .image_spec import resolve_image
from .inference_spec import resolve_inference
from .sandbox_spec import company_authorities, sandbox_environment
from .telegram_spec import RULE, TelegramChannel, resolve_telegram

# Finds a file that the user named, as Ansible's `copy` would.
Locate = Callable[[str], str]
# Changing these would open the dashboard or the bot to others, or send inference round the route.
_RESERVED_SETTINGS = [("gateway", name) for name in ("mode", "bind", "port", "auth")] + [
    ("models", "providers"),
    ("channels", "telegram"),
]


@dataclass(frozen=True)
class Resolved:
    spec: dict[str, Any]
    keys: dict[str, str]  # The API keys on offer, by source, and the Telegram token.
    placeholder_key: str | None
    copies: list[dict[str, str]]
    notes: list[str]


def open_blueprint(inputs: dict[str, Any], locate: Locate) -> Blueprint:
    source = inputs["blueprint"]
    if source is not None and not is_remote(source):
        source = locate(source)
    return load_blueprint(source, inputs["blueprint_digest"], blueprint_access(inputs, locate))


def resolve(inputs: dict[str, Any], host_spec: dict[str, Any], locate: Locate) -> Resolved:
    """`inputs` are the role's variables, less their prefix, with the types that its argument spec gives them."""
    blueprint = open_blueprint(inputs, locate)
    blueprint.check_versions(host_spec["version"], inputs["ignore_version_bounds"])
    inference = resolve_inference(blueprint, inputs)
    presets = [locate(entry) if is_preset_file(entry) else entry for entry in inputs["presets"]]
    rendered = render_policy(blueprint, presets, inputs["never_allow"])
    check_limits(inputs["cpu"], inputs["memory"])
    lifetime_seconds(inputs["approval_lifetime"])
    name = blueprint.sandbox_name if inputs["sandbox_name"] is None else inputs["sandbox_name"]
    telegram = resolve_telegram(inputs, check_name(name, "nemoclaw_sandbox_name"))
    mounts = host_folder_mounts(inputs, host_spec)
    copies, files = resolve_copies(inputs, locate)
    config = merge_hash(inference.config, telegram.config) if telegram else inference.config
    spec = {
        "name": name,
        "workspace": check_name(inputs["workspace"], "nemoclaw_workspace"),
        "blueprint": {
            "version": blueprint.version,
            "digest": blueprint.digest,
            "openclaw": None if inputs["image"] else blueprint.openclaw_version,
        },
        "image": resolve_image(blueprint, inputs),
        "sandbox": {
            "command": blueprint.start_command,
            "cpu": inputs["cpu"],
            "memory": inputs["memory"],
            "env": sandbox_environment(inputs, inference.provider),
            "mounts": mounts,
        },
        "provider": inference.provider,
        "route": inference.route,
        "config": _with_settings(config, inputs["openclaw_settings"]),
        "validate_config": bool(inputs["openclaw_settings"]),
        "ca": company_authorities(locate(inputs["ca_file"])) if inputs["ca_file"] else None,
        "policy": _with_grants(rendered.policy, mounts, telegram),
        "files": files,
        "telegram": telegram.spec if telegram else None,
        "presets": rendered.presets,
        "approvals": {
            "lifetime": inputs["approval_lifetime"],
            "mode": inputs["approval_mode"],
            "never_allow": sorted({pattern.strip() for pattern in inputs["never_allow"]}),
        },
        "dashboard": {
            "port": _port(inputs["dashboard_port"] or blueprint.dashboard_port),
            "target_port": inference.config["gateway"]["port"],
            "token_generation": inputs["token_generation"],
        },
        "backup": backup_settings(inputs["backup_dir"], inputs["backup_keep"], inputs["backup_interval"]),
        "audit": {name: inputs[f"audit_{name}"] for name in ("days", "max_mb")},
        **{
            name: inputs[name]
            for name in ("state", "replace", "revoke_key", "upkeep", "start_timeout", "turn_timeout", "call_timeout")
        },
    }
    offered = {
        "given": inputs["api_key"],
        "environment": os.environ.get(inference.provider["variable"] or ""),
        "placeholder": inference.placeholder_key,
        "telegram": inputs["telegram_token"],
    }
    notes = blueprint.notes + rendered.notes + inference.notes
    return Resolved(spec, _clean_keys(offered), inference.placeholder_key, copies, notes)


def _with_grants(
    policy: dict[str, Any], mounts: list[dict[str, Any]], telegram: TelegramChannel | None
) -> dict[str, Any]:
    """The rendered policy, and what the host's folders and Telegram need besides."""
    grants: dict[str, Any] = {"network_policies": {RULE: telegram.rule}} if telegram else {}
    if mounts:
        grants["filesystem_policy"] = {"read_only": [mount["target"] for mount in mounts]}
    return accept_policy(merge_hash(policy, grants, list_merge="append_rp"), paths_settled=True) if grants else policy


def _clean_keys(offered: dict[str, Any]) -> dict[str, str]:
    keys = {source: str(key).strip() for source, key in offered.items() if key is not None and str(key).strip()}
    key = next(iter(keys.values()), "")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise FleetError("The API key holds a space, a line break or a character that no key has. Copy it again.")
    return keys


def _port(port: int) -> int:
    if not 1024 <= port <= 65535:
        raise FleetError(f"The dashboard cannot listen on port {port}. Set nemoclaw_dashboard_port to 1024 to 65535.")
    return port


def _with_settings(config: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    for section, name in _RESERVED_SETTINGS:
        given = settings.get(section, {})
        if not isinstance(given, dict) or name in given:
            raise FleetError(f"{section}.{name} is set by the role. Take it out of nemoclaw_openclaw_settings.")
    return dict(merge_hash(config, settings))
