"""Keeps remote blueprints by digest, so that a fleet makes one download and a pinned blueprint outlives its source."""

from __future__ import annotations

import fcntl
import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ...module_utils.errors import FleetError
from .archives import LARGEST_ARCHIVE, pack, unpack
from .tree import Files, digest_of, read_limited


def cached(folder: Path, digest: str, fetch: Callable[[], Files], attempt: str) -> Files:
    """The files with this digest. `fetch` verifies what it returns; `attempt` identifies where and how it looks."""
    entry = folder / f"{digest.replace(':', '-')}.tar.gz"
    if files := _verified(entry, digest):
        return files
    asked_at = time.time()
    with writing_to(folder), entry.with_suffix(".lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if files := _verified(entry, digest):
            return files
        files = _fetch_unless_just_failed(lock, fetch, hashlib.sha256(attempt.encode()).hexdigest()[:8], asked_at)
        partial = entry.with_suffix(".part")
        partial.write_bytes(pack(files))
        partial.replace(entry)
        return files


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise FleetError(
            f"Could not write to the blueprint cache {folder}: {error.strerror}. Make room, or choose another folder."
        ) from error


def _verified(entry: Path, digest: str) -> Files | None:
    """A damaged entry counts as none, and is fetched again."""
    with suppress(FleetError):
        files = unpack(read_limited(entry, LARGEST_ARCHIVE), str(entry))
        if digest_of(files) == digest:
            return files
    return None


def _fetch_unless_just_failed(lock: IO[str], fetch: Callable[[], Files], attempt: str, asked_at: float) -> Files:
    """Hosts that queued behind a failed download share its error, rather than each waiting for their own."""
    lock.seek(0)
    with suppress(ValueError):
        failed_attempt, failed_at, message = json.load(lock)
        if failed_attempt == attempt and asked_at < failed_at <= time.time():
            raise FleetError(message)
    lock.truncate(0)
    try:
        return fetch()
    except FleetError as error:
        json.dump([attempt, time.time(), str(error)], lock)
        raise
