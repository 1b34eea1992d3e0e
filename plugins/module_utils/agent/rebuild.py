"""Swaps an agent's sandbox for another under a journal, so that any later run can finish the job.

A replacement, a repair, a restore and a rollback are the same steps: stop the old sandbox, back it up, delete it,
create the new one, and fill it. The caller is the owner, and holds the workspace's lock and the files lock.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..resources.sandbox import Sandbox, settled_sandbox
from .agent import Agent
from .backup import restore_rest, restore_state, take_backup
from .backup_archive import check_digest, read_manifest
from .backup_store import usable_backups
from .build import Build
from .halt import halt
from .key import revocation_record
from .turn import wait_until_ready
from .verification import trial_turn


@dataclass
class Journal:
    kind: str  # Of the backup that is taken of the old sandbox.
    build: dict[str, Any]
    fallback: dict[str, Any] | None = None  # What comes back if the new sandbox does not answer.
    old: str | None = None  # The id of the sandbox that is to go.
    was_ready: bool = False
    safety: str | None = None  # The backup of the old sandbox,
    safety_of: float | None = None  # and when its container had last started.
    source: str | None = None  # The backup that fills the new sandbox, if that is another one.
    state_owed: bool = False  # The state volume, too, is still to be put back from it.
    filled: str | None = None  # The id of the new sandbox, once it has its files.
    rest: str | None = None  # An older backup, for the files that went with a container that was already gone.
    failure: str | None = None  # Why this is a rollback.
    earlier: dict[str, Any] | None = None  # The unfinished journal that this one took the place of.

    @property
    def warnings(self) -> list[str]:
        if not self.rest:
            return []
        return [f"The old container was gone, so the files outside /sandbox/.openclaw are those of {self.rest}."]

    def save(self, agent: Agent) -> Journal:
        agent.record("replacement").save(vars(self))
        return self


def rebuild(
    agent: Agent, kind: str, new: Build | None, fallback: Build | None = None, source: Path | None = None
) -> Journal:
    """Nothing is deleted before `new` is checked, and what was there is backed up."""
    if new is None:
        raise FleetError(
            f"The record of how the sandbox {agent.name} was made is gone. "
            "Set nemoclaw_replace=when_needed to rebuild it from today's settings, with its files."
        )
    new.check(agent)
    sandbox = settled_sandbox(agent.cli, agent.name)
    journal = Journal(
        kind,
        vars(new),
        fallback=vars(fallback) if fallback and fallback != new else None,
        old=sandbox["id"] if sandbox else None,
        was_ready=bool(sandbox and sandbox["phase"] == "Ready"),
        source=str(source) if source else None,
        state_owed=source is not None,
        earlier=agent.record("replacement").load() or None,
    ).save(agent)
    _carry_out(agent, journal, interrupted=False)
    return journal


def finish_rebuild(agent: Agent, otherwise: Build | None = None) -> Journal:
    """Go on where a run stopped. `otherwise` is tried if the journal's own sandbox cannot be made."""
    record = agent.record("replacement")
    journal = Journal(**record.load())
    try:
        _carry_out(agent, journal, interrupted=True)
    except FleetError:
        stuck = record.load()
        if not stuck or otherwise is None or stuck["build"] == vars(otherwise):
            raise
        otherwise.check(agent)
        journal = _start_over(agent, Journal(**stuck), vars(otherwise))
        _carry_out(agent, replace(journal, failure=None, fallback=stuck["build"]).save(agent), interrupted=True)
    return journal


def _carry_out(agent: Agent, journal: Journal, interrupted: bool) -> None:
    _retire(agent, journal)
    try:
        _install(agent, journal, interrupted)
    except FleetError as error:
        if not journal.fallback or agent.state == "quarantined":
            safe = journal.source or journal.safety
            raise FleetError(f"{error}\nThe agent's files are safe in {safe}; the next run goes on.") from error
        # The new OpenClaw may have migrated the state, so that comes back too.
        back = replace(_start_over(agent, journal, journal.fallback), state_owed=True, failure=str(error)).save(agent)
        if not interrupted:
            # It has lived only for its trial, so an image too broken to be backed up does not keep the old one away.
            with suppress(FleetError):
                _retire(agent, back)
            _discard(agent)
        _carry_out(agent, back, interrupted)
    if journal.filled:
        agent.record("replacement").delete()
    if journal.failure and journal.filled:
        if agent.state == "running":
            wait_until_ready(agent)
        since = f" What the new one held is in {journal.safety}." if journal.safety else ""
        raise FleetError(f"The new sandbox failed, so the old one is back, with its files.{since} {journal.failure}")


