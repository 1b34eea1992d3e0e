"""Takes a verified backup of all of /sandbox, and puts one back. The caller is the owner, and holds the files lock."""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from ..errors import FleetError
from ..records import LOCK_TIMEOUT, make_folder, write_atomically
from ..resources.sandbox import settled_sandbox
from ..runtime import beside
from .agent import STATE_PATH, Agent
from .backup_archive import FORMAT, ROOT, check_digest, manifest_path, pack, unpack
from .backup_source import Source
from .backup_store import PARTIAL, backup_folder, backup_name, prune, sweep
from .container_io import agents_ids, agents_user, inside, listing, streaming
from .lease import check_unused
from .pause import files_lock, paused, resume

_STATE = STATE_PATH[1:]
_REFILL = 'tar -xpf - -C / --delay-directory-restore && chown -hR "$2" "$1"'


def back_up_in_place(agent: Agent, kind: str, patience: float = LOCK_TIMEOUT) -> Path:
    """Takes the files lock itself, and no other, so the agent's policy can change meanwhile."""
    with files_lock(agent, patience):
        if journal := agent.record("replacement").load():
            raise FleetError(
                f"The sandbox {agent.name} is half rebuilt, so a backup could lack files. They are in "
                f"{journal['source'] or journal['safety'] or 'the old sandbox'}. Run onboard.yml to finish the job."
            )
        if agent.state != "quarantined":
            resume(agent)
        return take_backup(agent, kind)


def take_backup(agent: Agent, kind: str) -> Path:
    """`kind` says why it was taken. Each kind has a retention of its own."""
    folder, taken_at = backup_folder(agent), time.time()
    backup = folder / backup_name(taken_at, kind)
    try:
        make_folder(folder, 0o700)
        sweep(folder)
        _write(agent, backup, kind, taken_at)
    except (FleetError, OSError) as error:
        if os.access(folder, os.W_OK):
            sweep(folder)
            backup.unlink(missing_ok=True)
        advice = f". Make {folder} writable for {agent.host['user']}, with room for it, or set nemoclaw_backup_dir."
        cause = f"{error}{advice if isinstance(error, OSError) else ''}"
        raise FleetError(f"The backup of {agent.name} failed, and nothing was deleted. {cause}") from error
    prune(agent, spare=backup)
    return backup


def _write(agent: Agent, backup: Path, kind: str, taken_at: float) -> None:
    sandbox = settled_sandbox(agent.cli, agent.name)
    container = agent.runtime.container(sandbox) if sandbox else None
    source, partial = Source.of(agent, sandbox, container), backup.with_name(backup.name + PARTIAL)
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        with paused(agent, container) if container and container.running else nullcontext():
            with streaming(agent, source.copy_command) as (_, stream):
                contents, digest = pack(stream, file)
            _refuse_missing(list(source.missing_from(contents)), "The archive")
        after = agent.runtime.container(sandbox) if sandbox else None
        if container and not (after and (after.running, after.started_at) == (container.running, container.started_at)):
            raise FleetError("The sandbox was started or stopped while its files were read. Run again.")
        file.flush()
        os.fsync(file.fileno())
    check_digest(partial, digest)
    manifest = {
        "format": FORMAT,
        "kind": kind,
        "taken_at": taken_at,
        "whole": source.whole,
        "entries": len(contents),
        "bytes": partial.stat().st_size,
        "sha256": digest,
        "host": socket.gethostname(),
        "agent": agent.key,
        "image": agent.record("made").load().get("settings", {}).get("image"),
    }
    partial.replace(backup)
    write_atomically(manifest_path(backup), json.dumps(manifest, indent=1).encode())
    folder = os.open(backup.parent, os.O_RDONLY)  # A delete may follow, so the names too must outlast a power cut.
    os.fsync(folder)
    os.close(folder)


def _refuse_missing(names: list[str], what: str) -> None:
    if names:
        shown = ", ".join(ascii(f"/{name}"[:200]) for name in names[:5]) + (
            f" and {len(names) - 5} more" * (len(names) > 5)
        )
        raise FleetError(f"{what} lacks {shown}. Check that they can be read and that nothing writes them; run again.")


def restore_state(agent: Agent, backup: Path, image: str) -> None:
    """Make the state volume hold what the backup has of it, and nothing else."""
    check_unused(agent)
    owner = agents_ids(agent, image)
    place = beside(image, {agent.volumes["state"]: f"{STATE_PATH}:nocopy"})  # Or the image would refill it.
    with streaming(agent, [*place, "find", f"{STATE_PATH}/", "-mindepth", "1", "-delete"]):
        pass
    # The files are read back by name and size, which proves something only if the old ones were gone.
    if len(list(listing(agent, place, STATE_PATH))) > 1:
        raise FleetError(f"The volume {agent.volumes['state']} was emptied, but reading back shows files. Run again.")
    command = [*place, "sh", "-c", _REFILL, "sh", STATE_PATH, owner]
    _put_back(agent, backup, _is_state, command, place, STATE_PATH)


def restore_rest(agent: Agent, backup: Path) -> None:
    """Put what the state volume does not hold into a new sandbox, with no more rights than the agent has."""
    sandbox = settled_sandbox(agent.cli, agent.name)
    container = agent.runtime.container(sandbox) if sandbox else None
    if container is None or not container.running:
        raise FleetError(f"The sandbox {agent.name} did not stay up. Check its image, then run again.")
    as_agent = inside(container, agents_user(agent, container.image_id))
    command = [*as_agent, "tar", "-xpf", "-", "-C", "/", "--delay-directory-restore"]
    with paused(agent, container):
        _put_back(agent, backup, _is_rest, command, inside(container), f"/{ROOT}")


def _is_state(name: str) -> bool:
    return f"{name}/".startswith(f"{_STATE}/")


def _is_rest(name: str) -> bool:
    return name != ROOT and not _is_state(name)


def _put_back(
    agent: Agent, backup: Path, chosen: Callable[[str], bool], command: list[str], place: list[str], top: str
) -> None:
    """Feed the chosen entries to `command`, then read back that each is under `top`."""
    owed: set[str] = set()

    def note(name: str) -> bool:
        if chosen(name):
            owed.add(name)
        return name in owed

    with streaming(agent, command) as (stream, _):
        contents = unpack(backup, note, stream)
    owed.difference_update(name for name, shape in listing(agent, place, top) if contents.holds(name, shape))
    _refuse_missing(sorted(owed), f"Restored from {backup}, the sandbox")
