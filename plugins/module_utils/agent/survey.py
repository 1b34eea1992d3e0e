"""Reads everything about an agent that its owner can see, as far as possible at once."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..errors import FleetError
from ..ports import serves
from ..resource import concurrently
from ..resources.approval_mode import ApprovalMode
from ..resources.copy import Listing, list_in_sandbox
from ..resources.policy import LivePolicy
from ..resources.provider import LiveProvider
from ..resources.route import LiveRoute
from ..resources.sandbox import SETTLED, list_sandboxes, settled_sandbox
from ..resources.workspace import LiveWorkspace, Workspace
from ..versions import check_supported
from .agent import Agent
from .config import Config, LiveConfig
from .image import Image, LiveImage, can_fetch
from .lifecycle import AgentSandbox, Standing
from .telegram import LiveTelegram, Telegram
from .trust import Trust
from .volumes import Volumes


@dataclass(frozen=True)
class Survey:
    """The defaults describe a host that has nothing yet."""

    version: str = ""
    workspace: LiveWorkspace = None
    provider: LiveProvider = None
    route: LiveRoute = None
    image: LiveImage = None
    standing: Standing = field(default_factory=Standing)
    neighbours: list[str] = field(default_factory=list)
    volumes: list[str] = field(default_factory=list)
    config: LiveConfig = None
    trust: str | None = None
    policy: LivePolicy | None = None
    approval_mode: dict[str, Any] = field(default_factory=dict)
    telegram: LiveTelegram = field(default_factory=LiveTelegram)
    files: Listing = field(default_factory=dict)
    dashboard_serves: bool = (
        False  # One request proves both the forward and OpenClaw, and unlike an exec writes nothing.
    )


def survey(agent: Agent) -> Survey:
    cli = agent.cli
    found = concurrently(
        version=cli.version,
        around_sandbox=lambda: _around_sandbox(agent),
        provider=agent.provider().read,
        route=agent.route.read,
        image=Image(agent.runtime, agent.spec["image"]).read,
        telegram=Telegram(agent).read,
        dashboard_serves=lambda: serves(agent.spec["dashboard"]["port"], "/readyz"),
    )
    check_supported(found["version"])
    found.update(found.pop("around_sandbox"))
    sandbox = found.pop("sandbox")
    # Whatever is in a workspace proves that it is there.
    found["workspace"] = {"status": "Active"} if sandbox else Workspace(cli).read()
    found["standing"] = AgentSandbox(agent).standing(sandbox, found.pop("container"), found["image"])
    return Survey(**found)


def survey_without_gateway(agent: Agent) -> Survey:
    """Only the runtime can hold anything yet. If it is still to be set up, the plan is made again once it has been."""
    wanted = agent.spec["image"]
    try:
        found = _around_container(agent, None)
        image = Image(agent.runtime, wanted).read()
    except FleetError:
        return Survey(image=None if can_fetch(wanted) else {"Id": None})
    return Survey(image=image, volumes=found["volumes"], config=found["config"], trust=found.get("trust"))


def declared_files(agent: Agent) -> Listing:
    return {path.lstrip("/"): checksum for path, checksum in agent.spec["files"].items()}


def _files(agent: Agent) -> Listing:
    """The agent can spoil this read. That is for the files' own step to report, after the policy's has run."""
    try:
        return list_in_sandbox(agent.cli, agent.name, "/", declared_files(agent))
    except FleetError:
        return {}


def _around_sandbox(agent: Agent) -> dict[str, Any]:
    listed = list_sandboxes(agent.cli)
    sandbox = next((one for one in listed if one["name"] == agent.name), None)
    if sandbox and sandbox["phase"] not in SETTLED:
        sandbox = settled_sandbox(agent.cli, agent.name)
    reads: dict[str, Any] = {"around_container": lambda: _around_container(agent, sandbox)}
    if sandbox and sandbox["phase"] != "Error":
        reads["policy"] = agent.policy(sandbox).read
        reads["approval_mode"] = ApprovalMode(agent.cli, agent.name, agent.approval_mode).read
    if sandbox and sandbox["phase"] == "Ready" and agent.spec["files"]:
        reads["files"] = lambda: _files(agent)
    found = concurrently(**reads)
    found.update(found.pop("around_container"))
    return {**found, "sandbox": sandbox, "neighbours": [one["name"] for one in listed if one["name"] != agent.name]}


def _around_container(agent: Agent, sandbox: dict[str, Any] | None) -> dict[str, Any]:
    container = agent.runtime.container(sandbox) if sandbox else None
    reads: dict[str, Any] = {"volumes": Volumes(agent, container).read, "config": Config(agent, container).read}
    if agent.spec["ca"]:
        reads["trust"] = Trust(agent, container).read
    return {**concurrently(**reads), "container": container}
