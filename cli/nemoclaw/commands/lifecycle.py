"""`nemoclaw start`, `stop` and `rebuild`."""

from __future__ import annotations

import click

from ..converge import change, converge, existing_agents, finish
from ..output import confirm, yes_option
from ..target import Target, with_target


@click.command()
@with_target
def start(target: Target) -> None:
    """Start the agent, or repair a sandbox that has crashed. It never lifts a quarantine."""
    change(target, {"nemoclaw_state": "running"})


@click.command()
@with_target
def stop(target: Target) -> None:
    """Stop the agent and keep its files. It stays stopped, through reboots too, until `nemoclaw start`."""
    change(target, {"nemoclaw_state": "stopped"})


@click.command()
@yes_option
@with_target
def rebuild(target: Target, yes: bool) -> None:
    """Replace the sandbox with a new one, and carry all of /sandbox over through a verified backup."""
    problems = existing_agents(target)
    where = f" on {target.limit}" if target.inventory else ""
    confirm(f"Replace the sandbox{where}? Work under way ends, and /tmp is lost.", yes)
    finish(target, converge(target, {}, {"nemoclaw_replace": "always"}), problems, {})
