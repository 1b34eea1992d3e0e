"""The proof that an agent answers: one real turn, repeated whenever anything that it rested on has changed."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass
from typing import Any

from ..errors import FleetError
from ..records import Record, fingerprint
from ..resource import concurrently
from ..resources.approval_mode import ApprovalMode
from ..resources.provider import LiveProvider
from ..resources.route import LiveRoute
from ..resources.sandbox import LiveSandbox, find_sandbox
from .agent import Agent
from .turn import ask, forget, wait_until_ready

QUESTION = "This is a set-up check. Use no tools. Reply with one short sentence that says you are ready."
# What the agent tries once it is up. Each must fail; the last line shows that the shell ran at all.
_CONFINEMENT_CHECK = """
for path in /var/tmp/.nemoclaw-check /etc/openclaw/.nemoclaw-check; do
  case " $* " in *" ${path%/*} "*) continue;; esac
  if (: > "$path") 2>/dev/null; then rm -f "$path"; echo "wrote to ${path%/*}"; fi
done
echo checked
"""


@dataclass(frozen=True)
class Grounds:
    """What a passed turn vouches for."""

    agent: Agent
    version: str
    sandbox: LiveSandbox
    provider: LiveProvider
    route: LiveRoute

    @classmethod
    def read(cls, agent: Agent) -> Grounds:
        found = concurrently(
            version=agent.cli.version,
            sandbox=lambda: find_sandbox(agent.cli, agent.name),
            provider=agent.provider().read,
            route=agent.route.read,
        )
        return cls(agent, **found)

    def describe(self) -> dict[str, Any]:
        return {
            "sandbox": self.sandbox and self.sandbox["id"],
            "config": fingerprint([self.agent.spec["config"], self.agent.spec["ca"]]),
            "provider": self.provider and [self.provider.id, self.provider.version],
            "route": self.route,
            "openshell": self.version,
        }

    @property
    def passed(self) -> bool:
        return self.agent.record("verified").load().get("grounds") == self.describe()


def key_has_passed(agent: Agent, provider: LiveProvider) -> bool:
    """A key belongs to the workspace, so any of its sandboxes can vouch for it."""
    proofs = [Record(path).load().get("keys", {}) for path in agent.cli.state_dir("sandboxes").glob("*/verified.json")]
    return provider is not None and any(proven.get(provider.id) == provider.version for proven in proofs)


def verify(agent: Agent) -> str:
    """Returns the agent's reply."""
    record, grounds = agent.record("verified"), Grounds.read(agent)
    keys = record.load().get("keys", {})
    record.save({"keys": keys})  # Until the turn passes, every run owes one.
    if not (grounds.sandbox and grounds.provider and grounds.route):
        raise FleetError(f"The agent {agent.name} lacks its sandbox, provider or route. Run the playbook again.")
    refreshed = time.monotonic() + route_lag(agent, grounds.sandbox)  # Sooner, the old key or model could pass.
    _check_policy_is_in_force(agent, grounds.sandbox)
    wait_until_ready(agent)
    _check_confinement(agent)
    time.sleep(max(0.0, refreshed - time.monotonic()))
    reply = trial_turn(agent)
    keys[grounds.provider.id] = grounds.provider.version
    record.save({"keys": keys, "grounds": grounds.describe(), "at": time.time()})
    return reply


def route_lag(agent: Agent, sandbox: LiveSandbox) -> float:
    """Seconds after which a sandbox has taken up a new route or key. Its supervisor fetches them on a timer."""
    container = agent.runtime.container(sandbox) if sandbox else None
    if container is None or not container.running:
        return 0
    return float(container.env.get("OPENSHELL_ROUTE_REFRESH_INTERVAL_SECS", 5)) + 0.5


def trial_turn(agent: Agent) -> str:
    """A turn in a conversation of its own, which the owner never sees."""
    session = f"nemoclaw-verify-{os.urandom(4).hex()}"
    try:
        return ask(agent, QUESTION, session)
    finally:
        forget(agent, session)


def _check_policy_is_in_force(agent: Agent, sandbox: dict[str, Any]) -> None:
    """A new sandbox turns Ready even if its policy failed to load, or a global one overrides it."""
    policy = agent.policy(sandbox)
    concurrently(overridden=policy.read, mode=ApprovalMode(agent.cli, agent.name, agent.approval_mode).plan)
    if sandbox["phase"] == "Ready":
        policy.wait_until_loaded()


def _check_confinement(agent: Agent) -> None:
    """Every user may write to /var/tmp, so only Landlock can be what refuses it."""
    writable = agent.live_policy().get("filesystem_policy", {}).get("read_write", [])
    exempt = ["/var/tmp"] if {"/var", "/var/tmp"} & set(writable) else []  # noqa: S108
    outcome = agent.cli.execute(agent.name, ["sh", "-c", _CONFINEMENT_CHECK, "sh", *exempt])
    # OpenShell now and then gives exit 1 for a short command that succeeded, so the last line is what counts.
    found = (outcome if outcome.text.endswith("checked\n") else agent.cli.checked(outcome)).text
    if "wrote to" in found or not found.endswith("checked\n"):
        raise FleetError(
            f"The sandbox's filesystem limits are not in force ({found.strip()[-200:]!r}). "
            "Use a kernel with Landlock, and `landlock: {compatibility: hard_requirement}` in the policy."
        )
