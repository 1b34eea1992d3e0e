"""The folder that holds an agent's backups: where it is, what it offers, and what it keeps."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..records import own_dir
from .agent import Agent
from .backup_archive import SUFFIX, manifest_path, read_manifest

PARTIAL = ".partial"
_NAME = re.compile(r"\d{8}T\d{6}\.\d{3}Z-[a-z]+\.tar\.gz")


def backup_folder(agent: Agent) -> Path:
    """Call it while acting as the owner."""
    shared = agent.spec["backup"]["dir"]
    base = Path(shared, agent.host["user"]) if shared else own_dir("backups")
    return base / agent.cli.workspace / agent.name


def backup_name(taken_at: float, kind: str) -> str:
    stamp = datetime.fromtimestamp(taken_at, timezone.utc).strftime("%Y%m%dT%H%M%S.%f")[:-3]
    return f"{stamp}Z-{kind}{SUFFIX}"


def is_backup_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def list_backups(agent: Agent) -> list[dict[str, Any]]:
    """The manifests of the finished backups, oldest first, each with its `name` and `path`. Call it as the owner."""
    found = []
    for path in sorted(backup_folder(agent).glob(f"*{SUFFIX}")):
        with suppress(FleetError, FileNotFoundError):
            manifest = read_manifest(path)
            if is_backup_name(path.name) and path.stat().st_size == manifest["bytes"]:
                found.append({**manifest, "name": path.name, "path": str(path)})
    return found


def usable_backups(agent: Agent) -> list[dict[str, Any]]:
    """Less those that hold what a restore or a rollback threw away, which only a choice by name brings back."""
    return [one for one in list_backups(agent) if one["kind"] not in ("restore", "failed")]


def prune(agent: Agent, spare: Path) -> None:
    """Keep the newest of each kind, so that a crash loop cannot push the scheduled backups out."""
    backups = list_backups(agent)
    journal = agent.record("replacement").load()
    earlier = journal.get("earlier") or {}
    kept = {str(spare), *(one.get(use) for one in (journal, earlier) for use in ("source", "safety", "rest"))}
    kept.update([one["path"] for one in backups if one["whole"]][-1:])
    for kind in {one["kind"] for one in backups} - {"removal"}:
        for old in [one["path"] for one in backups if one["kind"] == kind][: -agent.spec["backup"]["keep"]]:
            if old not in kept:
                manifest_path(Path(old)).unlink()
                os.unlink(old)


def sweep(folder: Path) -> None:
    """Remove what a killed backup left. Only the holder of the agent's files lock may."""
    for leftover in folder.glob(f"*{PARTIAL}"):
        leftover.unlink()