def _start_over(agent: Agent, journal: Journal, build: dict[str, Any]) -> Journal:
    """The journal for giving up on the sandbox that was being made."""
    sandbox = settled_sandbox(agent.cli, agent.name)
    source = journal.source or journal.safety
    return Journal(
        "failed",
        build,
        old=sandbox["id"] if sandbox else None,
        source=source,
        state_owed=journal.state_owed,
        rest=journal.rest,
    )


def _retire(agent: Agent, journal: Journal) -> None:
    sandbox = settled_sandbox(agent.cli, agent.name)
    if sandbox and sandbox["id"] != journal.old:
        return
    try:
        halt(agent)
        container = agent.runtime.container(sandbox) if sandbox else None
        # A backup is good until the container runs again, and better than what a half-done delete has left.
        stale = container is not None and container.started_at != journal.safety_of
        if stale or (journal.safety is None and journal.kind != "failed"):
            journal.safety = str(take_backup(agent, journal.kind))
            journal.safety_of = container.started_at if container else None
            if journal.source is None:
                whole = [one["path"] for one in usable_backups(agent) if one["whole"]]
                journal.rest = whole[-1] if whole and not read_manifest(Path(journal.safety))["whole"] else None
            journal.save(agent)
    except FleetError:
        if journal.kind != "failed" and journal.safety is None:
            _call_off(agent, journal)
        raise
    _discard(agent)


def _call_off(agent: Agent, journal: Journal) -> None:
    sandbox = settled_sandbox(agent.cli, agent.name)
    if journal.was_ready and agent.state == "running" and sandbox and sandbox["phase"] == "Stopped":
        Sandbox(agent.cli, agent.name).start()
    if journal.earlier:
        Journal(**journal.earlier).save(agent)
    else:
        agent.record("replacement").delete()


def _install(agent: Agent, journal: Journal, interrupted: bool) -> None:
    build, backup = Build(**journal.build), Path(journal.source or str(journal.safety))
    sandbox = settled_sandbox(agent.cli, agent.name)
    in_use = bool(sandbox and sandbox["id"] == journal.filled)
    if not (sandbox and in_use and sandbox["phase"] != "Error"):
        if interrupted:
            _verified(backup)
        if sandbox:
            halt(agent)
            # It may have been worked in since. If it had all its files, it has the newest.
            newer = take_backup(agent, "repair" if in_use else "failed")
            if in_use and read_manifest(newer)["whole"]:
                backup, journal.source, journal.rest = newer, str(newer), None
            journal.filled = None
            journal.save(agent)
            _discard(agent)
        if not _fill(agent, journal, build, backup):
            return
    elif sandbox["phase"] == "Stopped" and journal.fallback:
        Sandbox(agent.cli, agent.name).start()
    # Only a sandbox that has a fallback is on trial. Otherwise Verify has the last word, as it does on any run.
    if journal.fallback:
        wait_until_ready(agent)
        # An endpoint that is down today must not undo the work that was done since an earlier run filled it.
        if not (in_use or revocation_record(agent).load()):
            trial_turn(agent)


def _fill(agent: Agent, journal: Journal, build: Build, backup: Path) -> bool:
    """Creating a sandbox starts it, so under a quarantine the journal waits for the lift."""
    journal.filled = None
    if journal.state_owed:
        restore_state(agent, backup, build.image(agent))
        journal.state_owed = False
        journal.save(agent)
    if agent.state == "quarantined":
        return False
    build.make(agent)
    restore_rest(agent, backup if journal.rest is None else _verified(Path(journal.rest)))
    sandbox = settled_sandbox(agent.cli, agent.name)
    journal.filled = sandbox["id"] if sandbox else None
    journal.save(agent)
    return True


def _verified(backup: Path) -> Path:
    check_digest(backup, read_manifest(backup)["sha256"])
    return backup


def _discard(agent: Agent) -> None:
    if settled_sandbox(agent.cli, agent.name):
        halt(agent)
        Sandbox(agent.cli, agent.name).delete()
