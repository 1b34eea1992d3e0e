"""What an upgrade from one blueprint to another changes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ...module_utils.errors import FleetError
from ...module_utils.policy.access import access_lines
from ...module_utils.printable import spelled_out
from .model import Blueprint
from .policy_file import Draft
from .render import render_policy


def compare_blueprints(old: Blueprint, new: Blueprint) -> dict[str, list[str]]:
    """Changed lines by heading. A line starts with + for gained, - for lost, or ~ for a changed file."""
    sections = {"Access of every agent": _delta(*(access_lines(render_policy(b, []).policy) for b in (old, new)))}
    for name in sorted({*old.preset_paths, *new.preset_paths}):
        sections[f"Access with the preset {name}"] = _delta(_preset_lines(old, name), _preset_lines(new, name))
    sections["Settings"] = _delta(_setting_lines(old), _setting_lines(new))
    sections["Files"] = _delta(list(old.files), list(new.files)) + [
        f"~ {name}" for name, content in new.files.items() if old.files.get(name, content) != content
    ]
    return {heading: lines for heading, lines in sections.items() if lines}


def check_version_moved(old: Blueprint, new: Blueprint) -> None:
    if old.version == new.version and old.digest != new.digest:
        raise FleetError(f"The content changed, but the version is still {new.version}. Give it a new version.")


def _delta(before: list[str], after: list[str]) -> list[str]:
    lost, gained = sorted(set(before) - set(after)), sorted(set(after) - set(before))
    return [f"- {line}" for line in lost] + [f"+ {line}" for line in gained]


def _preset_lines(blueprint: Blueprint, name: str) -> list[str]:
    if name not in blueprint.preset_paths:
        return []
    draft = Draft()
    try:
        draft.add_preset(blueprint.yaml(blueprint.preset_paths[name]))
        return access_lines(draft.finish())
    except FleetError:
        return ["cannot be used; `nemoclaw blueprint check` says why"]


def _setting_lines(blueprint: Blueprint) -> list[str]:
    components = {name: part for name, part in blueprint.manifest["components"].items() if name != "policy"}
    rest = {name: value for name, value in blueprint.manifest.items() if name not in ("components", "version")}
    return list(_flattened({**rest, **components, "openclaw": blueprint.openclaw_version}, ""))


def _flattened(settings: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None:
            yield f"{spelled_out(prefix + name)}: {json.dumps(value)}"
