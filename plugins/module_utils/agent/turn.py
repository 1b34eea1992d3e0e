"""Talks to the agent inside its sandbox."""

from __future__ import annotations

import json
from contextlib import suppress

from ..errors import FleetError
from ..printable import printable_lines
from ..process import Outcome, wait_for
from ..resources.sandbox import find_sandbox
from .agent import Agent

START_LOG = "/tmp/nemoclaw-start.log"  # noqa: S108
_PROBE = 'n=$2; until curl -sf -m 5 -o /dev/null "$1"; do [ $((n -= 1)) -gt 0 ] || exit 1; sleep 0.2; done'


def is_ready(agent: Agent, tries: int = 1) -> bool:
    url = f"http://127.0.0.1:{agent.spec['dashboard']['target_port']}/readyz"
    return agent.cli.execute(agent.name, ["sh", "-c", _PROBE, "sh", url, str(tries)], timeout=20).rc == 0


def wait_until_ready(agent: Agent) -> None:
    timeout = agent.spec["start_timeout"]

    def ready() -> bool:
        if is_ready(agent, tries=min(20, 4 * timeout)):
            return True
        sandbox = find_sandbox(agent.cli, agent.name)
        if sandbox is None or sandbox["phase"] in ("Error", "Stopped"):
            phase = sandbox["phase"] if sandbox else "gone"
            raise FleetError(f"The sandbox {agent.name} did not stay up ({phase}). Check its image, then run again.")
        return False

    if not wait_for(ready, timeout, interval=0.4):
        raise FleetError(
            f"OpenClaw was not ready in {agent.name} within {timeout} s.{_log_tail(agent)}\n"
            "If it is only slow, raise nemoclaw_start_timeout. If it is stuck, run once with nemoclaw_state=stopped."
        )


def ask(agent: Agent, message: str, session: str) -> str:
    """One turn in the conversation named `session`. The reply is the agent's own text, and never empty."""
    timeout = agent.spec["turn_timeout"]
    command = ["openclaw", "agent", "--agent", "main", "--session-key", session, f"--message={message}"]
    outcome = agent.cli.execute(agent.name, [*command, "--timeout", str(timeout), "--json"], timeout=timeout + 45)
    reply, fault = _read_turn(outcome)
    if reply:
        return _without_token(agent, reply)
    route = f"the model {agent.spec['route']['model']} at {agent.spec['provider']['endpoint']}"
    raise FleetError(
        f"The agent did not answer: {printable_lines(_without_token(agent, fault))}{_log_tail(agent)}\n"
        f"Check the key (nemoclaw_api_key replaces it), and that {route} can be reached from a container."
    )


def forget(agent: Agent, session: str) -> None:
    """A conversation that stays behind is no reason to fail a run, or to roll a sandbox back."""
    call = ["sessions.delete", "--params", json.dumps({"key": f"agent:main:{session}"}), "--json"]
    with suppress(FleetError):
        agent.cli.execute(agent.name, ["openclaw", "gateway", "call", *call])


def _read_turn(outcome: Outcome) -> tuple[str, str]:
    """The reply, or else what went wrong."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        answer = json.loads(outcome.stdout[(b"\n" + outcome.stdout).find(b"\n{") :])  # The agent's profile may print.
        if "error" in answer:
            return "", str(answer["error"]["message"])
        payloads = answer["result"]["payloads"]
        text = "\n".join(one.get("text") or "" for one in payloads).strip()
        # `sandbox exec` can lose the exit code of a command that has finished, so OpenClaw's own verdict counts.
        if answer["status"] == "ok" and not any(one.get("isError") for one in payloads):
            return text, "its reply was empty."
        return "", f"its reply was empty or an error. {text}"
    return "", f"exit {outcome.rc}: {outcome.message or 'no output'}"


def _log_tail(agent: Agent) -> str:
    outcome = agent.cli.execute(agent.name, ["tail", "-n", "6", START_LOG], timeout=20)
    tail = printable_lines(_without_token(agent, outcome.text.strip()))[-1500:]
    return f"\nThe end of {START_LOG} in the sandbox:\n{tail}" if outcome.rc == 0 and tail else ""


def _without_token(agent: Agent, text: str) -> str:
    token = agent.record("dashboard").load().get("token")
    return text.replace(token, "(token)") if token else text
