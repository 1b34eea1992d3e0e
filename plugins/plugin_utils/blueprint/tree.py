"""A blueprint's files, held in memory: which names and sizes are allowed, and their digest."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import quoted

Files = dict[str, bytes]
MANIFEST = "blueprint.yaml"
MOST_BYTES = 32 * 1024 * 1024
MOST_ENTRIES = 5000
DEEPEST_PATH = 16
LONGEST_PATH = 255
_DIGEST_FORMAT = b"nemoclaw-blueprint-digest 1\n"
# What git and file managers leave behind. It is neither counted in the digest nor used.
_LITTER = re.compile(r"\.git|\.DS_Store|__MACOSX|\._.*|Thumbs\.db")


def digest_of(files: Files) -> str:
    """SHA-256 over a version line and what `sha256sum` would print for the files, sorted by name."""
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return f"sha256:{hashlib.sha256(_DIGEST_FORMAT + listing.encode()).hexdigest()}"


def too_large(what: str) -> FleetError:
    return FleetError(f"{what} is over the limit of {MOST_BYTES // 2**20} MiB for a blueprint. Take large files out.")


def too_many(what: str) -> FleetError:
    return FleetError(f"{what} is over the limit of {MOST_ENTRIES} files and folders for a blueprint. Take some out.")


def is_litter(path: str) -> bool:
    return any(map(_LITTER.fullmatch, path.split("/")))


class Tree:
    """Collects entries from any kind of source, under one set of rules."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._files: Files = {}
        self._entries = 0
        self._bytes = 0

    def add_folder(self, path: str) -> None:
        self._admit(path)

    def add_file(self, path: str, size: int, read: Callable[[], bytes]) -> None:
        """`read` is called only once the name and the size have passed."""
        name = self._admit(path)
        self._bytes += size
        if self._bytes > MOST_BYTES:
            raise too_large(self.source)
        if is_litter(name):
            return
        if name in self._files:
            raise self._refusal(path, "is given twice. Pack the blueprint again with `nemoclaw blueprint pack`.")
        self._files[name] = read()
        if not name or len(self._files[name]) != size:
            raise self._refusal(path, "is cut off, or changed while it was read. Try again with a whole copy.")

    def special(self, path: str) -> FleetError:
        return self._refusal(path, "is a link, device or other special entry. Put a plain file in its place.")

    def files(self, *, unwrap: bool = False) -> Files:
        """With `unwrap`, one folder round everything is dropped, as archives usually have one."""
        files = self._files
        for name in files:
            for parent in PurePosixPath(name).parents:
                if str(parent) in files:
                    raise self._refusal(str(parent), "is both a file and a folder. Keep one.")
        if unwrap and MANIFEST not in files and len({name.partition("/")[0] for name in files}) == 1:
            files = {name.partition("/")[2]: content for name, content in files.items()}
        if MANIFEST not in files:
            raise FleetError(f"{self.source} has no {MANIFEST} at its top. Name the folder or archive that holds it.")
        return dict(sorted(files.items()))

    def _admit(self, path: str) -> str:
        self._entries += 1
        if self._entries > MOST_ENTRIES:
            raise too_many(self.source)
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if re.match(r"/|[A-Za-z]:", path) or ".." in parts:
            raise self._refusal(path, "leads outside the blueprint. Pack it again from inside its folder.")
        if len(parts) > DEEPEST_PATH or len(path) > LONGEST_PATH:
            raise self._refusal(
                path, f"is past the limit of {DEEPEST_PATH} levels or {LONGEST_PATH} characters. Move it."
            )
        if not path.isprintable() or "\\" in path:
            raise self._refusal(path, "has a backslash, a control character or bytes that are not UTF-8. Rename it.")
        return unicodedata.normalize("NFC", "/".join(parts))

    def _refusal(self, path: str, problem: str) -> FleetError:
        return FleetError(f"In {self.source}, {quoted(path)} {problem}")


def local_path(name: str | Path) -> Path:
    """Unlike Path's own method, this leaves the ~ of an unknown user alone."""
    return Path(os.path.expanduser(name))


def read_limited(path: Path, limit: int) -> bytes:
    """At most one byte more than `limit`, so that the caller can tell that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise FleetError(f"Could not read {path}: {error.strerror}. Check the path and its permissions.") from error


def read_folder(root: Path) -> Files:
    tree = Tree(str(root))
    pending = [""]
    try:
        while pending:
            prefix = pending.pop()
            with os.scandir(root / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if is_litter(name):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        tree.add_folder(name)
                        pending.append(f"{name}/")
                    elif entry.is_file(follow_symlinks=False):
                        tree.add_file(name, entry.stat().st_size, (root / name).read_bytes)
                    else:
                        raise tree.special(name)
    except OSError as error:
        raise FleetError(f"Could not read {error.filename}: {error.strerror}. Check its permissions.") from error
    return tree.files()
