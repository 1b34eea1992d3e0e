"""Tells operators' approvals apart from other edits of a live policy, and says which of them are over. Pure."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..policy.hosts import may_overlap
from .rules import Rule

_PROPOSED_FIELDS = {"host", "port", "protocol", "enforcement", "access", "rules", "deny_rules"}


@dataclass(frozen=True)
class Approval:
    """A rule that is both approved and live."""

    rule: Rule
    approved_at: float
    home: str  # The policy entry that holds it: one of its own, or one that OpenShell merged it into.
    merged_into: list[dict[str, Any]] | None  # The endpoints of that entry, unless it is its own.

    @property
    def line(self) -> str:
        return ascii(f"approved: {self.rule.binary} -> {self.rule.endpoints}")[1:-1]


@dataclass(frozen=True)
class Terms:
    """What an approval must meet to stay. With none given, it lasts as long as the sandbox."""

    not_before: float = 0
    never_allow: Collection[str] = ()
    only: Mapping[str, float] | None = None  # When an administrator granted each rule that may stay.
    revoked: Collection[str] = ()

    def forbids(self, host: str) -> bool:
        return any(may_overlap(pattern, host) for pattern in self.never_allow)

    def forbidden_hosts(self, policy: dict[str, Any]) -> list[str]:
        """The never-allowed hosts that a policy lets through. An endpoint with no host takes any name."""
        hosts = {one.get("host", "**") for entry in entries(policy).values() for one in entry.get("endpoints", [])}
        return sorted(filter(self.forbids, hosts))

    def keeps(self, approval: Approval, declared: dict[str, Any]) -> bool:
        rule = approval.rule
        return (
            approval.approved_at >= self.not_before
            and not any(self.forbids(host) for host, _ in rule.destinations)
            and (self.only is None or self.only.get(rule.id, -1) >= self.not_before)
            and rule.id not in self.revoked
            and find_home(rule, declared) is None  # Once exported to a preset, it is the preset that speaks.
            and approval.merged_into in (None, entries(declared).get(approval.home, {}).get("endpoints"))
        )


def entries(policy: dict[str, Any]) -> dict[str, Any]:
    return policy.get("network_policies") or {}


def find_home(rule: Rule, policy: dict[str, Any]) -> str | None:
    """The policy entry through which a rule is live. An approved rule has none once `policy set` has erased it."""
    for key, entry in sorted(entries(policy).items(), key=lambda item: item[0] != rule.name):
        reached = {
            (endpoint.get("host"), port)
            for endpoint in entry.get("endpoints", [])
            for port in endpoint.get("ports") or [endpoint.get("port")]
        }
        if rule.destinations and set(rule.destinations) <= reached and rule.binary in _programs(entry):
            return str(key)
    return None


def merged_into(rule: Rule, home: str, policy: dict[str, Any]) -> list[dict[str, Any]] | None:
    """OpenShell names an approval's own entry after its destination.

    One that it merged into a preset shares that preset's limits. Approved anew beside other endpoints, it would not.
    """
    own = home == rule.name and home.startswith("allow_")
    return None if own else list(entries(policy)[home]["endpoints"])


def without_approvals(live: dict[str, Any], declared: dict[str, Any], approvals: Iterable[Approval]) -> dict[str, Any]:
    """The live policy less what the approvals explain. Whatever then differs from the declared one is drift."""
    rest = copy.deepcopy(live)
    by_home: dict[str, list[Rule]] = {}
    for approval in approvals:
        by_home.setdefault(approval.home, []).append(approval.rule)
    for home, rules in by_home.items():
        entry = entries(rest)[home]
        approved = {rule.binary for rule in rules}
        if home in entries(declared):
            approved -= _programs(entries(declared)[home])
        elif not all(_was_proposed(endpoint, rules) for endpoint in entry["endpoints"]):
            continue
        entry["binaries"] = [binary for binary in entry["binaries"] if binary["path"] not in approved]
        if not entry["binaries"]:
            del entries(rest)[home]
    return rest


def _programs(entry: dict[str, Any]) -> set[str]:
    return {binary["path"] for binary in entry.get("binaries", [])}


def _was_proposed(endpoint: dict[str, Any], rules: list[Rule]) -> bool:
    """Whether an endpoint is just what was approved, judged by writing it the way `rule get` does."""
    protocol = endpoint.get("protocol", "L4")
    tags = ["L7 rest" if protocol == "rest" else protocol]
    tags += [f"access={endpoint['access']}"] if "access" in endpoint else []
    matchers = [("allow", one.get("allow", {})) for one in endpoint.get("rules", [])]
    matchers += [("deny", one) for one in endpoint.get("deny_rules", [])]
    tags += [f"{verb} {one.get('method', '*')} {one.get('path', '*')}" for verb, one in matchers]
    shown = f"{endpoint.get('host')}:{endpoint.get('port')} [{', '.join(tags)}]"
    return endpoint.keys() <= _PROPOSED_FIELDS and all(f", {shown}" in f", {rule.endpoints}" for rule in rules)
