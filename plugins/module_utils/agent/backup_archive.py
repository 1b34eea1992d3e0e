"""The backup format: a gzipped tar of `sandbox/`, and a manifest beside it that is written last."""

from __future__ import annotations

import gzip
import hashlib
import json
import os
import posixpath
import re
import tarfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, cast

from ..errors import FleetError

FORMAT = 1
ROOT = "sandbox"
SUFFIX = ".tar.gz"
LEVEL = 1  # The agent waits while its files are read.
BLOCK = 2**21
_THREADS = 4
_LONGEST_PATH = 4000
_FIELDS: dict[str, Any] = {
    "sha256": str,
    "bytes": int,
    "entries": int,
    "taken_at": (int, float),
    "kind": str,
    "whole": bool,
}


class Contents:
    """What an archive holds, in about 150 bytes an entry. It refuses an entry that could land outside `sandbox/`."""

    def __init__(self) -> None:
        self._shapes: dict[int, int | str] = {}

    def __len__(self) -> int:
        return len(self._shapes)

    def shape(self, name: str) -> int | str | None:
        """A file's size, or find's letter for another type; `h` for a further name of a file."""
        return self._shapes.get(hash(name))

    def holds(self, name: str, shape: int | str) -> bool:
        return self.shape(name) in (shape, "h")

    def add(self, member: tarfile.TarInfo) -> None:
        name = member.name
        parent, leaf = posixpath.split(name)
        inside = member.isdir() if name == ROOT else self.shape(parent) == "d" and leaf not in ("", ".", "..")
        if (
            not inside
            or self.shape(name) is not None
            or (member.islnk() and self.shape(member.linkname) in (None, "d"))
        ):
            raise FleetError(f"The archive's entry {name!a} is there twice, or leads outside /{ROOT}. It was not used.")
        if len(name.encode(errors="surrogateescape")) > _LONGEST_PATH:
            raise FleetError(
                f"The path {'/' + name[:100]!a}... is too long for Linux to restore. Shorten or remove it."
            )
        self._shapes[hash(name)] = member.size if member.isreg() else _LETTERS.get(member.type, "?")


_LETTERS = {
    tarfile.DIRTYPE: "d",
    tarfile.SYMTYPE: "l",
    tarfile.LNKTYPE: "h",
    tarfile.FIFOTYPE: "p",
    tarfile.CHRTYPE: "c",
    tarfile.BLKTYPE: "b",
}


class _Passing:
    """A stream that tarfile may seek forward in. Every byte that passes is also given to `tee`."""

    def __init__(self, stream: IO[bytes], tee: Callable[[bytes], None]) -> None:
        self._stream, self._tee, self._position = stream, tee, 0

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self._position += len(data)
        self._tee(data)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while self._position < position and self.read(min(BLOCK, position - self._position)):
            pass


def _members(stream: IO[bytes], tee: Callable[[bytes], None] = lambda _: None) -> Iterator[tuple[tarfile.TarInfo, Any]]:
    """Each entry of a tar stream, with the stream placed at its data."""
    passing = _Passing(stream, tee)
    with tarfile.TarFile(fileobj=cast("IO[bytes]", passing), encoding="utf-8") as archive:
        while member := archive.next():
            yield member, passing
            archive.members.clear()  # type: ignore[attr-defined]
    # tarfile takes a stream that breaks off between two entries for a whole one.
    rest = passing.read(BLOCK)
    if len(rest) < tarfile.BLOCKSIZE or any(rest):
        raise tarfile.ReadError("it does not end as an archive does")


class _Compressor:
    """Compresses blocks side by side. Gzip streams that follow each other are one gzip stream."""

    def __init__(self, file: IO[bytes], pool: ThreadPoolExecutor) -> None:
        self.digest = hashlib.sha256()
        self._file, self._pool, self._block = file, pool, bytearray()
        self._pending: deque[Future[bytes]] = deque()

    def write(self, data: bytes) -> None:
        self._block += data
        if len(self._block) >= BLOCK:
            self.flush(leave=_THREADS)

    def flush(self, leave: int = 0) -> None:
        self._pending.append(self._pool.submit(gzip.compress, self._block, LEVEL))
        self._block = bytearray()
        while len(self._pending) > leave:
            packed = self._pending.popleft().result()
            self.digest.update(packed)
            self._file.write(packed)


def pack(stream: IO[bytes], file: IO[bytes]) -> tuple[Contents, str]:
    """Compress a tar stream into `file`. Returns what it held, and the digest of what was written."""
    contents = Contents()
    with ThreadPoolExecutor(_THREADS) as pool:
        compressor = _Compressor(file, pool)
        for member, _ in _members(stream, compressor.write):
            contents.add(member)
        compressor.flush()
    return contents, compressor.digest.hexdigest()


def unpack(backup: Path, chosen: Callable[[str], bool], stream: IO[bytes]) -> Contents:
    """Write the chosen entries of a backup to `stream` as a tar. Returns everything that the backup holds."""
    contents = Contents()
    with gzip.open(backup) as packed:
        for member, data in _members(cast("IO[bytes]", packed)):
            contents.add(member)
            if chosen(member.name):
                stream.write(member.tobuf(tarfile.PAX_FORMAT, "utf-8"))
                size = member.size if member.isreg() else 0
                for start in range(0, size, BLOCK):
                    stream.write(data.read(min(BLOCK, size - start)))
                stream.write(bytes(-size % tarfile.BLOCKSIZE))
    stream.write(bytes(2 * tarfile.BLOCKSIZE))
    return contents


def manifest_path(backup: Path) -> Path:
    return backup.with_name(backup.name.removesuffix(SUFFIX) + ".json")


def read_manifest(backup: Path) -> dict[str, Any]:
    path = manifest_path(backup)
    try:
        manifest = dict(json.loads(path.read_bytes()))
        if manifest["format"] != FORMAT:
            raise FleetError(
                f"The backup {backup} has format {manifest['format']!a}, and this release reads format {FORMAT}. "
                "Upgrade nemoclaw.fleet."
            )
        if not all(isinstance(manifest[name], kind) for name, kind in _FIELDS.items()):
            raise TypeError
        if not (re.fullmatch("[a-z]{1,20}", manifest["kind"]) and 0 < manifest["taken_at"] < 1e11):
            raise ValueError  # Both go into its name.
    except FileNotFoundError:
        raise FleetError(f"{backup} is not a finished backup: there is no {path.name} beside it. Copy both.") from None
    except (ValueError, TypeError, KeyError):
        raise FleetError(f"The backup's manifest {path} is damaged. Choose another backup.") from None
    return manifest


def check_digest(backup: Path, expected: str) -> None:
    digest = hashlib.sha256()
    with backup.open("rb") as file:
        while block := file.read(BLOCK):
            digest.update(block)
    if digest.hexdigest() != expected:
        raise FleetError(f"The backup {backup} is damaged: its checksum is not the recorded one. It was not used.")


def verify(backup: Path) -> dict[str, Any]:
    """The manifest of a backup that is undamaged and safe to unpack."""
    manifest = read_manifest(backup)
    check_digest(backup, manifest["sha256"])
    try:
        with open(os.devnull, "wb") as nowhere:
            if len(unpack(backup, lambda _: False, nowhere)) != manifest["entries"]:
                raise tarfile.ReadError("entries are missing")
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FleetError(f"The backup {backup} is damaged: {error}. It was not used.") from error
    return manifest
