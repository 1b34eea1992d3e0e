"""Gives the role's variables their types. An INI inventory, `-e name=value` and AWX surveys all deliver text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.module_utils.common.validation import check_type_bool, check_type_dict, check_type_int, check_type_list

_TYPES: dict[Callable[[Any], Any], tuple[str, ...]] = {
    check_type_bool: ("ignore_version_bounds", "revoke_key", "upkeep"),
    check_type_dict: ("image_build_args", "openclaw_settings"),
    check_type_int: (
        "audit_days", "audit_max_mb", "backup_keep", "call_timeout", "context_window", "dashboard_port",
        "inference_timeout", "start_timeout", "token_generation", "turn_timeout",
    ),
    str: ("approval_lifetime", "cpu", "memory", "model", "sandbox_name", "workspace"),
}  # fmt: skip
_LISTS = ("image_packages", "never_allow", "no_proxy", "presets", "host_folders", "skills", "telegram_senders")


def typed(inputs: dict[str, Any]) -> dict[str, Any]:
    """The role's argument spec has already refused what cannot be converted, but it converts nothing."""
    inputs = dict(inputs)
    for convert, names in _TYPES.items():
        inputs.update({name: convert(inputs[name]) for name in names if inputs[name] is not None})
    for name in _LISTS:
        inputs[name] = [str(item).strip() for item in check_type_list(inputs[name] or []) if str(item).strip()]
    return inputs
