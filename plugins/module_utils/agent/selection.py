"""How a day-two module finds a host's agents, and works on each without one failure hiding the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ..errors import FleetError
from ..printable import printable
from .agent import Agent, recorded_agents
from .owner import identity

SELECTION_OPTIONS: dict[str, Any] = {
    "state_dir": {"type": "path", "default": "/var/lib/nemoclaw"},
    "user": {"type": "str"},
    "workspace": {"type": "str"},
    "name": {"type": "str"},
}


def narrowing(params: dict[str, Any]) -> list[str | None]:
    return [params[part] or None for part in ("user", "workspace", "name")]


def selected_agents(params: dict[str, Any]) -> list[Agent]:
    return recorded_agents(params["state_dir"], *narrowing(params))


def for_each(agents: Iterable[Agent], work: Callable[[Agent], dict[str, Any]]) -> list[dict[str, Any]]:
    return [{**identity(agent), **attempt(partial(work, agent))} for agent in agents]


def attempt(work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    try:
        return work()
    except (FleetError, OSError) as error:
        return {"error": printable(" ".join(str(error).split()))}


def verdict(entries: list[dict[str, Any]]) -> dict[str, Any]:
    """The result of a module that set out to change each agent."""
    errors = [f"{one['name']}: {one['error']}" for one in entries if "error" in one]
    return {
        "agents": entries,
        "changed": any(one.get("diff") for one in entries),
        "diff": [diff for one in entries for diff in one.get("diff", [])],
        **({"failed": True, "msg": " ".join(errors)} if errors else {}),
    }
