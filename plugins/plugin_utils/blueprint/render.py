"""The policy that a host gets: the baseline, plus presets, less what is never allowed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import Fault, Location, Severity, quoted
from ...module_utils.policy.fields import Document, endpoints_of
from ...module_utils.policy.hosts import check_never_allow, may_overlap
from ...module_utils.policy.shapes import suggestion
from .manifest import ADDITIONS_AT
from .model import Blueprint
from .policy_file import Draft, open_yaml
from .yaml_file import YamlFile

# OpenShell opens these by itself when a sandbox starts with network rules.
_ALWAYS_OPEN = ("/usr", "/lib", "/etc", "/var/log", "/proc", "/dev/urandom", "/tmp")  # noqa: S108
_FIRST_TCP = (
    "a running sandbox cannot take its first `tcp` endpoint, so no preset can bring one. "
    "Remove `protocol` (any traffic can pass through the proxy without it), or put the rule in the baseline."
)


@dataclass(frozen=True)
class RenderedPolicy:
    policy: Document
    presets: list[str]
    notes: list[str]


def is_preset_file(preset: str) -> bool:
    """Whether an entry of nemoclaw_presets is a path on the controller, not the name of a blueprint's preset."""
    return "/" in preset or preset.lower().endswith((".yaml", ".yml", ".json"))


def render_policy(blueprint: Blueprint, presets: Sequence[str], never_allow: Sequence[str] = ()) -> RenderedPolicy:
    """The order of `presets`, and repeats in it, make no difference."""
    never_allow = [str(pattern).strip() for pattern in never_allow]
    check_never_allow(never_allow)
    chosen = sorted({entry if is_preset_file(entry) else entry.lower() for entry in (str(p).strip() for p in presets)})
    draft = Draft()
    _add_baseline(draft, blueprint)
    created_with_tcp = bool(_tcp_endpoints(draft.policy))
    for preset in chosen:
        try:
            draft.add_preset(_open_preset(blueprint, preset))
        except FleetError as error:
            draft.errors.append(str(error))
    draft.report(_close(draft.policy, never_allow))
    if not created_with_tcp:
        draft.report(Fault((*at, "protocol"), _FIRST_TCP) for at in _tcp_endpoints(draft.policy))
    names = sorted({Path(preset).stem if is_preset_file(preset) else preset for preset in chosen})
    policy = draft.finish()
    return RenderedPolicy(policy, names, list(dict.fromkeys(draft.notes)))


def _add_baseline(draft: Draft, blueprint: Blueprint) -> None:
    inherited = "format" not in blueprint.manifest
    try:
        draft.add_policy(blueprint.yaml(blueprint.baseline_path), inherited=inherited)
    except FleetError as error:
        draft.errors.append(str(error))
    else:
        draft.report(_baseline_faults(draft.policy))
    additions = blueprint.component("policy").get("additions", {})
    draft.add_rules(blueprint.manifest_file, ADDITIONS_AT, additions, inherited=inherited)


def _baseline_faults(policy: Document) -> Iterator[Fault]:
    section = policy.get("filesystem_policy", {})
    listed = {path.rstrip("/") for path in section.get("read_only", []) + section.get("read_write", [])}
    if not listed:
        yield Fault(
            ("filesystem_policy",),
            "lists no path, so the baseline sets no limits on files. "
            "Add `read_only` and `read_write`, or use this file as a preset.",
        )
    elif missing := [path for path in _ALWAYS_OPEN if path not in listed]:
        message = f"leaves out {', '.join(missing)}, which OpenShell opens anyway once there is a rule. List them."
        yield Fault(("filesystem_policy",), message, Severity.WARNING)


def _tcp_endpoints(policy: Document) -> list[Location]:
    return [at for at, endpoint in endpoints_of(policy) if endpoint.get("protocol") == "tcp"]


def _open_preset(blueprint: Blueprint, preset: str) -> YamlFile:
    if is_preset_file(preset):
        return open_yaml(preset)
    if preset not in blueprint.preset_paths:
        choices = f"{suggestion(preset, blueprint.preset_paths)} " if blueprint.preset_paths else ""
        raise FleetError(
            f"There is no preset {quoted(preset)} in {blueprint.label}. {choices}For a file, give its path."
        )
    return blueprint.yaml(blueprint.preset_paths[preset])


def _close(policy: Document, never_allow: Sequence[str]) -> list[Fault]:
    """Takes out every endpoint that could reach a forbidden host. A policy cannot say "all of *.x but one"."""
    notes = []
    for at, endpoint in list(endpoints_of(policy)):
        host = endpoint.get("host", "")
        if pattern := next((pattern for pattern in never_allow if may_overlap(pattern, host)), None):
            message = f"{host or 'any host'} is left out, because nemoclaw_never_allow has {pattern}."
            notes.append(Fault(at, message, Severity.WARNING))
            rule = policy["network_policies"][at[1]]
            rule["endpoints"] = [other for other in rule["endpoints"] if other is not endpoint]
            if not rule["endpoints"]:
                del policy["network_policies"][at[1]]
    return notes
