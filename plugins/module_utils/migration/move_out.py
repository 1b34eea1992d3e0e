"""Eject: the host's install takes over again, with what the agent has done in the sandbox since."""

from __future__ import annotations

import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from ..agent.agent import STATE_PATH, Agent
from ..agent.backup import take_backup
from ..agent.declaration import Declaration
from ..agent.halt import halt
from ..agent.owner import as_owner
from ..agent.pause import files_lock
from ..errors import FleetError
from ..printable import printable
from ..resources.copy import checksum
from . import conversations
from .cargo import REMADE
from .install import DATABASE, SHARED_DATABASE, Install
from .move_in import EJECTED, MIGRATED, RETURNED, SEAL, holds_migrated_files, journal, snapshot_folder
from .service import Service
from .snapshot import take_snapshot

_STATE = f"{STATE_PATH[1:]}/"
HOSTS_COPY = ".host"


def eject(agent: Agent, overwrite: bool, check_mode: bool) -> dict[str, Any]:
    """Run it as root. `agent` is as the host has it on record, if a migration got that far."""
    stage = as_owner(agent, lambda: _check(agent, overwrite))
    if stage == EJECTED or check_mode:
        return {"changed": stage != EJECTED, "report": as_owner(agent, lambda: _noted_report(agent))}
    if agent.root_record("agent").load():
        # On record first, so that upkeep does not start it again.
        agent = replace(agent, spec={**agent.spec, "state": "stopped"})
        Declaration(agent).converge()
        if agent.forward.unit.path.exists():
            agent.forward.converge()  # The host's gateway wants its port.
    return {"changed": True, "report": as_owner(agent, lambda: _take_back(agent))}


def _noted_report(agent: Agent) -> dict[str, Any]:
    noted = journal(agent).load()
    return dict(noted["report"]) if noted["stage"] == EJECTED else {"to": noted["source"]}


def _check(agent: Agent, overwrite: bool) -> str:
    noted = journal(agent).load()
    if not noted:
        raise FleetError(f"{agent.name} was not migrated from this host, so there is no install to put back.")
    if agent.state == "quarantined" and noted["stage"] != EJECTED:
        raise FleetError(f"{agent.name} is quarantined. It does not leave its sandbox until that is lifted.")
    if noted["stage"] == MIGRATED:
        if not Path(noted["source"]).exists():
            raise FleetError(
                f"{noted['source']} is gone. Put it back with `tar -xf {noted['report']['snapshot']} -C /`."
            )
        install = Install.read(noted["source"])
        Service(install).refuse_other_processes()
        if not (holds_migrated_files(agent, noted) or overwrite):
            raise FleetError(
                f"{agent.name} no longer holds the migrated files. Onboard it, restore a backup that has them, and "
                "eject again. Or, to have the host's OpenClaw back as it was, set nemoclaw_migrate_overwrite=true "
                "(--force). Nothing was changed."
            )
        with conversations.opened(install.database) as database:
            used = conversations.mark(database) not in (noted["mark"], noted.get("returned_mark"))
        if used and not overwrite:
            raise FleetError(
                "The host's OpenClaw has been used since the migration, and two sets of conversations cannot be "
                "merged. To take the sandbox's, and keep the host's in a snapshot, set "
                "nemoclaw_migrate_overwrite=true (--force). Nothing was changed."
            )
    return str(noted["stage"])


def _take_back(agent: Agent) -> dict[str, Any]:
    noted = journal(agent).load()
    install = Install.read(noted["source"])
    report = noted["report"] if noted["stage"] == RETURNED else {"to": noted["source"], "returned": ["nothing"]}
    with agent.cli.lock(), files_lock(agent):
        if agent.root_record("agent").load():
            halt(agent)
        if noted["stage"] == MIGRATED and holds_migrated_files(agent, noted):
            Service(install).turn_off()
            backup = take_backup(agent, "eject")
            snapshot = take_snapshot(install, snapshot_folder(agent), "eject")
            report.update(
                Return(agent, install, noted).merge(backup), snapshot=str(snapshot), sandbox_backup=str(backup)
            )
            journal(agent).save({**noted, "stage": RETURNED, "report": report})
        report["service"] = Service(install).put_back(noted["service"])
        journal(agent).save(
            {"stage": EJECTED, "source": noted["source"], "inference": noted["inference"], "report": report}
        )
    return dict(report)


