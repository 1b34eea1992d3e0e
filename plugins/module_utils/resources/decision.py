"""An operator's decision on some of a sandbox's requests: approve, reject or revoke."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import FleetError
from ..policy.hosts import host_matches, pattern_problem
from ..printable import printable
from ..resource import Change, Resource
from .approvals import entries, find_home
from .policy import LivePolicy, Policy
from .rules import Rule, approve, read_rules, reject

APPROVE, REJECT, REVOKE = "approve", "reject", "revoke"
DONE = {APPROVE: "approved", REJECT: "rejected", REVOKE: "revoked"}
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f-]{27})?")
_DESTINATION = re.compile(r"(?P<host>\[.*\]|[^:]*)(:(?P<port>\d{1,5}))?")


@dataclass(frozen=True)
class Choice:
    """Requests as a person names them: by id, by `host:port`, or by host alone."""

    words: Sequence[str]
    program: str | None = None

    def check(self, verb: str) -> None:
        """To open access takes an exact destination. To close it, a host or a pattern is enough."""
        for word in self.words:
            if _ID.fullmatch(word):
                continue
            host, port = split_destination(word)
            if verb == APPROVE and (port is None or "*" in host):
                raise FleetError(f"To approve {word!r}, give one host and its port, like example.com:443, or an id.")

    def naming(self, rule: Rule) -> list[str]:
        """The words that name this request."""
        return [word for word in self.words if self.program in (None, rule.binary) and _names(word, rule)]


def split_destination(word: str) -> tuple[str, int | None]:
    named = _DESTINATION.fullmatch(word)
    if not named or pattern_problem(named["host"].strip("[]")) or named["host"] == "*":
        raise FleetError(
            f"{word!r} is not a destination. Write it like example.com:443, example.com or **.example.com, "
            "with no scheme or path."
        )
    return named["host"].strip("[]"), int(named["port"]) if named["port"] else None


def _names(word: str, rule: Rule) -> bool:
    if _ID.fullmatch(word):
        return rule.id.startswith(word)
    pattern, wanted_port = split_destination(word)
    fits = [host_matches(pattern, host) and wanted_port in (None, port) for host, port in rule.destinations]
    return bool(fits) and all(fits)


def obstacle(rule: Rule, policy: Policy) -> str | None:
    """Why a request may not be approved."""
    if any(policy.terms.forbids(host) for host, _ in rule.destinations):
        return "its host is never allowed"
    return rule.oddity


@dataclass(frozen=True)
class Requests:
    """Every request of a sandbox, and the policy that shows which approvals are really in force."""

    rules: list[Rule]
    policy: LivePolicy
    ending: set[str]  # The ids of approvals that are in force, but no longer meet the terms.

    @classmethod
    def read(cls, policy: Policy) -> Requests:
        live = policy.read()
        ending = {one.rule.id for one in live.approvals if not live.terms.keeps(one, policy.declared)}
        return cls(read_rules(policy.cli, policy.name), live, ending)

    def state(self, rule: Rule) -> str:
        """`lapsed` is an approval that a later `policy set` erased. OpenShell still calls it approved."""
        in_force = any(approval.rule.id == rule.id for approval in self.policy.approvals)
        return "lapsed" if rule.status == "approved" and not in_force else rule.status


@dataclass
class Decision(Resource[Requests]):
    policy: Policy
    verb: str
    choice: Choice
    reason: str = "Rejected by an administrator"

    def read(self) -> Requests:
        return Requests.read(self.policy)

    def chosen(self, live: Requests) -> list[Rule]:
        taken = [rule for rule in live.rules if self.choice.naming(rule)]
        if self.verb != APPROVE:
            return taken
        # Approving a destination for those who wait on it must not revive a program that was turned down.
        waiting = {place for rule in taken if rule.status != "rejected" for place in rule.destinations}
        return [
            rule
            for rule in taken
            if rule.status != "rejected"
            or not waiting.intersection(rule.destinations)
            or any(rule.id.startswith(word) for word in self.choice.words)
        ]

    def refused(self, live: Requests) -> dict[Rule, str]:
        if self.verb == APPROVE:
            return {rule: why for rule in self.chosen(live) if (why := obstacle(rule, self.policy))}
        in_force = [rule for rule in self.chosen(live) if live.state(rule) == "approved"]
        return dict.fromkeys(in_force if self.verb == REJECT else [], "it is approved, so revoke it")

    def due(self, live: Requests) -> list[Rule]:
        states = {APPROVE: ("pending", "rejected", "lapsed"), REJECT: ("pending", "lapsed"), REVOKE: ("approved",)}
        refused = self.refused(live)
        renewed = live.ending if self.verb == APPROVE else ()
        return [
            rule
            for rule in self.chosen(live)
            if (live.state(rule) in states[self.verb] or rule.id in renewed)
            and rule not in refused
            and not (self.verb == APPROVE and find_home(rule, self.policy.declared))  # It needs no approval.
        ]

    def compare(self, live: Requests) -> Change | None:
        due = self.due(live)
        before = [f"{live.state(rule)}: {in_words(rule)}" for rule in due]
        after = [f"{'approved' if self.verb == APPROVE else 'rejected'}: {in_words(rule)}" for rule in due]
        return Change("rule", self.verb, before, after) if due else None

    def apply(self, live: Requests, change: Change) -> None:
        policy, due = self.policy, self.due(live)
        if self.verb == REVOKE:
            # `rule reject` alone would leave an approval that OpenShell merged into an entry of another name.
            replace(policy, terms=replace(policy.terms, revoked=[rule.id for rule in due])).converge()
            return
        for rule in due:
            if self.verb == REJECT or rule.status == "approved":  # Only a rejection lets one be approved anew.
                reject(policy.cli, policy.name, rule, self.reason)
            if self.verb == APPROVE:
                approve(policy.cli, policy.name, rule)
        if self.verb == APPROVE and policy.sandbox["phase"] == "Ready":
            policy.wait_until_loaded()


def brief(rule: Rule) -> dict[str, Any]:
    return {
        "id": printable(rule.id),
        "destination": printable(", ".join(f"{host}:{port}" for host, port in rule.destinations) or "(unknown)"),
        "program": printable(rule.binary),
        "access": printable(rule.endpoints),
    }


def presumed_declared(live: LivePolicy, revoking: Choice) -> dict[str, Any]:
    """For a sandbox with no declared policy on record: the live one, less the programs that approvals added."""
    declared = copy.deepcopy(live.document)
    for approval in live.approvals:
        entry = entries(declared).get(approval.home, {})
        others = [one for one in entry.get("binaries", []) if one["path"] != approval.rule.binary]
        if others:
            entry["binaries"] = others
        elif approval.merged_into is None or revoking.naming(approval.rule):
            entries(declared).pop(approval.home, None)
    return declared


def in_words(rule: Rule) -> str:
    return printable(f"{rule.binary} -> {rule.endpoints}")
