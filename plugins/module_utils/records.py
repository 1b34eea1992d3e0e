"""What the collection remembers on a host: versioned JSON records, and the locks that guard them."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import FleetError
from .process import wait_for

FORMAT = 1
LOCK_TIMEOUT = 900


def own_dir(*parts: str) -> Path:
    """A place in the current user's private state folder."""
    return Path.home().joinpath(".local", "state", "nemoclaw", *parts)


def fingerprint(value: Any) -> str:
    """A hash of plain data, short enough for a label."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:40]


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def make_folder(path: Path, mode: int) -> None:
    """Like `mkdir -p`, but each new folder gets `mode` whatever the umask is."""
    if not path.is_dir():
        make_folder(path.parent, mode)
        path.mkdir(mode, exist_ok=True)
        path.chmod(mode)


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    """After a crash the file is either the old one or the whole new one."""
    make_folder(path.parent, 0o755 if mode & 0o004 else 0o700)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)


@dataclass(frozen=True)
class Record:
    path: Path
    mode: int = 0o600

    def load(self) -> dict[str, Any]:
        """The record's fields; none if it was never written."""
        try:
            fields = dict(json.loads(self.path.read_bytes()))
            version = fields.pop("format")
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, KeyError) as error:
            raise FleetError(f"The record {self.path} is damaged. Move it aside, then run again.") from error
        if version != FORMAT:
            raise FleetError(
                f"The record {self.path} has format {version}, and this release reads format {FORMAT}. "
                "Upgrade nemoclaw.fleet."
            )
        return fields

    def save(self, fields: dict[str, Any]) -> None:
        write_atomically(self.path, json.dumps({"format": FORMAT, **fields}, indent=1).encode(), self.mode)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, timeout: float = LOCK_TIMEOUT) -> Iterator[None]:
    """Hold a lock on a file or a folder. It dies with this process."""
    make_folder(path.parent, 0o755 if os.geteuid() == 0 else 0o700)
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY | os.O_CREAT, 0o600)

    def acquire() -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    try:
        if not wait_for(acquire, timeout):
            raise FleetError(f"Another run still holds {path} after {timeout:g} s. Let it finish, then run again.")
        yield
    finally:
        os.close(descriptor)
