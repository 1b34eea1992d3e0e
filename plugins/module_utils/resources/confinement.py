"""The sections of a policy that take effect only when a sandbox starts. Pure."""

from __future__ import annotations

from typing import Any

SECTIONS = ("filesystem_policy", "landlock", "process")
# What the supervisor adds by itself to a policy that has network rules.
_ADDED_AT_START = {
    "read_only": {"/usr", "/lib", "/etc", "/app", "/var/log", "/proc", "/dev/urandom"},
    "read_write": {"/tmp"},  # noqa: S108
}


def confinement(policy: dict[str, Any]) -> dict[str, Any]:
    return {section: policy[section] for section in SECTIONS if section in policy}


def network_only(policy: dict[str, Any]) -> dict[str, Any]:
    return {section: value for section, value in policy.items() if section not in SECTIONS}


def carried_forward(declared: dict[str, Any], live: dict[str, Any]) -> dict[str, Any]:
    """The declared policy, with the live values of the sections that it leaves out and the supervisor's own paths."""
    wanted = {**confinement(live), **declared}
    if "filesystem_policy" in declared:
        paths = dict(declared["filesystem_policy"])
        listed = {path for access in _ADDED_AT_START for path in paths.get(access, [])}
        for access, usual in _ADDED_AT_START.items():
            added = [path for path in live.get("filesystem_policy", {}).get(access, []) if path in usual - listed]
            paths[access] = [*paths.get(access, []), *added]
        wanted["filesystem_policy"] = paths
    return wanted


def differing_sections(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    return [section for section in SECTIONS if _unordered(one.get(section)) != _unordered(other.get(section))]


def _unordered(section: dict[str, Any] | None) -> dict[str, Any]:
    return {name: set(value) if isinstance(value, list) else value for name, value in (section or {}).items() if value}