@dataclass
class Return:
    """Merges three ways: the files as they were carried in, the host's now, and the sandbox's. Only plain ones move."""

    agent: Agent
    install: Install
    noted: dict[str, Any]
    written: int = 0
    kept_both: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)

    def merge(self, backup: Path) -> dict[str, Any]:
        carried, seen = self.noted["files"], set()
        with tempfile.TemporaryDirectory(dir=self.install.database.parent) as scratch:
            for name, member, content in self._entries(backup):
                seen.add(name)
                if content and name in (DATABASE, f"{DATABASE}-wal", SHARED_DATABASE, f"{SHARED_DATABASE}-wal"):
                    with Path(scratch, os.path.basename(name)).open("wb") as file:
                        shutil.copyfileobj(content, file)
                elif target := self._target(name):
                    self._place(name, member, content, target)
                elif _is_foreign(name, self.install):
                    self.left.append(f"{STATE_PATH}/{name}: not part of the agent main")
            self._conversations(Path(scratch))
        gone = [(name, self._target(name)) for name in carried if name not in seen]
        deleted = [path for name, path in gone if path and _is_safe(path) and _sum(path) == carried[name]]
        for path in deleted:
            path.unlink()
        left = [printable(line) for line in self.left]
        return {
            "returned": ["the conversations", f"{self.written} new or changed file(s)", f"{len(deleted)} deletion(s)"],
            "changed_on_both_sides": [printable(line) for line in self.kept_both],
            "left_in_the_sandbox": left[:50] + [f"and {len(left) - 50} more"] * (len(left) > 50),
        }

    def _entries(self, backup: Path) -> Iterator[tuple[str, tarfile.TarInfo, IO[bytes] | None]]:
        """Those in the state folder. A backup that has passed its checks has no name that leads elsewhere."""
        with tarfile.open(backup, "r:gz") as archive:
            for member in archive:
                if member.name.startswith(_STATE):
                    content = archive.extractfile(member) if member.isreg() or member.islnk() else None
                    yield member.name.removeprefix(_STATE), member, content
                elif member.name.count("/") == 1 and not member.name.startswith("sandbox/."):
                    self.left.append(f"/{member.name}: outside the workspace")

    def _target(self, name: str) -> Path | None:
        folders = self.install.folders
        return next((folders[top] / name[len(top) + 1 :] for top in folders if name.startswith(f"{top}/")), None)

    def _place(self, name: str, member: tarfile.TarInfo, content: IO[bytes] | None, target: Path) -> None:
        if member.isdir() or (member.issym() and target.is_symlink() and os.readlink(target) == member.linkname):
            return
        if content is None or not _is_safe(target):
            why = "the host has a link or a folder there" if content else "a link or a special file"
            self.left.append(f"{STATE_PATH}/{name}: {why}")
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".nemoclaw-{os.urandom(6).hex()}")
        try:
            with open(
                os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, member.mode & 0o755 | 0o600), "wb"
            ) as file:
                shutil.copyfileobj(content, file)
            before, here, there = self.noted["files"].get(name), _sum(target), checksum(partial)
            if there in (before, here):
                return
            if here not in (before, None):
                aside = _free_name(target)
                target.rename(aside)
                self.kept_both.append(f"{target}: the host's is now {aside.name}")
            partial.replace(target)
            self.written += 1
        finally:
            partial.unlink(missing_ok=True)

    def _conversations(self, scratch: Path) -> None:
        ours, theirs, merged = self.install.database, scratch / os.path.basename(DATABASE), scratch / "merged"
        with conversations.opened(theirs) as sandboxed, conversations.opened(ours) as hosted:
            if conversations.schema(sandboxed) != conversations.schema(hosted):
                raise FleetError(
                    "The sandbox's OpenClaw and the host's now keep conversations in different formats. Bring the "
                    "older to the other's version (on the host, then `openclaw doctor --fix`), and run again."
                )
            conversations.save(sandboxed, merged, credentials=hosted)
            journal(self.agent).save({**self.noted, "returned_mark": conversations.mark(sandboxed)})
        merged.chmod(0o600)
        for ending in conversations.SIDE_FILES:
            Path(f"{ours}{ending}").unlink(missing_ok=True)
        merged.replace(ours)
        if (shared := scratch / os.path.basename(SHARED_DATABASE)).exists():
            with conversations.opened(shared) as database:
                jobs = conversations.scheduled_jobs(database)
            self.left += [f"{jobs} scheduled job(s)"] * bool(jobs)


def _is_foreign(name: str, install: Install) -> bool:
    """Another agent, or anything else at the top of the state folder that OpenClaw would not make again."""
    parent, leaf = os.path.split(name)
    if parent == "agents":
        return leaf != "main"
    return not (parent or name in install.folders or name.startswith((*REMADE, SEAL)))


def _is_safe(target: Path) -> bool:
    """Whether writing there follows no link, and replaces nothing but a plain file."""
    nearest = next(folder for folder in target.parents if os.path.lexists(folder))
    return os.path.realpath(target) == str(target) and nearest.is_dir() and (target.is_file() or not target.exists())


def _sum(path: Path) -> str | None:
    return checksum(path) if path.is_file() else None


def _free_name(path: Path) -> Path:
    while os.path.lexists(path):
        path = path.with_name(path.name + HOSTS_COPY)
    return path
