"""`nemoclaw upload` and `nemoclaw download`."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.agent import STATE_PATH, Agent
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resource import Change
from ansible_collections.nemoclaw.fleet.plugins.module_utils.resources.copy import Download, Upload

from ..output import raise_for, say
from ..target import Target, with_target
from .session import require_ready

WORKSPACE = f"{STATE_PATH}/workspace"
force_option = click.option("--force", "-f", is_flag=True, help="Overwrite files that differ.")


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("dest", required=False)
@force_option
@with_target
def upload(target: Target, source: Path, dest: str | None, force: bool) -> None:
    """Copy a file or folder to DEST in the sandbox. Only what differs is sent, and nothing is deleted.

    A relative DEST is in the agent's workspace. With none, or one that ends in /, SOURCE keeps its name.
    """
    name = Path(os.path.abspath(source)).name
    path = posixpath.join(WORKSPACE, f"{dest}{name}" if dest and dest.endswith("/") else dest or name)
    path = posixpath.join(path, name) if dest == "." else path

    def send(_: str, agent: Agent) -> str:
        return _copy(Upload.of(require_ready(agent).cli, agent.name, source, posixpath.normpath(path)), force)

    _report(target, *target.each(send))


@click.command()
@click.argument("source")
@click.argument("dest", type=click.Path(), default=".")
@force_option
@with_target
def download(target: Target, source: str, dest: str, force: bool) -> None:
    """Copy a file or folder out of the sandbox, to DEST. Only plain files are written.

    A relative SOURCE is in the agent's workspace. If DEST is a folder, SOURCE goes into it under its own name.
    With -i, each host gets a folder of its own under DEST.
    """
    path = posixpath.normpath(posixpath.join(WORKSPACE, source))

    def fetch(host: str, agent: Agent) -> str:
        base = Path(dest, host) if target.inventory else Path(dest)
        into = target.inventory or dest.endswith("/") or base.is_dir()
        place = base / posixpath.basename(path) if into else base
        return _copy(Download.of(require_ready(agent).cli, agent.name, path, str(place)), force)

    _report(target, *target.each(fetch))


def _copy(copy: Upload | Download, force: bool) -> str:
    planned: Change | None = copy.plan()
    if planned is None:
        return f"{copy.folder} is up to date."
    if planned.before and not force:
        raise FleetError(
            f"This would overwrite {len(planned.before)} file(s) with other content, such as "
            f"{planned.before[0].rpartition(' ')[0]}. Nothing was copied. Add --force, or choose another place."
        )
    copy.converge()
    return f"Copied {len(planned.after)} file(s) to {copy.folder}."


def _report(target: Target, lines: dict[str, str], problems: dict[str, str]) -> None:
    for host, line in lines.items():
        say(target.prefix(host) + line)
    raise_for(problems)
