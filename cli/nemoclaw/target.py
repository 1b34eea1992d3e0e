"""What a verb acts on: the user's own agent on this machine or, with -i, the agents of an inventory."""

from __future__ import annotations

import functools
import getpass
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent, recorded_agents
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError

from . import answers
from .output import raise_for
from .variables import literal

if TYPE_CHECKING:
    from pathlib import Path

    from .playbook import Event, Run

T = TypeVar("T")
STATE_DIR = "/var/lib/nemoclaw"
AT_ONCE = 10
_OPTIONS = [
    click.option("--name", metavar="SANDBOX", help="The agent, if there are several."),
    click.option("--workspace", metavar="NAME", help="Its workspace."),
    click.option("--inventory", "-i", multiple=True, type=click.Path(), help="Act on a fleet. It is never rewritten."),
    click.option("--limit", "-l", metavar="PATTERN", help="With -i: only these hosts."),
    click.option("--extra-vars", "-e", metavar="VARS", multiple=True, help="As for ansible-playbook: for this run."),
    click.option("--ask-become-pass", "-K", is_flag=True, help="With -i: ask for the hosts' sudo password."),
    click.option("--ask-vault-pass", "-J", is_flag=True, help="Ask for the vault's password."),
    click.option("--vault-password-file", type=click.Path(), help="Read the vault's password from a file."),
    click.option("--verbose", "-v", count=True, help="Show Ansible's own output. Repeat for more."),
]


