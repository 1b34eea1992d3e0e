"""Stops an agent."""

from __future__ import annotations

from ..resources.sandbox import Sandbox, settled_sandbox
from .agent import Agent
from .pause import resume


def halt(agent: Agent) -> None:
    """End every process of the sandbox, in whatever phase it is, and keep its files."""
    if agent.state != "quarantined":
        resume(agent)  # So that it can shut down in good order.
    sandbox = settled_sandbox(agent.cli, agent.name)
    if sandbox and sandbox["phase"] == "Ready":
        Sandbox(agent.cli, agent.name).stop()
    container = agent.runtime.container(sandbox) if sandbox else None
    if container and container.running:
        agent.runtime.run("stop", container.id).check()
