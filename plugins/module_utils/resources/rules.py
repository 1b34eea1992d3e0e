"""The rules that OpenShell proposes when it denies a sandbox's request, and what operators decided on them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..openshell import OpenShell


@dataclass(frozen=True)
class Rule:
    """One proposal. An agent chose its program's path and its destination: both are untrusted text."""

    id: str
    status: str
    name: str
    binary: str
    endpoints: str  # As OpenShell prints them: `host:port [L4]`, joined by commas.
    hits: int = 1

    @property
    def destinations(self) -> list[tuple[str, int]]:
        return [(host, int(port)) for host, port in re.findall(r"(?:^|\], )(\S+):(\d+) \[", self.endpoints)]


def read_rules(cli: OpenShell, sandbox: str, status: str) -> list[Rule]:
    outcome = cli.must("rule", "get", sandbox, "--status", status)
    if outcome.text.startswith("No network rules for sandbox"):
        return []
    header, *blocks = outcome.text.split("\n\n  Chunk: ")
    count = re.search(r"(\d+) chunks?\)$", header)
    if not count or int(count[1]) != len(blocks) or not outcome.text.endswith("\n\n"):
        raise outcome.unreadable()
    rules = []
    for block in blocks:
        fields = dict(re.findall(r"^  (\w+): (.*)$", block, re.MULTILINE))
        if not {"Rule", "Endpoints"} <= fields.keys():
            raise outcome.unreadable()
        hits = re.match(r"\d+", fields.get("Hits", ""))
        identity = block.partition("\n")[0]
        rules.append(
            Rule(
                identity,
                status,
                fields["Rule"],
                fields.get("Binary", ""),
                fields["Endpoints"],
                int(hits[0]) if hits else 1,
            )
        )
    return rules


def decision_minutes(cli: OpenShell, sandbox: str) -> dict[str, int]:
    """When each rule was last decided, by the first eight characters of its id. OpenShell shows whole minutes."""
    outcome = cli.must("rule", "history", sandbox)
    decisions = re.findall(r"^  (\d+)d (\d\d):(\d\d) (?:approved|rejected) \[(\S+)\]", outcome.text, re.MULTILINE)
    if not decisions:
        raise outcome.unreadable()
    return {rule: int(days) * 86400 + int(hours) * 3600 + int(minutes) * 60 for days, hours, minutes, rule in decisions}


def approve(cli: OpenShell, sandbox: str, rule: Rule) -> None:
    outcome = cli.call("rule", "approve", sandbox, "--chunk-id", rule.id)
    # After 0.0.111, the first try after any change of policy only refreshes the proposal.
    if outcome.rc and "refetch and review again" in outcome.message:
        again = [one for status in ("pending", "rejected") for one in read_rules(cli, sandbox, status)]
        if any((one.id, one.binary, one.destinations) == (rule.id, rule.binary, rule.destinations) for one in again):
            outcome = cli.call("rule", "approve", sandbox, "--chunk-id", rule.id)
    cli.checked(outcome)


def reject(cli: OpenShell, sandbox: str, rule: Rule, reason: str) -> None:
    cli.must("rule", "reject", sandbox, "--chunk-id", rule.id, f"--reason={reason}")
