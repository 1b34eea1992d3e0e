"""`nemoclaw model`."""

from __future__ import annotations

from typing import IO, Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent

from ..output import json_option, raise_for, say, show_json
from ..target import Target, with_target


@click.command()
@click.argument("model", required=False)
@click.option("--profile", metavar="NAME", help="Move to another of the blueprint's profiles.")
@click.option("--endpoint", metavar="URL", help="Move to another API.")
@click.option(
    "--key-file", type=click.File(encoding="utf-8-sig", errors="replace"), help="A file with a new API key, or -."
)
@json_option
@with_target
def model(
    target: Target,
    model: str | None,
    profile: str | None,
    endpoint: str | None,
    key_file: IO[str] | None,
    as_json: bool,
) -> None:
    """Show the agent's model, or switch to MODEL. A switch restarts nothing, and is proved by one turn."""
    if model or profile or endpoint or key_file:
        from ..choices import Choices, read_key
        from ..converge import change

        choices = Choices(profile, model, endpoint, read_key(key_file))
        change(target, choices.variables(None if target.inventory else target.saved), choices.for_one_run())
    routes, problems = target.each(_route)
    if as_json:
        show_json([{"host": host, **route} for host, route in routes.items()])
    else:
        for host, route in routes.items():
            say(f"{target.prefix(host)}{route['model'] or 'No model'} at {route['endpoint'] or 'another endpoint'}")
    raise_for(problems)


def _route(_: str, agent: Agent) -> dict[str, Any]:
    live, declared = agent.route.read() or {}, agent.spec["provider"]
    ours = live.get("provider") == declared["name"]
    return {"model": live.get("model"), **{name: declared[name] if ours else None for name in ("endpoint", "profile")}}
