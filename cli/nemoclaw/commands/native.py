"""`nemoclaw native`."""

from __future__ import annotations

import copy
import getpass
import json
import os
from typing import Any

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent import config
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.volume_files import write_file
from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.volumes import Volumes
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resource import Resource
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.provider import Secret
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.sandbox import Sandbox
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.workspace import Workspace

from ..choices import Choices, with_choices
from ..playbook import OWN_PLAYBOOKS
from ..script import Script, WrittenAgent, later
from ..target import Target, with_target
from ..variables import literal


@click.command()
@with_choices
@with_target
def native(target: Target, choices: Choices) -> None:
    """Print the plain openshell commands that make the same sandbox. Nothing is run.

    They need a running OpenShell gateway, and read the key from the variable that they name. What they make has no
    upkeep, backups or supervised dashboard, and the other verbs do not know of it.
    """
    variables = {**literal(choices.variables(None if target.inventory else target.saved)), **choices.for_one_run()}
    run = target.play(OWN_PLAYBOOKS / "resolve.yml", variables, steps=False, sudo=False).check()
    resolved = list(run.results("nemoclaw_resolve").values())
    if len(resolved) != 1:
        raise FleetError("This verb is for one host. Choose it with -l.")
    click.echo(native_script(resolved[0]))


def native_script(resolved: dict[str, Any]) -> str:
    spec, script = resolved["spec"], Script()
    _refuse_what_needs_the_roles(spec)
    host = {"user": resolved["user"] or getpass.getuser(), "runtime": resolved["runtime"]}
    agent = WrittenAgent(host, spec, script=script)
    variable = spec["provider"]["variable"] or "API_KEY"
    if placeholder := resolved["placeholder_key"]:
        script.command([], variables={"key": placeholder})
        script.lines.append(f'key="${{{variable}:-$key}}"')
    else:
        script.lines.append(f'key="${{{variable}:?Set it to your API key}}"')
    _image(agent, script, resolved)
    script.comment("Inference. The gateway holds the key, and the sandbox never sees it.")
    if spec["workspace"] != "default":
        _create(Workspace(agent.cli), None)
    _create(agent.provider(Secret.of(later("key"))), None)
    _create(agent.route, None)
    script.comment("The agent's state outlives the sandbox, and it cannot write its own config.")
    _create(Volumes(agent), [])
    script.lines.append("token=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \\n')")
    settings = copy.deepcopy(spec["config"])
    settings["gateway"]["auth"]["token"] = later("token")
    write_file(agent, "config", config.FILE, json.dumps(settings, indent=1).encode())
    script.comment("The sandbox, with its policy.")
    Sandbox(agent.cli, agent.name, settings=agent.settings, policy=spec["policy"]).create()
    _first_message(agent, script)
    return script.text


def _refuse_what_needs_the_roles(spec: dict[str, Any]) -> None:
    needs = {
        "a model on the host's loopback (name an address that a container can reach)": spec["provider"]["relay_port"],
        "nemoclaw_ca_file": spec["ca"],
        "Telegram": spec["telegram"],
        "nemoclaw_files and nemoclaw_skills": spec["files"],
    }
    if named := [name for name, used in needs.items() if used]:
        raise FleetError(
            f"Plain commands do not cover {' or '.join(named)}. Leave that out, or use `nemoclaw onboard`."
        )


def _create(resource: Resource[Any], absent: Any) -> None:
    if change := resource.compare(absent):
        resource.apply(absent, change)


def _image(agent: Agent, script: Script, resolved: dict[str, Any]) -> None:
    image, folder = agent.spec["image"], os.path.join(resolved["blueprint"], "image")
    if image["inputs"]:
        if not os.path.isdir(folder):
            raise FleetError("The image is built from the blueprint's folder. Unpack it, and name that folder instead.")
        script.comment("The image.")
        arguments = [f"--build-arg={name}={value}" for name, value in resolved["build_arguments"].items()]
        agent.runtime.run("build", "--tag", image["reference"], "--file", f"{folder}/Containerfile", *arguments, folder)
    elif "@" in image["reference"]:
        script.comment("The image.")
        agent.runtime.run("pull", image["reference"])


def _first_message(agent: Agent, script: Script) -> None:
    port, patience = agent.spec["dashboard"]["target_port"], agent.spec["start_timeout"]
    script.comment("Wait for OpenClaw, and say hello.")
    retry = ["--retry", str(patience), "--retry-delay", "1", "--retry-all-errors"]
    ready = ["curl", "-sf", "-o", "/dev/null", *retry, f"http://127.0.0.1:{port}/readyz"]
    agent.cli.execute(agent.name, ready, timeout=patience)
    hello = ["openclaw", "agent", "--agent", "main", "--message", "Hello"]
    agent.cli.execute(agent.name, hello, timeout=agent.spec["turn_timeout"])