@dataclass
class Target:
    name: str | None = None
    workspace: str | None = None
    inventory: tuple[str, ...] = ()
    limit: str | None = None
    extra_vars: tuple[str, ...] = ()
    ask_become_pass: bool = False
    ask_vault_pass: bool = False
    vault_password_file: str | None = None
    verbose: int = 0
    located: list[dict[str, Any]] | None = field(default=None, init=False, repr=False)

    @functools.cached_property
    def saved(self) -> dict[str, Any]:
        return {} if self.inventory else answers.load()

    @property
    def state_dir(self) -> str:
        return str(os.environ.get("NEMOCLAW_STATE_DIR") or self.saved.get("openshell_state_dir", STATE_DIR))

    @property
    def is_own(self) -> bool:
        """Whether the agent is this user's, on this machine, so that reading it takes neither Ansible nor sudo."""
        return (
            not self.inventory and os.geteuid() != 0 and self.saved.get("openshell_user") in (None, getpass.getuser())
        )

    def recorded(self) -> list[Agent]:
        """The agents on this machine that the options leave."""
        user = self.saved.get("openshell_user") or (getpass.getuser() if os.geteuid() else None)
        found = recorded_agents(self.state_dir, user, self.workspace, self.name)
        return [one for one in found if self.is_saved(one)] or found

    def is_saved(self, agent: Agent) -> bool:
        names = (self.saved.get("nemoclaw_workspace"), self.saved.get("nemoclaw_sandbox_name"))
        return names == (agent.spec["workspace"], agent.name)

    def local_agent(self) -> Agent:
        if found := self.recorded():
            return _only(found)
        if self.name or self.workspace:
            raise FleetError("You have no such agent on this machine. `nemoclaw list` shows the ones here.")
        raise FleetError("You have no agent on this machine. Run `nemoclaw onboard`, or give a fleet with -i.")

    def locate(self) -> Run:
        """Ask the hosts what they have on record, and keep that in `located`."""
        from .playbook import OWN_PLAYBOOKS

        run = self.play(OWN_PLAYBOOKS / "locate.yml", {"__nemoclaw_state_dir": self.state_dir}, steps=False)
        self.located = sorted((run if run.private else run.check()).private, key=lambda one: str(one["host"]))
        return run

    def agents(self) -> tuple[dict[str, Agent], dict[str, str]]:
        """By host: each agent, and for any other host why it has none."""
        if self.is_own:
            return {answers.HOST: self.local_agent()}, {}
        from .remote import RemoteAgent, Way

        agents: dict[str, Agent] = {}
        problems = self.locate().failures
        for one in self.located or ():
            ways = [Way(one["ssh"], one["login"], agent["host"]["user"], one["password"]) for agent in one["agents"]]
            try:
                agents[one["host"]] = _only(
                    [RemoteAgent(**agent, way=way) for agent, way in zip(one["agents"], ways, strict=True)]
                )
            except FleetError as error:
                problems[one["host"]] = str(error)
        return agents, problems

    def agent(self) -> Agent:
        """For a verb that can serve only one."""
        agents, problems = self.agents()
        if len(hosts := [*agents, *problems]) > 1:
            raise FleetError(f"This verb is for one host. Choose it with -l, from: {', '.join(sorted(hosts)[:20])}.")
        raise_for(problems)
        return next(iter(agents.values()))

    def each(self, work: Callable[[str, Agent], T]) -> tuple[dict[str, T], dict[str, str]]:
        """By host: what `work` gave, or why not. One host's failure does not stop the others."""
        agents, problems = self.agents()
        results: dict[str, T] = {}

        def attempt(host: str) -> None:
            try:
                results[host] = work(host, agents[host])
            except FleetError as error:
                problems[host] = str(error)

        if len(agents) == 1:
            attempt(*agents)
        else:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(AT_ONCE) as pool:
                list(pool.map(attempt, agents))
        return dict(sorted(results.items())), problems

    def prefix(self, host: str) -> str:
        return f"{host}: " if self.inventory else ""

    def play(
        self,
        playbook: str | Path,
        variables: dict[str, Any],
        *options: str,
        steps: bool = True,
        sudo: bool = True,
        listener: Callable[[Event], None] = lambda _: None,
    ) -> Run:
        """The caller judges the run. Text in `variables` must have been made literal, unless it is a template."""
        from .playbook import run_playbook
        from .progress import Progress

        progress = Progress(with_hosts=bool(self.inventory), with_steps=steps)

        def watch(event: Event) -> None:
            listener(event)
            if not self.verbose:
                progress.show(event)

        chosen = {"nemoclaw_sandbox_name": self.name, "nemoclaw_workspace": self.workspace}
        given = literal({**{name: value for name, value in chosen.items() if value}, **(self.become if sudo else {})})
        if not (self.inventory or self.saved):
            owner = {"openshell_user": getpass.getuser()} if os.geteuid() else {}
            given = {**answers.CONNECTION, "openshell_state_dir": self.state_dir, **owner, **given}
        try:
            return run_playbook(
                playbook,
                [*self._ansible_options(), *options],
                {**given, **variables},
                watch,
                own_config=not self.inventory,
                verbose=bool(self.verbose),
            )
        finally:
            progress.clear()

    def _ansible_options(self) -> list[str]:
        inventories = self.inventory or [answers.path() if self.saved else f"{answers.HOST},"]
        options = [f"--inventory={one}" for one in inventories] + [f"--extra-vars={one}" for one in self.extra_vars]
        options += [f"--limit={self.limit}"] if self.limit else []
        options += [f"--vault-password-file={self.vault_password_file}"] if self.vault_password_file else []
        return options + ["--ask-vault-pass"] * self.ask_vault_pass + ["-v"] * (self.verbose - 1)

    @functools.cached_property
    def become(self) -> dict[str, str]:
        """The variables that give Ansible root. Any password is asked for once."""
        from . import sudo

        if self.ask_become_pass:
            return {"ansible_become_password": click.prompt("sudo password", hide_input=True, err=True)}
        return {"ansible_become_password": sudo.ask_password()} if not self.inventory and sudo.needs_password() else {}


def _only(agents: list[Agent]) -> Agent:
    if not agents:
        raise FleetError("No agent has been onboarded here. Run `nemoclaw onboard`, or leave the host out with -l.")
    if len(agents) > 1:
        names = ", ".join(f"{one.name} in {one.spec['workspace']}" for one in agents)
        raise FleetError(f"There are several agents: {names}. Choose one with --name and --workspace.")
    return agents[0]


def require_running(agent: Agent) -> Agent:
    if agent.state == "quarantined":
        raise FleetError(f"{agent.name} is quarantined. Only an administrator lifts that, with quarantine.yml.")
    if agent.state != "running":
        raise FleetError(f"{agent.name} is {agent.state}. Run `nemoclaw start`.")
    return agent


def with_target(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that choose agents, and passes them on as `target`."""

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        target = Target(**{one.name: arguments.pop(one.name) for one in fields(Target) if one.init})
        if target.limit and not target.inventory:
            raise click.UsageError("--limit chooses among an inventory's hosts. Give the inventory with -i.")
        command(target=target, **arguments)

    for option in reversed(_OPTIONS):
        wrapped = option(wrapped)
    return wrapped
