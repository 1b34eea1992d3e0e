"""`nemoclaw migrate` and `nemoclaw eject`."""

from __future__ import annotations

import os
from typing import Any

import click

from .. import answers
from ..choices import Choices, with_choices
from ..converge import require_answers
from ..output import confirm, json_option, note, say, show_fields, show_json, yes_option
from ..playbook import Event, Run
from ..target import Target, with_target
from ..variables import dump, literal

dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")


@click.command()
@click.option("--from", "source", metavar="FOLDER", help="OpenClaw's state folder.  [default: ~/.openclaw]")
@dry_run_option
@click.option("--force", is_flag=True, help="Replace the conversations of an agent that exists, after a backup.")
@json_option
@with_choices
@with_target
def migrate(target: Target, choices: Choices, source: str | None, dry_run: bool, force: bool, as_json: bool) -> None:
    """Move the OpenClaw that is installed on this machine into a sandbox.

    It shows what can be carried, asks, and takes a verified snapshot. Conversations, workspace and skills go into the
    sandbox, and model keys to the gateway. The agent keeps its model, unless a flag names another.
    """
    if as_json and not (dry_run or choices.yes):
        raise click.UsageError("--json asks nothing, so it needs --dry-run or --yes.")
    lasting, saved = choices.variables(), target.saved
    if not target.inventory:
        if target.recorded():
            require_answers(target)
        source = source or os.environ.get("OPENCLAW_STATE_DIR")
        source = source and os.path.abspath(os.path.expanduser(source))
        lasting = {**choices.for_this_machine(target), "nemoclaw_state": "running"}
    once = {"nemoclaw_migrate_overwrite": force, **({"nemoclaw_migrate_from": source} if source else {})}
    # A variable that is given as None would beat the host's own model.
    given = {name: value for name, value in lasting.items() if value is not None or name in saved}
    variables = {**literal({**given, **once}), **choices.for_one_run()}
    if dry_run or not choices.yes:
        _report(target, target.play("migrate", variables, "--check", steps=False), as_json)
        if dry_run:
            return
        confirm("Stop the host's OpenClaw, and go on in a sandbox?", False)

    def save_when_surveyed(event: Event) -> None:
        if event.succeeded and "inference" in event.data and not target.inventory:
            adopted = {f"nemoclaw_{name}": value for name, value in event.data["inference"].items()}
            answers.save(literal({**lasting, **adopted}))

    _report(target, target.play("migrate", variables, listener=save_when_surveyed), as_json)
    note('\n`nemoclaw ask "Hello"` goes on with the conversation, and `nemoclaw eject` goes back.')


@click.command()
@dry_run_option
@click.option("--force", is_flag=True, help="Go ahead though the host's OpenClaw was used meanwhile, after a snapshot.")
@yes_option
@json_option
@with_target
def eject(target: Target, dry_run: bool, force: bool, yes: bool, as_json: bool) -> None:
    """Stop the sandbox, and give the host's OpenClaw the conversations and files made since the migration.

    The sandbox is kept, stopped. `nemoclaw destroy` removes it.
    """
    confirm("Take the agent out of its sandbox? It will have all your rights on the host again.", yes or dry_run)
    run = target.play("eject", {"nemoclaw_migrate_overwrite": force}, *["--check"] * dry_run, steps=not dry_run)
    if target.saved and not (run.rc or dry_run):
        answers.save({"nemoclaw_state": "stopped"})
    _report(target, run, as_json)


def _report(target: Target, run: Run, as_json: bool) -> None:
    ending = [event for event in run.events if event.task in ("Migration", "Ejection") and event.succeeded]
    reports: dict[str, dict[str, Any]] = {event.host: event.data["msg"] for event in ending}
    for host, report in reports.items() if not as_json else ():
        if (variables := report.pop("for_the_inventory", None)) and target.inventory:
            report["for_the_inventory"] = dump(variables)
        say(f"\n{host}" if target.inventory else "", bold=True)
        show_fields(report)
    if as_json:
        show_json([{"host": host, **report} for host, report in reports.items()])
    run.check()
