"""`nemoclaw doctor`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.verification import trial_turn

from .. import answers
from ..output import json_option, say, show_json
from ..target import Target, with_target
from .status import UNWELL, read_status

_REMEDIES = {
    "stopped": "Run `nemoclaw start`.",
    "crashed": "Run `nemoclaw start`, which rebuilds it with its files.",
    "quarantined": "An administrator lifts that, with quarantine.yml.",
    "quarantine broken": "An administrator must run quarantine.yml again.",
    "not answering": "It may still be starting. If this lasts, see `nemoclaw logs`.",
}
_ONBOARD = "Run `nemoclaw onboard`, or ask whoever onboarded this host."


@dataclass(frozen=True)
class Check:
    host: str
    part: str
    passed: bool
    found: str
    remedy: str | None = None


@click.command()
@json_option
@with_target
def doctor(target: Target, as_json: bool) -> None:
    """Test gateway, sandbox, key and settings, then have the agent answer once. Exits with 3 if anything fails.

    On a machine with no agent yet, it makes onboarding's own checks of the host.
    """
    checks = _of_agents(target) if target.inventory or target.recorded() else [_of_new_host(target)]
    if as_json:
        show_json([asdict(check) for check in checks])
    for check in () if as_json else checks:
        say("ok    " if check.passed else "FAIL  ", fg="green" if check.passed else "red", nl=False)
        lines = f"{target.prefix(check.host)}{check.part}: {check.found}\n{check.remedy or ''}".strip()
        say(lines.replace("\n", "\n      "))
    if not all(check.passed for check in checks):
        click.get_current_context().exit(UNWELL)


def _of_new_host(target: Target) -> Check:
    # With no key, the plan would stop before it had shown what the host lacks.
    run = target.play("onboard", {"nemoclaw_api_key": "none-yet"}, "--check", steps=False)
    if run.rc and not run.failures:
        run.check()
    found = run.failures.get(answers.HOST, "it can take an agent; `nemoclaw onboard` sets one up")
    return Check(answers.HOST, "host", not run.rc, found)


def _of_agents(target: Target) -> list[Check]:
    hosts = read_status(target)["hosts"]
    checks = [check for host in hosts for check in _of_host(host)]
    up = [one["host"] for host in hosts if host["current"] for one in host["agents"] if _can_answer(one)]
    if up:
        target.limit = ",".join(up) if target.inventory else None
        replies, problems = target.each(lambda _, agent: trial_turn(agent))
        checks += [Check(host, "answer", True, reply) for host, reply in replies.items()]
        checks += [Check(host, "answer", False, problem) for host, problem in problems.items()]
    return sorted(checks, key=lambda check: check.host)


def _can_answer(agent: dict[str, Any]) -> bool:
    return agent["health"] in ("healthy", "unverified")


def _of_host(host: dict[str, Any]) -> Iterator[Check]:
    def check(part: str, passed: object, found: str, remedy: str) -> Check:
        return Check(host["host"], part, bool(passed), found, None if passed else remedy)

    if not (host["current"] and host["agents"]):
        yield check("host", False, host["error"] or "it has no agent", "" if host["error"] else _ONBOARD)
        return
    for agent in host["agents"]:
        unit = f"nemoclaw-gateway-{agent['user']}"
        found = f"OpenShell {agent['openshell']}" if agent["openshell"] else " ".join(agent["problems"])
        yield check("gateway", agent["openshell"], found, f"Run `sudo systemctl start {unit}`, and see its journal.")
        if not agent["openshell"]:
            continue
        health = agent["health"]
        running = _can_answer(agent) or health == "no key"
        yield check("sandbox", running, "running" if running else health, _REMEDIES.get(health, _ONBOARD))
        usable = agent["key"] in ("stored", "current")
        yield check("key", usable, agent["key"] or "unknown", "Give it again: `nemoclaw model --key-file FILE`.")
        odd = [f"drift in {one['resource']}" for one in agent["drift"] or ()] + agent["problems"]
        odd += ["a global policy overrides the declared one"] * bool(agent["global_policy"])
        yield check("settings", not odd, "; ".join(dict.fromkeys(odd)) or "as declared", _ONBOARD)
