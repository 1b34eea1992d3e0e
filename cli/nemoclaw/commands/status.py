"""`nemoclaw status` and `nemoclaw list`."""

from __future__ import annotations

import time
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent, recorded_agents
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.owner import identity
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.status import agent_status
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.reports import status as fleet_report
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.reports.report import Answer, age

from .. import answers
from ..groups import with_runtime
from ..output import json_option, raise_for, say, show_fields, show_json, show_table
from ..target import Target, with_target

UNWELL = 3


def read_status(target: Target) -> dict[str, Any]:
    """The fleet report's data, for one machine too."""
    if target.is_own:
        answer = Answer(answers.HOST, [agent_status(with_runtime(target.local_agent()))])
        return fleet_report.build([answer], {"cache": "", "check_mode": True, "html_file": None}).data
    (result,) = target.play("status", {}, steps=False).check().results("nemoclaw_report").values()
    return dict(result["report"])


def is_well(host: dict[str, Any]) -> bool:
    as_declared = (one["health"] in ("healthy", one["state"]) and not one["problems"] for one in host["agents"])
    return bool(host["current"] and host["agents"] and all(as_declared))


@click.command()
@json_option
@with_target
def status(target: Target, as_json: bool) -> None:
    """Show the agent's health, model and access, as they are now. It calls no model.

    Exits with 3 if an agent is not in its declared state, or a host has none or cannot be read.
    """
    report = read_status(target)
    if as_json:
        show_json(report)
    elif target.is_own:
        _show_agent(report["hosts"][0]["agents"][0])
    else:
        rows = [row for host in report["hosts"] for row in fleet_report.rows(host, time.time())]
        show_table(fleet_report.COLUMNS, (row["cells"] for row in rows))
        for row in rows:
            for remark in row["attention"]:
                say(f"{row['label']}: {remark}", fg="yellow")
    if not all(map(is_well, report["hosts"])):
        click.get_current_context().exit(UNWELL)


def _show_agent(agent: dict[str, Any]) -> None:
    def requests(name: str) -> list[str]:
        return (
            ["unknown"]
            if agent[name] is None
            else [f"{one['destination']} for {one['program']}" for one in agent[name]]
        )

    backup = agent["last_backup"]
    fields = {
        "agent": f"{agent['name']} in workspace {agent['workspace']}",
        "health": agent["health"],
        "model": f"{agent['model'] or 'unknown'} at {agent['endpoint']}",
        "key": agent["key"] or "unknown",
        "presets": ", ".join(agent["presets"]),
        "approved": requests("approvals"),
        "waiting": requests("pending"),
        "backup": f"{age(time.time() - backup['taken_at'])} ago" if backup else "",
        "versions": f"OpenShell {agent['openshell'] or 'unknown'}, blueprint {agent['blueprint']['version']}",
    }
    show_fields({**fields, **({"attention": agent["attention"]} if agent["attention"] else {})})


@click.command("list")
@json_option
@with_target
def list_agents(target: Target, as_json: bool) -> None:
    """List the agents that are on record, every user's, as they were declared."""
    problems: dict[str, str] = {}
    if target.inventory:
        problems = target.locate().failures
        found = [(host["host"], one) for host in target.located or () for one in host["agents"]]
        rows = [_row(host, Agent(**one), one["spec"]["state"]) for host, one in found]
    else:
        here = recorded_agents(target.state_dir, None, target.workspace, target.name)
        rows = [_row(answers.HOST, agent, agent.state) for agent in here]
    if as_json:
        show_json(rows)
    elif rows:
        show_table(list(rows[0]), (list(row.values()) for row in rows))
    else:
        say("There is no agent. `nemoclaw onboard` sets one up.")
    raise_for(problems)


def _row(host: str, agent: Agent, state: str) -> dict[str, str]:
    return {"host": host, **identity(agent), "state": state, "model": agent.spec["route"]["model"]}
