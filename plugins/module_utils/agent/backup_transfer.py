"""Hands a backup between the owner's folder and a folder that Ansible's login can reach. Runs as root.

Root opens only the login's side. The owner's side is opened with the owner's rights, so a link there gains nothing.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from ..records import make_folder, write_atomically
from .agent import Agent
from .backup_archive import BLOCK, check_digest, manifest_path, read_manifest
from .backup_store import PARTIAL, backup_folder, backup_name
from .owner import as_owner
from .pause import files_lock


def hand_out(agent: Agent, backup: Path, spool: Path) -> Path:
    """Returns the copy, which belongs to the spool's owner. Its manifest is beside it."""
    copy, login = spool / f"{agent.key}.{backup.name}", spool.stat()
    for source, target in ((backup, copy), (manifest_path(backup), manifest_path(copy))):
        with target.open("xb", buffering=0) as file:
            os.fchmod(file.fileno(), 0o600)
            os.fchown(file.fileno(), login.st_uid, login.st_gid)

            def write(source: Path = source, descriptor: int = file.fileno()) -> None:
                with source.open("rb") as original, open(descriptor, "wb") as written:
                    shutil.copyfileobj(original, written, BLOCK)

            as_owner(agent, write)
    return copy


def take_in(agent: Agent, upload: Path) -> Path:
    """Returns the backup's place among the agent's own. A damaged one never gets there."""
    manifest, text = read_manifest(upload), manifest_path(upload).read_bytes()
    with upload.open("rb") as original:

        def store() -> str:
            backup = backup_folder(agent) / backup_name(manifest["taken_at"], manifest["kind"])
            partial = backup.with_name(backup.name + PARTIAL)
            make_folder(backup.parent, 0o700)
            with files_lock(agent):
                try:
                    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                        shutil.copyfileobj(original, file, BLOCK)
                        file.flush()
                        os.fsync(file.fileno())
                    check_digest(partial, manifest["sha256"])
                    partial.replace(backup)
                    write_atomically(manifest_path(backup), text)
                finally:
                    partial.unlink(missing_ok=True)
            return str(backup)

        return Path(as_owner(agent, store))
