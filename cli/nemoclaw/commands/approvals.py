"""`nemoclaw approvals`."""

from __future__ import annotations

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.owner import identity
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.requests import decide, list_requests
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.decision import APPROVE, REJECT, REVOKE, Choice
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.reports.approvals import build
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.reports.report import Answer

from .. import answers
from ..groups import with_runtime
from ..output import json_option, raise_for, say, show_json
from ..target import Target, with_target
from ..variables import literal

_VERBS = (APPROVE, REJECT, REVOKE)


@click.command()
@click.argument("action", type=click.Choice(["list", *_VERBS]), default="list")
@click.argument("requests", nargs=-1, metavar="[HOST:PORT|ID]...")
@click.option("--program", metavar="PATH", help="Only this program's requests.")
@json_option
@with_target
def approvals(target: Target, action: str, requests: tuple[str, ...], program: str | None, as_json: bool) -> None:
    """List what the agent has asked to reach, or approve, reject or revoke requests. The owner needs no sudo.

    By default an approval lasts until the sandbox next stops. For good, use a preset: `nemoclaw policy add`.
    """
    if (action == "list") == bool(requests):
        raise click.UsageError("`list` takes no request, and the other actions take one or more.")
    choice = Choice(list(requests), program)
    if target.is_own:
        found = [_own_answer(with_runtime(target.local_agent()), action, choice)]
    else:
        found = _fleet_answers(target, action, choice)
    asked = {verb: choice.words if verb == action else [] for verb in _VERBS}
    report = build(found, {**asked, "check_mode": False, "export": [], "export_file": None})
    if as_json:
        show_json(report.data)
    else:
        say(report.text)
    raise_for({**report.data["not_read"], **report.failures})
    if report.refusal:
        raise FleetError(report.refusal)


def _own_answer(agent: Agent, action: str, choice: Choice) -> Answer:
    decisions = [{**one, "verb": action} for one in decide(agent, action, choice)] if choice.words else []
    return Answer(answers.HOST, [{**identity(agent), "decisions": decisions, "requests": list_requests(agent)}])


def _fleet_answers(target: Target, action: str, choice: Choice) -> list[Answer]:
    asked = {f"nemoclaw_{action}": choice.words, "nemoclaw_program": choice.program} if choice.words else {}
    run = target.play("approvals", literal(asked), steps=False)
    events = [event for event in run.events if event.action == "nemoclaw_approvals" and event.status != "started"]
    if not events:
        run.check()
    return [Answer.of(event.host, event.data) for event in sorted(events, key=lambda event: event.host)]
