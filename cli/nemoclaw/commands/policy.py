"""`nemoclaw policy`: what the agent may reach."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.access import access_lines
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.normalise import normalise

from .. import answers
from ..choices import blueprint_of, preset_entries
from ..converge import converge, existing_agents, finish
from ..output import json_option, raise_for, say, show_json, show_table
from ..target import Target, with_target
from ..variables import literal
from .policy_render import render

presets_argument = click.argument("presets", nargs=-1, required=True, metavar="NAME_OR_FILE...")


@click.group(commands=[render])
def policy() -> None:
    """Show or change what the agent may reach."""


@policy.command()
@json_option
@with_target
def show(target: Target, as_json: bool) -> None:
    """Print the policy that is in force, approvals included."""

    def live(_: str, agent: Agent) -> dict[str, Any]:
        return dict(
            agent.cli.document("policy", "get", agent.name, "--full", "-o", "json", fields=["policy"])["policy"]
        )

    policies, problems = target.each(live)
    if as_json:
        show_json([{"host": host, "policy": document} for host, document in policies.items()])
    else:
        for host, document in policies.items():
            say("\n".join(target.prefix(host) + line for line in access_lines(normalise(document))))
    raise_for(problems)


@policy.command("list")
@json_option
@with_target
def list_presets(target: Target, as_json: bool) -> None:
    """List the presets, and which are on. With -i, those that are on."""
    if target.inventory:
        used, problems = target.each(lambda _, agent: agent.spec["presets"])
        rows = [{"host": host, "preset": name, "on": True} for host, names in used.items() for name in names]
    else:
        on, problems = [name for agent in target.recorded()[:1] for name in agent.spec["presets"]], {}
        names = sorted({*blueprint_of(target.saved).preset_paths, *on})
        rows = [{"host": answers.HOST, "preset": name, "on": name in on} for name in names]
    if as_json:
        show_json(rows)
    else:
        show_table(["preset", "on"], ([target.prefix(row["host"]) + row["preset"], "yes" * row["on"]] for row in rows))
    raise_for(problems)


@policy.command()
@presets_argument
@with_target
def add(target: Target, presets: tuple[str, ...]) -> None:
    """Turn presets on. The agent is not restarted."""
    _edit(target, lambda declared: list(dict.fromkeys([*declared, *preset_entries(presets)])))


@policy.command()
@presets_argument
@with_target
def remove(target: Target, presets: tuple[str, ...]) -> None:
    """Turn presets off."""

    def without(declared: list[str]) -> list[str]:
        gone = {*presets, *preset_entries(presets)}
        return [entry for entry in declared if entry not in gone and entry.lower() not in gone]

    _edit(target, without, must_match=presets)


def _edit(target: Target, edit: Callable[[list[str]], list[str]], must_match: tuple[str, ...] = ()) -> None:
    problems = existing_agents(target)
    if target.located is None:
        saved = target.saved.get("nemoclaw_presets") or []
        declared = {answers.HOST: preset_entries([saved]) if isinstance(saved, str) else saved}
    else:
        declared = {one["host"]: one["presets"] for one in target.located if one["host"] not in problems}
    on = sorted({entry for entries in declared.values() for entry in entries})
    # A mistyped name must not pass for access that has been closed.
    for word in must_match:
        if not {word, *preset_entries([word])} & {*on, *map(str.lower, on)}:
            raise FleetError(
                f"{word!r} is not among the presets that are on: {', '.join(on) or 'none'}. Name one of those."
            )
    wanted = {host: edit(entries) for host, entries in declared.items()}
    first = next(iter(wanted.values()))
    if all(entries == first for entries in wanted.values()):
        run, shown = converge(target, {"nemoclaw_presets": first}), first
    else:
        by_host = {
            "__nemoclaw_wanted": literal(wanted),
            "nemoclaw_presets": "{{ __nemoclaw_wanted[inventory_hostname] }}",
        }
        run, shown = converge(target, {}, by_host), ["(each host's own, with this change)"]
    finish(target, run, problems, {"nemoclaw_presets": shown})
