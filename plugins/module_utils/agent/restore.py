"""Puts a backup back, on the host that took it or on another. Runs as the owner."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..printable import printable
from ..resources.approval_mode import ApprovalMode
from ..resources.sandbox import settled_sandbox
from .agent import Agent
from .backup_archive import verify
from .backup_store import backup_folder, is_backup_name, list_backups, usable_backups
from .build import as_made
from .halt import halt
from .key import revocation_record
from .lifecycle import AgentSandbox
from .pause import files_lock
from .rebuild import rebuild
from .verification import verify as verify_answer

LATEST = "latest"


def choose_backup(agent: Agent, wanted: str) -> Path:
    offered = list_backups(agent)
    if wanted == LATEST:
        if usable := usable_backups(agent):
            return Path(usable[-1]["path"])
    elif is_backup_name(name := Path(wanted).name) and (backup_folder(agent) / name).exists():
        return backup_folder(agent) / name
    names = ", ".join(one["name"] for one in offered[-20:]) or "none"
    raise FleetError(
        f"There is no backup {wanted!r} in {backup_folder(agent)}. It has: {names}. "
        "Name one in nemoclaw_restore, or give a file on the controller in nemoclaw_restore_file."
    )


def restore(agent: Agent, backup: Path) -> dict[str, Any]:
    """The agent gets a new sandbox, made as the present one was, with the backup's files and no others."""
    with agent.cli.lock(), files_lock(agent):
        manifest = verify(backup)
        lifecycle = AgentSandbox(agent)
        lifecycle.differing(lifecycle.read())  # Refuses a sandbox that is not ours.
        build = as_made(agent, settled_sandbox(agent.cli, agent.name))
        safety = rebuild(agent, "restore", build, source=backup).safety
        result = {"restored": str(backup), "whole": manifest["whole"], "safety_backup": safety, "state": agent.state}
        if agent.state != "quarantined":
            ApprovalMode(agent.cli, agent.name, agent.approval_mode).converge()
        if agent.state != "running":
            halt(agent)
    return result


def answer_after_restore(agent: Agent) -> str | None:
    if agent.state != "running" or revocation_record(agent).load():
        return None
    with agent.cli.lock():
        return printable(verify_answer(agent))
