"""A sandbox's live policy: the declared one, plus the approvals that still hold, and nothing else."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import FleetError
from ..openshell import OpenShell, json_file
from ..options import FOR_LIFE, UNTIL_STOP, lifetime_seconds
from ..policy.access import access_lines
from ..policy.normalise import normalise
from ..process import wait_for
from ..records import Record
from ..resource import Change, Resource, concurrently
from ..runtime import Runtime
from .approvals import Approval, Terms, find_home, merged_into, without_approvals
from .confinement import carried_forward, confinement, differing_sections
from .rules import Rule, approve, decision_minutes, read_rules, reject
from .sandbox import Sandbox


@dataclass(frozen=True)
class LivePolicy:
    document: dict[str, Any]
    version: int
    status: str
    load_error: str
    approved: list[Rule]  # As the gateway lists them, live or not.
    approvals: list[Approval]
    owed: list[Approval]  # Taken out by a run that died before it had put them back.
    terms: Terms
    created_with: dict[str, Any] | None  # Read only when the start-time sections differ.
    rewritten: bool  # Set again by hand since an approval, which drops the approvals' hidden limits.


@dataclass
class Policy(Resource[LivePolicy]):
    """`sandbox` is an entry of `sandbox list`."""

    cli: OpenShell
    sandbox: dict[str, Any]
    declared: dict[str, Any]
    lifetime: str = FOR_LIFE
    terms: Terms = field(default_factory=Terms)
    runtime: Runtime = field(default_factory=Runtime)

    @property
    def name(self) -> str:
        return str(self.sandbox["name"])

    @property
    def journal(self) -> Record:
        return self.cli.record("sandboxes", self.name, "approvals")

    def _get(self, *options: str) -> dict[str, Any]:
        fields = ["version", "status", "policy"]
        return self.cli.document("policy", "get", self.name, *options, "--base", "-o", "json", fields=fields)

    def _revision(self, version: int) -> dict[str, Any]:
        return self._get("--rev", str(version))

    def _latest(self) -> dict[str, Any]:
        effective = self._get()
        if effective.get("policy_source") == "global":
            raise FleetError(
                f"A global policy overrides the policy of {self.name}. "
                "Remove it with `openshell policy delete --global`, then run again."
            )
        return self._revision(effective["version"])

    def read(self) -> LivePolicy:
        found = concurrently(latest=self._latest, approved=lambda: read_rules(self.cli, self.name, "approved"))
        latest, approved = found["latest"], found["approved"]
        document = normalise(latest["policy"])
        journal = self.journal.load()
        if journal.get("sandbox") != self.sandbox["id"]:
            journal = {}
        homes = {rule: home for rule in approved if (home := find_home(rule, document))}
        minutes = decision_minutes(self.cli, self.name) if homes else {}
        noted = {entry["rule"]["id"]: entry for entry in journal.get("kept", [])}
        not_before = self._not_before() if homes or noted else 0
        approvals = []
        for rule, home in homes.items():
            decided = minutes.get(rule.id[:8], 0)
            if rule.id in noted and decided <= journal.get("finished_at", math.inf):
                approved_at = noted[rule.id]["approved_at"]  # The later decision was only our renewal.
            else:
                approved_at = self._approved_at(rule, decided, not_before, latest["version"])
            approvals.append(Approval(rule, approved_at, home, merged_into(rule, home, document)))
        lost = [] if "finished_at" in journal else sorted(noted.keys() - {rule.id for rule in homes})
        static = differing_sections(carried_forward(self.declared, document), document)
        return LivePolicy(
            document=document,
            version=latest["version"],
            status=latest["status"],
            load_error=latest.get("load_error", ""),
            approved=approved,
            approvals=approvals,
            owed=[Approval(**{**noted[one], "rule": Rule(**noted[one]["rule"])}) for one in lost],
            terms=replace(self.terms, not_before=not_before),
            created_with=normalise(self._revision(1)["policy"]) if static else None,
            rewritten=bool(homes)
            and self._rewritten(latest, min(minutes.get(rule.id[:8], 0) for rule in homes), minutes),
        )

    def _rewritten(self, revision: dict[str, Any], oldest_approval: int, minutes: dict[str, int]) -> bool:
        """Whether a revision since the oldest approval was made at a time when nobody decided anything."""
        decided = set(minutes.values())
        while (made := revision.get("created_at_ms", 0) / 1000) >= oldest_approval + 60:
            if not {made // 60 * 60, (made + 2) // 60 * 60} & decided:  # A decision is noted just after its revision.
                return True
            if revision["version"] == 1:
                break
            revision = self._revision(revision["version"] - 1)
        return False

    def _not_before(self) -> float:
        if self.lifetime != UNTIL_STOP:
            return max(self.terms.not_before, time.time() - lifetime_seconds(self.lifetime))
        container = self.runtime.container(self.sandbox)
        if container is None and self.sandbox["phase"] == "Ready":
            raise FleetError(f"{self.runtime.name} has no container for {self.name}. Name the gateway's own runtime.")
        return max(self.terms.not_before, container.started_at) if container and container.running else math.inf

    def _approved_at(self, rule: Rule, minute: int, limit: float, version: int) -> float:
        """The decision's minute; or, if the limit falls in that minute, the time of the revision that brought it."""
        if not minute <= limit < minute + 60:
            return minute
        since = float(minute)
        for number in range(version, 0, -1):
            revision = self._revision(number)
            if not find_home(rule, normalise(revision["policy"])):
                break
            since = revision.get("created_at_ms", 0) / 1000
            if since < limit:
                break
        return since

    def wanted(self, live: LivePolicy) -> dict[str, Any]:
        wanted = normalise(carried_forward(self.declared, live.document))
        if live.created_with is None:
            return {**wanted, **confinement(live.document)}
        if fixed := differing_sections(carried_forward(self.declared, live.created_with), live.created_with):
            raise FleetError(
                f"The policy changes {', '.join(fixed)}, which {self.name} took when it was created and cannot take "
                "live. Replace the sandbox, or leave those sections as they were."
            )
        return wanted

    def kept(self, live: LivePolicy) -> list[Approval]:
        return [one for one in live.approvals + live.owed if live.terms.keeps(one, self.declared)]

    def compare(self, live: LivePolicy) -> Change | None:
        wanted, kept = self.wanted(live), self.kept(live)
        rest = normalise(without_approvals(live.document, wanted, live.approvals))
        before = access_lines(rest) + sorted(one.line for one in live.approvals)
        after = access_lines(wanted) + sorted(one.line for one in kept)
        if rest != wanted or kept != live.approvals:
            return Change("policy", "update", before, after)
        if live.rewritten:
            return Change("policy", "update", [*before, "approved names may reach private addresses"], after)
        if live.status == "failed" or (live.status != "loaded" and self.sandbox["phase"] == "Ready"):
            return Change("policy", "load", [*before, f"not in force: {live.status} {live.load_error}"], after)
        return None

    def apply(self, live: LivePolicy, change: Change) -> None:
        if change.action == "update":
            self._replace(live)
        if self.sandbox["phase"] != "Ready":
            return
        self.wait_until_loaded()
        if live.created_with is not None:
            # A path that was added by hand stays open to the running processes until they start again.
            sandbox = Sandbox(self.cli, self.name)
            sandbox.stop()
            sandbox.start()
            if self.compare(restarted := self.read()):
                self._replace(restarted)
                self.wait_until_loaded()

    def _replace(self, live: LivePolicy) -> None:
        """Setting a document that holds approvals would drop their hidden limits, so each is approved anew."""
        kept = self.kept(live)
        journal = {"sandbox": self.sandbox["id"], "kept": [{**vars(one), "rule": vars(one.rule)} for one in kept]}
        self.journal.save(journal)
        for rule in live.approved:
            reject(self.cli, self.name, rule, "Withdrawn by nemoclaw.fleet")
        with json_file(self.wanted(live)) as path:
            outcome = self.cli.call("policy", "set", self.name, "--policy", path)
        faults = []
        for approval in kept:
            try:
                approve(self.cli, self.name, approval.rule)
            except FleetError as error:
                # The gateway turns down an approval that the new policy covers or contradicts. That only narrows.
                if not any(one.id == approval.rule.id for one in read_rules(self.cli, self.name, "rejected")):
                    raise
                if not any(sign in str(error) for sign in ("conflict", "ambigu", "already")):
                    faults.append(error)
        if faults:
            raise faults[0]
        self.journal.save({**journal, "finished_at": time.time()})
        self.cli.checked(outcome)

    def wait_until_loaded(self) -> None:
        version = self._get()["version"]
        wait_for(lambda: self._revision(version)["status"] != "pending", self.cli.timeout, interval=0.1)
        revision = self._revision(version)
        if revision["status"] in ("pending", "failed"):
            raise FleetError(
                f"The sandbox {self.name} did not load the policy ({revision['status']}): "
                f"{revision.get('load_error') or 'no answer in time'}. "
                f"Mend the policy, or see `openshell logs {self.name} --workspace {self.cli.workspace}`."
            )
