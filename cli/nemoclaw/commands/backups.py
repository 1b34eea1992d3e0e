"""`nemoclaw backup`, `restore` and `destroy`: the verbs that work from a host's records, through a playbook each."""

from __future__ import annotations

import os
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.backup_store import is_backup_name
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError

from ..groups import with_runtime
from ..output import confirm, json_option, note, say, show_fields, show_json, yes_option
from ..playbook import Run
from ..target import Target, with_target
from ..variables import literal


@click.command()
@click.option("--list", "list_only", is_flag=True, help="List the backups, and take none.")
@click.option("--to", "dest", metavar="FOLDER", type=click.Path(file_okay=False), help="Keep a copy here too.")
@json_option
@with_target
def backup(target: Target, list_only: bool, dest: str | None, as_json: bool) -> None:
    """Take a verified backup of all of /sandbox, while the agent runs. The owner needs no sudo."""
    variables = {**_scope(target), "nemoclaw_backup_list": list_only}
    if dest:
        variables["nemoclaw_backup_dest"] = os.path.abspath(dest)
    if target.is_own:
        with_runtime(target.local_agent())
        variables["ansible_become"] = False
    run = target.play("backup", literal(variables), steps=False, sudo=not target.is_own)
    _report(target, run, "nemoclaw_backup", ["backups"] if list_only else ["backup", "copy"], as_json)


@click.command()
@click.argument("backup", default="latest")
@yes_option
@json_option
@with_target
def restore(target: Target, backup: str, yes: bool, as_json: bool) -> None:
    """Put BACKUP back: `latest`, a name from `nemoclaw backup --list`, or a file from any host.

    What it replaces is backed up first.
    """
    if os.path.isfile(backup):
        chosen = {"nemoclaw_restore_file": os.path.abspath(backup)}
    elif backup == "latest" or is_backup_name(backup):
        chosen = {"nemoclaw_restore": backup}
    else:
        raise FleetError(f"{backup} is neither a file nor a backup's name. `nemoclaw backup --list` shows the names.")
    scope = _confirmed(
        target, f"Replace the files and conversations of {{}} with those of {os.path.basename(backup)}?", yes
    )
    run = target.play("restore", literal({**scope, **chosen}))
    _report(target, run, "nemoclaw_restore", ["restored", "safety_backup", "reply"], as_json)


@click.command()
@yes_option
@json_option
@with_target
def destroy(target: Target, yes: bool, as_json: bool) -> None:
    """Remove the agent, its key and its services. A last verified backup is taken and kept, as are the answers."""
    run = target.play("remove", literal(_confirmed(target, "Remove {}, after a last backup?", yes)))
    _report(target, run, "nemoclaw_removal", ["backups", "kept"], as_json)
    note("To have it back: `nemoclaw onboard`, then `nemoclaw restore`.")


def _scope(target: Target) -> dict[str, Any]:
    """Left to themselves, these playbooks take every agent on a host."""
    if target.inventory:
        return {}
    agent = target.local_agent()
    return {
        "openshell_user": agent.host["user"],
        "nemoclaw_workspace": agent.spec["workspace"],
        "nemoclaw_sandbox_name": agent.name,
    }


def _confirmed(target: Target, question: str, yes: bool) -> dict[str, Any]:
    scope = _scope(target)
    if yes:
        target.limit = target.limit or ("all" if target.inventory else None)  # The playbooks ask for a choice.
        return scope
    if target.inventory:
        target.locate()
        names = [f"{one['spec']['name']} on {host['host']}" for host in target.located or () for one in host["agents"]]
        if not names:
            raise FleetError("No agent has been onboarded on these hosts.")
        # A host that wakes up meanwhile was not in the question.
        target.limit = ",".join(host["host"] for host in target.located or () if host["agents"])
    else:
        names = [scope["nemoclaw_sandbox_name"]]
    confirm(question.replace("{}", ", ".join(names), 1), False)
    return scope


def _report(target: Target, run: Run, module: str, shown: list[str], as_json: bool) -> None:
    results = sorted(
        (event.host, event.data) for event in run.events if event.action == module and "agents" in event.data
    )
    agents = [{"host": host, **agent} for host, result in results for agent in result["agents"]]
    if as_json:
        show_json(agents)
    for agent in () if as_json else agents:
        if target.inventory:
            say(f"{agent['host']}: {agent['name']}", bold=True)
        show_fields({name: agent[name] for name in shown if name in agent}, "  " * bool(target.inventory))
    run.check()
