"""An agent on another host, or of another account. The collection's code reaches it through ssh and sudo."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.openshell import OpenShell
from ansible_collections.nemoclaw.fleet.plugins.module_utils.process import run
from ansible_collections.nemoclaw.fleet.plugins.module_utils.records import Record

# The password goes ahead of the command's own input. If sudo has no use for it, it is skipped, up to this line.
_END = "end-of-password"
_SKIP_PASSWORD = f'while IFS= read -r line && [ "$line" != {_END} ]; do :; done; exec "$@"'


@dataclass(frozen=True)
class Way:
    """How to run a program as an agent's owner."""

    ssh: list[str] | None
    login: str
    owner: str
    password: str | None = field(default=None, repr=False)
    folder: str = field(default_factory=os.getcwd)  # The inventory's paths may be relative to it.

    def ssh_with(self, *options: str) -> list[str]:
        if self.ssh is None:
            raise FleetError("This verb reaches a host through OpenSSH. Set ansible_connection=ssh for it.")
        return [self.ssh[0], *options, *self.ssh[1:]] if self.ssh else []

    def command(self, argv: Sequence[str], terminal: bool = False) -> list[str]:
        """On a terminal, sudo asks for its password itself."""
        send_password = bool(self.password) and not terminal and self.login != self.owner
        if send_password:
            argv = ["sudo", "-S", "-p", "", "-H", "-u", self.owner, "sh", "-c", _SKIP_PASSWORD, "sh", *argv]
        elif self.login != self.owner:
            argv = ["sudo", *([] if terminal else ["-n"]), "-H", "-u", self.owner, *argv]
        if ssh := self.ssh_with("-t" if terminal else "-T"):
            argv = [*ssh, shlex.join(argv)]
        feed = ""
        if send_password:
            variable = f"NEMOCLAW_SUDO_{id(self)}"  # Not an argument, which other users can read.
            os.environ[variable] = str(self.password)
            feed = f'{{ printf "%s\\n" "${variable}" {_END}; cat; }} | '
        return ["sh", "-c", f'cd "$0" && {feed}exec "$@"', self.folder, *argv]


@dataclass(frozen=True, kw_only=True)
class RemoteOpenShell(OpenShell):
    way: Way

    def argv(self, *args: str) -> list[str]:
        return self.way.command(["env", "NO_GRAPHICS=1", "NO_COLOR=1", *super().argv(*args)])


@dataclass(frozen=True, kw_only=True)
class RemoteRecord(Record):
    """For reading only."""

    way: Way

    def load(self) -> dict[str, Any]:
        name = str(self.path.relative_to(Path.home()))
        read = ["sh", "-c", 'cd && if [ -e "$0" ]; then cat "$0"; else echo {}; fi', name]
        outcome = run(self.way.command(read)).check("Check that you may use sudo on that host.")
        try:
            return dict(json.loads(outcome.stdout))
        except ValueError:
            raise FleetError(f"The record ~{self.way.owner}/{name} is damaged. Move it aside and onboard.") from None


@dataclass(frozen=True, kw_only=True)
class RemoteAgent(Agent):
    way: Way

    @property
    def cli(self) -> OpenShell:
        return RemoteOpenShell(**vars(super().cli), way=self.way)

    @property
    def state(self) -> str:
        """As it was when the agent was located."""
        return str(self.spec["state"])

    def record(self, name: str) -> Record:
        return RemoteRecord(super().record(name).path, way=self.way)


def terminal_command(agent: Agent, *args: str) -> list[str]:
    """An `openshell` command that takes over the user's terminal."""
    argv = OpenShell.argv(agent.cli, *args)
    return agent.way.command(argv, terminal=True) if isinstance(agent, RemoteAgent) else argv
