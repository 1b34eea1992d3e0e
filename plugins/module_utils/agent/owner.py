"""Lets root, or the owner, do something with the rights of an agent's owner."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..account import find_account, run_as
from ..errors import FleetError
from .agent import Agent


def as_owner(agent: Agent, work: Callable[[], Any]) -> Any:
    """The result must be plain data."""
    owner = find_account(agent.host["user"])
    if owner is None:
        raise FleetError(f"The account {agent.host['user']}, which owns {agent.name}, is gone. Run onboard.yml again.")
    return run_as(owner, work)


def identity(agent: Agent) -> dict[str, str]:
    return {"user": agent.host["user"], "workspace": agent.spec["workspace"], "name": agent.name}
