"""Checks a policy with no gateway: it must load, every rule must be able to grant, and every limit must hold."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from .clashes import clash_faults
from .endpoint_checks import endpoint_faults
from .faults import MOST_SHOWN, Fault, Location, Severity, describe, quoted, refuse
from .fields import POLICY, Document
from .normalise import normalise
from .section_checks import filesystem_faults, middleware_faults, process_faults
from .shapes import conform

_LARGEST_POLICY = 256 * 1024
_MOST_ENDPOINTS = 2000
# OpenShell sees the interpreter that runs these, never the script.
_INTERPRETERS = {
    **dict.fromkeys(("openclaw", "npm", "npx", "yarn", "pnpm"), "/usr/local/bin/node"),
    **dict.fromkeys(("pip", "pip3"), "/usr/bin/python3*"),
}


def accept_policy(policy: Mapping[str, Any], *, paths_settled: bool = False) -> Document:
    """A policy as someone typed it, checked and in normal form: `"443"` and `Enforce` are read as meant.

    With `paths_settled`, a sandbox or a blueprint has fixed the filesystem section, so its weaknesses are let pass.
    """
    tidy, misfits = conform(policy, POLICY)
    tidy = tidy or {}
    faults = part_faults(tidy, misfits) + list(whole_faults(tidy))
    if paths_settled:
        faults = [one for one in faults if (one.severity, one.at[:1]) != (Severity.INHERITED, ("filesystem_policy",))]
    refuse(
        "The policy",
        (
            f"{describe(fault.at)}: {fault.message}"
            + (f" The other is {describe(fault.other)}." if fault.other else "")
            for fault in faults
            if fault.severity is not Severity.WARNING
        ),
    )
    return normalise(tidy)


def part_faults(policy: Document, misfits: list[Fault]) -> list[Fault]:
    """The faults that a baseline or a preset has by itself. `policy` and `misfits` come from `conform`."""
    found = [*filesystem_faults(policy.get("filesystem_policy", {})), *process_faults(policy.get("process", {}))]
    for key, rule in policy.get("network_policies", {}).items():
        found += _rule_faults(("network_policies", key), rule)
    # A value that did not fit was left out. Saying also that it is missing would mislead.
    said = {fault.at[:length] for fault in misfits for length in (len(fault.at), len(fault.at) - _is_item(fault.at))}
    return misfits + [fault for fault in found if not any(fault.at[:n] in said for n in range(len(fault.at) + 1))]


def whole_faults(policy: Document) -> Iterator[Fault]:
    """The faults that arise between rules, and so only show once baseline and presets are merged."""
    endpoints = sum(len(rule.get("endpoints", [])) for rule in policy.get("network_policies", {}).values())
    if endpoints > _MOST_ENDPOINTS or _encoded_size(policy) > _LARGEST_POLICY:
        limits = f"{_MOST_ENDPOINTS} endpoints and {_LARGEST_POLICY // 1024} KiB"
        yield Fault((), f"the policy is too large: the limits are {limits}. Use fewer rules, or wildcards.")
        return
    yield from islice(clash_faults(policy), MOST_SHOWN)
    yield from middleware_faults(policy)


def _is_item(at: Location) -> bool:
    return len(at) > 1 and at[-2] in ("ports", "allowed_ips")


def _encoded_size(value: Any) -> int:
    """A little more than the size that the gateway measures."""
    if isinstance(value, dict):
        named = sum(len(key) + 4 for key, item in value.items() if isinstance(item, dict))
        return 4 + named + sum(map(_encoded_size, value.values()))
    if isinstance(value, list):
        return sum(map(_encoded_size, value))
    return 3 + len(str(value).encode())


def _rule_faults(at: Location, rule: Document) -> Iterator[Fault]:
    if str(at[-1]).startswith("_provider_"):
        yield Fault(at, "keys that start with _provider_ are OpenShell's own. Rename the rule.")
    if not rule.get("endpoints"):
        yield Fault((*at, "endpoints"), "none is listed, so the rule grants nothing. Add one, or remove the rule.")
    for index, endpoint in enumerate(rule.get("endpoints", [])):
        yield from endpoint_faults((*at, "endpoints", index), endpoint)
    yield from _program_faults((*at, "binaries"), [binary.get("path", "") for binary in rule.get("binaries", [])])


def _program_faults(at: Location, paths: list[str]) -> Iterator[Fault]:
    if not paths:
        yield Fault(
            at,
            "no program is named, so the rule grants nothing. "
            "Add `binaries: [{path: /usr/local/bin/node}]` for the agent, or the real path of another program.",
            Severity.INHERITED,
        )
    for index, path in enumerate(paths):
        if not path.startswith(("/", "**")) or posixpath.normpath(path) != path or "{{" in path:
            yield Fault((*at, index, "path"), f"{quoted(path)} matches no program. Write its real, absolute path.")
    interpreters = [_INTERPRETERS.get(posixpath.basename(path)) for path in paths]
    if paths and all(interpreters):
        message = (
            f"names only scripts, and OpenShell sees their interpreter, so it grants nothing. Add {interpreters[0]}."
        )
        yield Fault(at, message, Severity.WARNING)
