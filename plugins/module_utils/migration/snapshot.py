"""A verified copy of a host install: a plain tar.gz, with a record beside it. It holds the install's keys."""

from __future__ import annotations

import hashlib
import os
import tarfile
import time
from pathlib import Path

from ..errors import FleetError
from ..records import Record, make_folder, sha256
from .cargo import walk
from .install import Install


def take_snapshot(install: Install, folder: Path, kind: str) -> Path:
    """Entries are named by their full path, less the first slash."""
    make_folder(folder, 0o700)
    snapshot = folder / f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{kind}.tar.gz"
    partial = folder / "snapshot.partial"
    try:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
                for path in _paths(install):
                    archive.inodes.clear()  # type: ignore[attr-defined]  # Each name of a file gets its content.
                    archive.add(path, recursive=False)
            file.flush()
            os.fsync(file.fileno())
        files = _verify(install, partial)
        partial.replace(snapshot)
    finally:
        partial.unlink(missing_ok=True)
    Record(snapshot.with_name(snapshot.name.replace(".tar.gz", ".json"))).save(
        {"of": str(install.state), "files": files, "sha256": sha256(snapshot)}
    )
    return snapshot


def _paths(install: Install) -> list[Path]:
    tops = [install.state, install.database.parent, *install.folders.values()]
    paths = dict.fromkeys(path for top in tops for path in walk(top))
    return [path for path in paths if not (path.is_relative_to(install.state / "tmp") or path.name.endswith("-shm"))]


def _verify(install: Install, snapshot: Path) -> int:
    """Reads the archive back, and compares it with the files as they are now."""
    stored = {}
    with tarfile.open(snapshot, "r|gz") as archive:
        for member in archive:
            if member.isreg() and (content := archive.extractfile(member)):
                digest = hashlib.sha256()
                while block := content.read(1 << 20):
                    digest.update(block)
                stored[f"/{member.name}"] = digest.hexdigest()
    for path in _paths(install):
        if path.is_file() and not path.is_symlink() and stored.get(str(path)) != sha256(path):
            raise FleetError(f"{path} changed while the snapshot was taken. Close what writes it, then run again.")
    return len(stored)
