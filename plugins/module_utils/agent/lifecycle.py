"""An agent's sandbox: created, started, stopped, and rebuilt without losing its files."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ..errors import FleetError
from ..resource import Change, Resource
from ..resources.sandbox import LABEL, LiveSandbox, Sandbox, differing_settings, settled_sandbox
from ..runtime import Container
from .agent import Agent, plain
from .halt import halt
from .pause import files_lock, left_paused, resume


@dataclass(frozen=True)
class Standing:
    sandbox: LiveSandbox = None
    container: Container | None = None
    image_id: str | None = None  # Of the spec's image, if the host has it.
    made: dict[str, Any] = field(default_factory=dict)
    journal: dict[str, Any] = field(default_factory=dict)
    stillborn: bool = False  # In Error before the agent had ever answered.
    left_paused: bool = False


@dataclass
class AgentSandbox(Resource[Standing]):
    """`outdated` is the id of a sandbox to replace even though nothing about it differs."""

    agent: Agent
    outdated: str | None = None
    warnings: list[str] = field(default_factory=list)

    def read(self) -> Standing:
        agent = self.agent
        sandbox = settled_sandbox(agent.cli, agent.name)
        container = agent.runtime.container(sandbox) if sandbox else None
        return self.standing(sandbox, container, agent.runtime.inspect("image", agent.spec["image"]["reference"]))

    def standing(self, sandbox: LiveSandbox, container: Container | None, image: dict[str, Any] | None) -> Standing:
        made, journal = self.agent.record("made").load(), self.agent.record("replacement").load()
        failed = sandbox is not None and sandbox["phase"] == "Error"
        stillborn = failed and not self.agent.record("verified").load().get("keys")
        return Standing(
            sandbox, container, image["Id"] if image else None, made, journal, stillborn, left_paused(self.agent)
        )

    def may_replace(self, live: Standing) -> bool:
        """The opt-in protects a working agent. A first attempt that failed needs none."""
        return bool(self.agent.spec["replace"] != "never" or live.stillborn)

    def differing(self, live: Standing) -> list[str]:
        """The settings that only a new sandbox can take."""
        if live.sandbox is None:
            return []
        if LABEL + "confinement" not in (live.sandbox.get("labels") or {}):
            raise FleetError(
                f"The workspace {self.agent.cli.workspace} has a sandbox {self.agent.name} that we did not "
                "make. Choose another nemoclaw_sandbox_name or nemoclaw_workspace."
            )
        differing = differing_settings(live.sandbox, self.agent.settings)
        # An image that we build is known by its inputs. Any other is what its name now points to.
        moved = live.container and live.image_id not in (None, live.container.image_id)
        return differing or (["image"] if moved and not self.agent.spec["image"]["inputs"] else [])

    def refusal(self, live: Standing) -> str | None:
        """Why the run must fail, once it has made every change that it can."""
        differing = self.differing(live)
        if live.journal:  # The run finishes it, so what counts is the sandbox that it leads to.
            coming = live.journal["build"]["settings"]
            differing = [name for name, value in plain(self.agent.settings).items() if coming.get(name) != value]
        if not differing or self.may_replace(live) or self.agent.state == "quarantined":
            return None
        return (
            f"The sandbox {self.agent.name} has to be replaced to take its new {', '.join(differing)}, so it runs as "
            "before; every other change was made. To replace it, with its files carried over, set "
            "nemoclaw_replace=when_needed."
        )

    def compare(self, live: Standing) -> Change | None:
        state, sandbox = self.agent.state, live.sandbox
        before = sandbox and {"name": self.agent.name, "phase": sandbox["phase"]}
        after = {"name": self.agent.name, "phase": "Ready" if state == "running" else "Stopped"}
        if state == "quarantined":
            running = (sandbox and sandbox["phase"] == "Ready") or (live.container and live.container.running)
            return Change("sandbox", "stop", before, after) if running else None
        if live.journal:
            return Change("sandbox", "finish", before, after)
        if sandbox is None:
            return Change("sandbox", "create", None, {**after, **self.agent.settings})
        differing = self.differing(live)
        if self.may_replace(live) and (differing or sandbox["id"] == self.outdated):
            old = {name: live.made.get("settings", {}).get(name) for name in differing}
            new = {name: self.agent.settings[name] for name in differing}
            return Change(
                "sandbox", "replace", {**(before or {}), "id": sandbox["id"], **old}, {**after, "id": "(new)", **new}
            )
        if sandbox["phase"] == "Error":
            return Change("sandbox", "repair", before, after)
        if live.left_paused and before == after:
            return Change("sandbox", "resume", {**after, "paused": True}, after)
        return None if before == after else Change("sandbox", "start" if state == "running" else "stop", before, after)

    def apply(self, live: Standing, change: Change) -> None:
        agent = self.agent
        if live.left_paused and agent.state == "running":
            resume(agent)
        if change.action == "start":
            Sandbox(agent.cli, agent.name).start()
        elif change.action not in ("stop", "resume"):
            with files_lock(agent):
                self._build(live, change.action)
        if agent.state != "running":
            halt(agent)
        if change.action == "finish":
            self.converge()

    def _build(self, live: Standing, action: str) -> None:
        # A plan does without these.
        from .build import Build, as_made
        from .rebuild import finish_rebuild, rebuild

        agent = self.agent
        if action == "finish":
            self.warnings += finish_rebuild(agent, Build.wanted(agent) if self.may_replace(live) else None).warnings
        elif live.sandbox is None:
            wanted = Build.wanted(agent)
            wanted.check(agent)
            wanted.make(agent)
        else:
            old = Build.wanted(agent) if live.stillborn else as_made(agent, live.sandbox)
            new = Build.wanted(agent) if action == "replace" else old
            self.warnings += rebuild(agent, action, new, fallback=old).warnings
