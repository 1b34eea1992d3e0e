"""The rules that OpenShell proposes when it denies a sandbox's request, and what operators decided on them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from ..openshell import OpenShell
from ..process import Outcome

UNREADABLE = "(unreadable)"
_COLOUR = r"(?:\x1b\[[0-9;]*m)*"
_LABEL = re.compile(rf"\n  {_COLOUR}(\w+:){_COLOUR} ")
_BOUNDARY = "\n\n  Chunk: "
_HEAD = re.compile(rf"(?P<id>.+)\n  Status: {_COLOUR}(?P<status>[a-z]+){_COLOUR}\n  Rule: (?P<name>.*)")
# OpenShell prints a program's path as it is, line breaks included, and prints it twice. The longest text that stands
# in both places is never shorter than the real path, so a path cannot pass for a plain one by imitating the labels.
_ONE_PROGRAM = re.compile(
    r"\n  Binary: (?P<binary>(?s:.*))\n  Confidence: (?s:.*)\n  Endpoints: (?P<endpoints>.*)"
    r"\n  Binaries: (?P=binary)(?P<rest>(\n  \w+: .*)*)"
)
_OTHER_PROGRAMS = re.compile(
    r"(?s:.*)\n  Endpoints: (?P<endpoints>.*)(\n  Binaries: (?P<binary>.*))?(?P<rest>(\n  \w+: .*)*)"
)


@dataclass(frozen=True)
class Rule:
    """One proposal. An agent chose its program's path and its destination: both are untrusted text."""

    id: str
    status: str
    name: str
    binary: str
    endpoints: str  # As OpenShell prints them: `host:port [L4]`, joined by commas.
    hits: int = 1
    last_seen: float = 0  # When it was last asked for or decided. OpenShell shows it from the second hit on.

    @property
    def destinations(self) -> list[tuple[str, int]]:
        return [(host, int(port)) for host, port in re.findall(r"(?:^|\], )(\S+):(\d+) \[", self.endpoints)]

    @property
    def oddity(self) -> str | None:
        """Why approving this would grant something other than what a reader sees."""
        if not (self.destinations and self.binary):
            return "it names no program or no destination"
        if not (self.binary + self.endpoints).isprintable():
            return "it holds control characters"
        if re.search(r"[*?\[{\\]", self.binary + "".join(host.strip("[]") for host, _ in self.destinations)):
            return "its program or host is a pattern, which would match others too"
        return None


def read_rules(cli: OpenShell, sandbox: str, status: str | None = None) -> list[Rule]:
    """The rules in one status, or all."""
    outcome = cli.must("rule", "get", sandbox, *(["--status", status] if status else []))
    if outcome.text.startswith("No network rules for sandbox"):
        return []
    # Colour is taken off the labels alone, as a path may hold the same codes.
    text = _LABEL.sub(r"\n  \1 ", outcome.stdout.decode(errors="replace"))
    header, *blocks = text.removesuffix("\n\n").split(_BOUNDARY)
    count = re.search(r"(\d+) chunks?\)$", header)
    if not count or int(count[1]) > len(blocks) or not text.endswith("\n\n"):
        raise outcome.unreadable()
    if int(count[1]) == len(blocks):
        return [_parse(block, outcome) for block in blocks]
    if status:
        return [rule for rule in read_rules(cli, sandbox) if rule.status == status]
    proposed = set(re.findall(r" proposed \[(\S+)\]", cli.must("rule", "history", sandbox).text))
    rules = _without_imitations(blocks, proposed, outcome)
    if len(rules) != int(count[1]):
        raise outcome.unreadable()
    return rules


def _without_imitations(blocks: list[str], proposed: set[str], outcome: Outcome) -> list[Rule]:
    """A path has imitated the start of a rule. Only the ids in the history, which shows no paths, start real ones."""
    claims = Counter(block[:8] for block in blocks)
    real: list[str] = []
    doubtful: set[str] = set()
    for block in blocks:
        if block[:8] in proposed and claims[block[:8]] == 1:
            real.append(block)
            continue
        if block[:8] in proposed:  # It copied a real id, so neither that rule nor the one before can be told apart.
            doubtful.update(one[:8] for one in [*real[-1:], block])
        if real:
            real[-1] += _BOUNDARY + block
    readable = [_parse(block, outcome) for block in real if block[:8] not in doubtful]
    return readable + [Rule(prefix, "pending", "", UNREADABLE, "") for prefix in sorted(doubtful)]


def _parse(block: str, outcome: Outcome) -> Rule:
    head = _HEAD.match(block)
    body = head and (_ONE_PROGRAM.fullmatch(block, head.end()) or _OTHER_PROGRAMS.fullmatch(block, head.end()))
    if not (head and body):
        raise outcome.unreadable()
    hits = re.search(r"Hits: (\d+)", body["rest"])
    seen = re.search(r"last seen (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\)", body["rest"])
    return Rule(
        id=head["id"],
        status=head["status"],
        name=head["name"],
        binary=body["binary"] or "",
        endpoints=body["endpoints"],
        hits=int(hits[1]) if hits else 1,
        last_seen=datetime.fromisoformat(f"{seen[1]}+00:00").timestamp() if seen else 0,
    )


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
        again = read_rules(cli, sandbox)
        if any((one.id, one.binary, one.destinations) == (rule.id, rule.binary, rule.destinations) for one in again):
            outcome = cli.call("rule", "approve", sandbox, "--chunk-id", rule.id)
    if outcome.rc and "ambiguity" in outcome.message:
        outcome.check("Another rule names this destination. Add the program to that rule's preset instead.")
    cli.checked(outcome)


def reject(cli: OpenShell, sandbox: str, rule: Rule, reason: str) -> None:
    cli.must("rule", "reject", sandbox, "--chunk-id", rule.id, f"--reason={reason}")
