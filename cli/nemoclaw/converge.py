"""Changes what is declared for an agent, by running the onboarding playbook."""

from __future__ import annotations

from typing import Any

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError

from . import answers
from .output import note, raise_for
from .playbook import Event, Run
from .target import Target
from .variables import dump, literal


def require_answers(target: Target) -> None:
    """Without the variables that an agent was made from, a run would put it back to the defaults."""
    if target.inventory:
        return
    if not target.is_saved(agent := target.local_agent()):
        raise FleetError(
            f"{agent.name} was onboarded from an inventory, not with `nemoclaw onboard`, and that inventory decides "
            "this. Ask its administrator, or give it with -i."
        )


def existing_agents(target: Target) -> dict[str, str]:
    """Narrow a fleet to the hosts that have an agent, so that no verb but `onboard` makes one. Returns the others."""
    require_answers(target)
    agents, problems = target.agents() if target.inventory else ({answers.HOST: target.local_agent()}, {})
    for host, agent in agents.items():
        if agent.state == "quarantined":
            problems[host] = f"{agent.name} is quarantined. Only an administrator lifts that, with quarantine.yml."
    usable = [host for host in agents if host not in problems]
    if not usable:
        raise_for(problems)
    if target.inventory:
        target.limit = ",".join(usable)
    return problems


def converge(
    target: Target, lasting: dict[str, Any], once: dict[str, Any] | None = None, *, may_remove: bool = False
) -> Run:
    """`lasting` is saved on this machine, as soon as the plan has accepted it. `once` is for this run alone."""
    lasting = literal(lasting)

    def save_when_planned(event: Event) -> None:
        if event.action == "nemoclaw_plan" and event.succeeded and lasting and not target.inventory:
            answers.save(lasting)

    return target.play(
        "onboard", {**lasting, **(once or {}), "__nemoclaw_keep_agent": not may_remove}, listener=save_when_planned
    )


def change(target: Target, lasting: dict[str, Any], once: dict[str, Any] | None = None) -> None:
    problems = existing_agents(target)
    finish(target, converge(target, lasting, once), problems, lasting)


def finish(target: Target, run: Run, problems: dict[str, str], lasting: dict[str, Any]) -> None:
    if not (run.rc or any(event.status == "changed" for event in run.events)):
        note("Nothing had to change.")
    if target.inventory and (declared := {name: value for name, value in lasting.items() if value is not None}):
        note(f"The inventory is as it was, and its next run undoes this. To keep it, set:\n{dump(declared)}".strip())
    raise_for({**problems, **run.failures} if run.rc else problems)
    run.check()
