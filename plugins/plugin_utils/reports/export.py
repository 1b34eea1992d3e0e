"""Turns approvals into a preset for review, and says what that widens."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import yaml

from ...module_utils.errors import FleetError
from ...module_utils.policy.hosts import address_of
from ...module_utils.records import fingerprint
from ..blueprint.policy_file import Draft
from ..blueprint.yaml_file import YamlFile
from .report import Data, Report, section, some

_AGENTS_OWN = ("/sandbox/", "/tmp/")  # noqa: S108


def add_export(report: Report, requests: list[Data], words: list[str], file: str | None) -> None:
    chosen = [one for one in requests if one["exported_by"] and one["state"] == "approved"]
    usable = [one for one in chosen if not one["obstacle"]]
    if unknown := [word for word in words if not any(word in one["exported_by"] for one in usable)]:
        report.refusal = f"No approval of {', '.join(unknown)} is in force and safe to export. See the list above."
        return
    path = Path(file or f"{_slug(usable[0]['destination'], '-')}.yaml").expanduser()
    rules, widens = _rules(usable), list(_widenings(usable))
    notice = "\n".join(textwrap.fill(line, 118, initial_indent="# - ", subsequent_indent="#   ") for line in widens)
    preset = {
        "preset": {"name": _slug(path.stem, "-"), "description": "Exported approvals."},
        "network_policies": rules,
    }
    text = f"---\n# Review this before use. It grants more than the approvals did:\n{notice}\n"
    text += yaml.safe_dump(preset, sort_keys=False)
    draft = Draft()
    draft.add_preset(YamlFile(str(path), text.encode()))
    draft.finish()
    if path.exists() and (not path.is_file() or path.read_bytes() != text.encode()):
        raise FleetError(f"{path} exists, and is left as it is. Set nemoclaw_export_file to a new file.")
    report.files[str(path)] = text
    report.data["export"] = {"file": str(path.absolute()), "widens": widens}
    report.lines += section(f"The preset {path} grants more than the approvals did:", widens)
    report.lines += section("Left out:", (f"{one['program']}: {one['obstacle']}" for one in chosen if one["obstacle"]))
    report.lines += ["", "Review it, add its path to nemoclaw_presets, and run onboard.yml."]


def _slug(text: str, joint: str) -> str:
    return re.sub(r"[^a-z0-9]+", joint, text.lower()).strip(joint)


def _rules(approvals: list[Data]) -> Data:
    """One rule for each endpoint, so that no program gains another's destination."""
    rules: Data = {}
    for one in sorted(approvals, key=lambda one: (one["destination"], one["program"])):
        for endpoint in one["endpoints"]:
            key = f"exported_{_slug(one['destination'], '_')[:40]}_{fingerprint(endpoint)[:6]}"
            binaries = rules.setdefault(key, {"endpoints": [endpoint], "binaries": []})["binaries"]
            if {"path": one["path"]} not in binaries:
                binaries.append({"path": one["path"]})
    return rules


def _widenings(approvals: list[Data]) -> Iterator[str]:
    agents = sorted({one["agent"] for one in approvals})
    endpoints = [endpoint for one in approvals for endpoint in one["endpoints"]]
    yield f"It applies to every agent that lists it, not only to {some(agents)}."
    yield "It does not end when the sandbox stops or an approval's time is up."
    if names := sorted({one["host"] for one in endpoints if not address_of(one["host"])}):
        yield f"{', '.join(names)} may then resolve to a private address, which an approval never reaches."
    if blind := sorted({one["host"] for one in endpoints if "protocol" not in one}):
        yield f"Requests to {', '.join(blind)} are not inspected, so uploads pass. Add rules to narrow that."
    if own := sorted({one["program"] for one in approvals if one["program"].startswith(_AGENTS_OWN)}):
        yield f"The agent can put any program at {', '.join(own)}."
