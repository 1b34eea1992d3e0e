"""Verified backups of all of /sandbox."""

from __future__ import annotations

from pathlib import Path

from ..errors import FleetError
from .agent import Agent

_REFUSAL = "This release cannot back a sandbox up, so it does not replace one. Put the old settings back."


def take_backup(agent: Agent, reason: str) -> Path:
    raise FleetError(_REFUSAL)


def restore_state(agent: Agent, backup: Path, image: str) -> None:
    raise FleetError(_REFUSAL)


def restore_rest(agent: Agent, backup: Path) -> None:
    raise FleetError(_REFUSAL)
