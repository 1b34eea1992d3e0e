"""`nemoclaw logs`."""

from __future__ import annotations

import json
import re
import subprocess

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.turn import START_LOG
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.openshell import clean_environment

from ..output import say
from ..target import Target, with_target
from .session import require_ready

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@click.command()
@click.option("--follow", "-f", is_flag=True, help="Go on printing new lines.")
@click.option("--lines", "-n", type=click.IntRange(1), default=50, show_default=True, help="How many to begin with.")
@click.option("--sandbox", "of_sandbox", is_flag=True, help="OpenShell's log: allowed and denied traffic, and faults.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each line.")
@with_target
def logs(target: Target, follow: bool, lines: int, of_sandbox: bool, as_json: bool) -> None:
    """Print OpenClaw's log, or the sandbox's."""
    agent = target.agent()
    if of_sandbox:
        argv = agent.cli.argv("logs", agent.name, "-n", str(lines), *["--tail"] * follow)
    else:
        tail = ["tail", "-n", str(lines), *["-F"] * follow, START_LOG]
        argv = require_ready(agent).cli.argv("sandbox", "exec", "-n", agent.name, "--no-tty", "--", *tail)
    token = agent.record("dashboard").load().get("token")
    with subprocess.Popen(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=clean_environment(),
        encoding="utf-8", errors="replace",
    ) as child:  # fmt: skip
        try:
            for raw in child.stdout or ():
                line = _COLOUR.sub("", raw.replace(token, "(token)") if token else raw).rstrip("\n")
                say(json.dumps({"source": "sandbox" if of_sandbox else "agent", "line": line}) if as_json else line)
        except BaseException:
            child.terminate()
            raise
    if child.returncode:
        raise FleetError(f"The log could not be read (exit {child.returncode}). `nemoclaw doctor` says what to do.")
