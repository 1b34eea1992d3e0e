"""An operator's decision on some of a sandbox's requests: approve, reject or revoke."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import FleetError
from ..policy.hosts import host_matches, pattern_problem
from ..printable import printable
from ..resource import Change, Resource
from .policy import LivePolicy, Policy
from .rules import Rule, approve, read_rules, reject

APPROVE, REJECT, REVOKE = "approve", "reject", "revoke"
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
            named = _DESTINATION.fullmatch(word)
            if not named or pattern_problem(named["host"].strip("[]")):
                raise FleetError(f"{word!r} names no request. Give its id, or its destination like example.com:443.")
            if verb == APPROVE and (not named["port"] or "*" in word):
                raise FleetError(f"To approve {word!r}, give one host and its port, like example.com:443, or an id.")

    def takes(self, rule: Rule) -> bool:
        return self.program in (None, rule.binary) and any(names(word, rule) for word in self.words)


def names(word: str, rule: Rule) -> bool:
    if _ID.fullmatch(word):
        return rule.id.startswith(word)
    named = _DESTINATION.fullmatch(word)
    if not (named and rule.destinations):
        return False
    return all(
        host_matches(named["host"], host) and int(named["port"] or port) == port for host, port in rule.destinations
    )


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

    @classmethod
    def read(cls, policy: Policy) -> Requests:
        return cls(read_rules(policy.cli, policy.name), policy.read())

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
        taken = [rule for rule in live.rules if self.choice.takes(rule)]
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
        return [rule for rule in self.chosen(live) if live.state(rule) in states[self.verb] and rule not in refused]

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
            if self.verb == REJECT or rule.status == "approved":  # Only a rejection lets a lapsed one be revived.
                reject(policy.cli, policy.name, rule, self.reason)
            if self.verb == APPROVE:
                approve(policy.cli, policy.name, rule)
        if self.verb == APPROVE and policy.sandbox["phase"] == "Ready":
            policy.wait_until_loaded()


def in_words(rule: Rule) -> str:
    return printable(f"{rule.binary} -> {rule.endpoints}")
