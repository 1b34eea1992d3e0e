"""What an administrator can say about backups: their folder, how many are kept, and how often they are taken."""

from __future__ import annotations

import math
import os
import posixpath
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..account import find_account
from ..errors import FleetError
from ..options import lifetime_seconds
from ..records import make_folder

if TYPE_CHECKING:  # The controller checks these settings, and needs none of the host's code for that.
    from .agent import Agent

NEVER = "never"


def interval_seconds(interval: str) -> float:
    if interval == NEVER:
        return math.inf
    try:
        seconds = lifetime_seconds(interval)
    except FleetError:
        seconds = 0
    if not 60 <= seconds < math.inf:
        raise FleetError(
            f"nemoclaw_backup_interval cannot be {interval!r}. Use never, or a duration like 30m, 12h or 1d."
        )
    return seconds


def backup_settings(folder: str | None, keep: int, interval: str) -> dict[str, Any]:
    if folder and not posixpath.isabs(folder):
        raise FleetError(f"nemoclaw_backup_dir cannot be {folder!r}. Give a full path on the host, like /srv/backups.")
    if keep < 1:
        raise FleetError(f"nemoclaw_backup_keep cannot be {keep}. Keep at least 1: a replacement depends on it.")
    interval_seconds(interval)
    return {"dir": posixpath.normpath(folder) if folder else None, "keep": keep, "interval": interval}


def offer_backup_folder(agent: Agent) -> None:
    """As root: give the owner a private folder in nemoclaw_backup_dir, unless the way there is not root's alone."""
    shared, owner = agent.spec["backup"]["dir"], find_account(agent.host["user"])
    if not (shared and owner) or os.path.lexists(folder := Path(shared, owner.name)):
        return
    way = [parent.stat() for parent in folder.parents if parent.exists()]
    if all(step.st_uid == 0 and not step.st_mode & 0o022 for step in way):
        try:
            make_folder(folder.parent, 0o755)
            folder.mkdir(0o700)
            os.chown(folder, owner.uid, owner.gid)
        except OSError as error:
            raise FleetError(
                f"{error}. Make {folder} for {owner.name}, or choose another nemoclaw_backup_dir."
            ) from error


def with_backup_dir(agent: Agent, folder: str | None) -> Agent:
    """The agent with this run's nemoclaw_backup_dir, if it has one, in place of the recorded one."""
    known = agent.spec["backup"]
    settings = backup_settings(folder or known["dir"], known["keep"], known["interval"])
    return replace(agent, spec={**agent.spec, "backup": settings})
