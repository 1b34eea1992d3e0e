"""`nemoclaw onboard` and `nemoclaw plan`."""

from __future__ import annotations

import difflib
from itertools import count
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.verification import trial_turn
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.ports import can_bind

from .. import answers
from ..choices import Choices, blueprint_of, with_choices
from ..converge import converge, finish, require_answers
from ..output import json_option, note, say, show_fields, show_json
from ..playbook import Run
from ..questions import interview
from ..target import Target, with_target
from ..variables import dump, literal

DIFFERS = 3
_SHOWN = ("agent", "inference", "network")
_NEXT = """
  nemoclaw ask "Hello"    send it a message
  nemoclaw dashboard      chat in a browser
  nemoclaw approvals      see what it has asked to reach"""


@click.command()
@with_choices
@click.option("--force", is_flag=True, help="Take over an agent that was onboarded from an inventory.")
@with_target
def onboard(target: Target, choices: Choices, force: bool) -> None:
    """Set up OpenShell, the sandbox and the agent, and wait for the agent's first reply.

    On a terminal it asks for a profile, model, key and presets. With any of those as a flag, or --yes, it asks
    nothing. The answers, less the key, are saved as an inventory. Run it again to finish or to change something.
    """
    lasting, once = _prepare(target, choices, force)
    try:
        run = converge(target, lasting, once, may_remove=True)
    except KeyboardInterrupt:
        note("\nRun `nemoclaw onboard` again to finish.", nl=False)
        raise
    if target.inventory or not run.rc:
        _show_summaries(target, run)
    finish(target, run, {}, lasting)
    if not target.inventory:
        say(f"\nThe answers are in {answers.path()}. Next:{_NEXT}")


def _prepare(target: Target, choices: Choices, force: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The variables to keep, and those for this run."""
    if target.inventory:
        return choices.variables(), choices.for_one_run()
    own = target.recorded()
    if own and not force and not target.saved:
        raise FleetError(
            f"{own[0].name} was onboarded from an inventory, and these answers would replace what that declares. "
            "`nemoclaw status` and `nemoclaw ask` work as it is. To take it over, add --force."
        )
    if choices.should_ask:
        interview(choices, target.saved, own[0] if own else None)
    lasting = {**choices.for_this_machine(target), "nemoclaw_state": "running"}
    _ = target.become  # Someone who has no sudo is left with no answers.
    if not own:
        lasting = {**_free_dashboard_port({**target.saved, **lasting, **choices.settings}), **lasting}
        # There is no agent for a wrong answer to harm, and after any failure a rerun can offer these again.
        answers.save(literal(lasting))
        target.saved = answers.load()
    return lasting, choices.for_one_run()


def _free_dashboard_port(known: dict[str, Any]) -> dict[str, Any]:
    """An OpenClaw on the host, or another user's agent, may have the usual one."""
    usual = blueprint_of(known).dashboard_port
    if known.get("nemoclaw_dashboard_port") or can_bind("127.0.0.1", usual):
        return {}
    return {"nemoclaw_dashboard_port": next(port for port in count(usual + 100) if can_bind("127.0.0.1", port))}


def _show_summaries(target: Target, run: Run) -> None:
    ended = run.results("nemoclaw_summary")
    for host, planned in sorted(run.results("nemoclaw_plan").items()):
        if host in run.failures:
            continue
        shown = {name: planned["summary"][name] for name in _SHOWN if name in planned["summary"]}
        if reply := ended.get(host, {}).get("msg", {}).get("reply"):
            shown["reply"] = reply
        elif target.is_own and planned["facts"]["state"] == "running" and not planned["facts"]["revoked"]:
            shown["reply"] = trial_turn(Target(planned["spec"]["name"], planned["spec"]["workspace"]).local_agent())
        say(f"\n{host}" if target.inventory else "", bold=True)
        show_fields(shown)


@click.command()
@with_choices
@json_option
@click.option("--exit-code", is_flag=True, help=f"Exit with {DIFFERS} if anything would change.")
@with_target
def plan(target: Target, choices: Choices, as_json: bool, exit_code: bool) -> None:
    """Show what `nemoclaw onboard` would change, with the same flags. Nothing is changed or saved."""
    if not target.inventory and target.recorded():
        require_answers(target)
    variables = choices.variables() if target.inventory else choices.for_this_machine(target)
    run = target.play("onboard", {**literal(variables), **choices.for_one_run()}, "--check", steps=False)
    changes = {host: planned["changes"] for host, planned in sorted(run.results("nemoclaw_plan").items())}
    if as_json:
        show_json([{"host": host, **change} for host, listed in changes.items() for change in listed])
    else:
        for host, listed in changes.items():
            _show_changes(target.prefix(host), listed)
    run.check()
    if exit_code and any(changes.values()):
        click.get_current_context().exit(DIFFERS)


def _show_changes(prefix: str, changes: list[dict[str, Any]]) -> None:
    if not changes:
        say(f"{prefix}Nothing to change.")
    for change in changes:
        say(f"{prefix}{change['resource']}: {change['action']}", bold=True)
        if change["before"] is None:
            continue
        before, after = [dump(change[side]).splitlines() if change[side] else [] for side in ("before", "after")]
        for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
            if line[0] != "@":
                say(f"  {line[0]} {line[1:]}", fg="green" if line[0] == "+" else "red")
