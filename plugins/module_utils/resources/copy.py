"""Copies files into or out of a sandbox, by checksum. The sandbox's side runs under its own policy."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import FleetError
from ..openshell import OpenShell, clean_environment
from ..process import run
from ..records import sha256
from ..resource import Change, Resource

# A file's SHA-256, then `x` if it is executable, by its path within a folder.
Listing = dict[str, str]
PIECE = 900_000  # The gateway takes at most 1 MiB in one call.
TRANSFER_TIMEOUT = 3600
_LIST = r"""
printf '\0'  # Whatever the agent's profile printed comes before this.
cd "$1" 2>/dev/null && xargs -0r sh -c 'for path; do [ -e "$path" ] && set -- "$@" "$path"; shift; done
[ $# = 0 ] || { find "$@" -type f -exec sha256sum -z {} + && find "$@" -type f -perm -u+x -printf "x  %p\0"; }' sh
[ $? = 0 ] || [ ! -e "$1" ] && printf end
"""


def checksum(path: Path) -> str:
    """A file's hash, marked if the file is a program."""
    return sha256(path) + ("x" if path.stat().st_mode & 0o100 else "")


def local_files(source: Path, dest: str) -> tuple[str, dict[str, Path]]:
    """The sandbox's folder for `source`, and the files to put there by name. A folder's contents go into `dest`."""
    if not posixpath.isabs(dest):
        raise FleetError(f"{dest!r} is not an absolute path. Give one such as /sandbox/notes.")
    if source.is_file():
        folder, name = posixpath.split(dest)
        return folder, {name or source.name: source}
    if not source.is_dir():
        raise FleetError(f"{source} is neither a file nor a folder. Check the path.")
    paths = sorted(source.rglob("*"))
    # A link may lead to something that was never meant for the agent.
    if odd := next((path for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())), None):
        raise FleetError(f"{odd} is a link or a special file, which is not copied. Put a plain file in its place.")
    return posixpath.normpath(dest), {path.relative_to(source).as_posix(): path for path in paths if path.is_file()}


def list_in_sandbox(cli: OpenShell, sandbox: str, folder: str, paths: Iterable[str]) -> Listing:
    """The plain files at or under `paths`. Links are not followed."""
    names = [os.fsencode(f"./{path}") + b"\0" for path in paths]
    listing: Listing = {}
    for start in range(0, len(names), 2000):
        batch = b"".join(names[start : start + 2000])
        outcome = cli.execute(sandbox, ["sh", "-c", _LIST, "sh", folder], stdin=batch, timeout=TRANSFER_TIMEOUT)
        *entries, end = os.fsdecode(cli.checked(outcome).stdout).partition("\0")[2].split("\0")
        found = [re.fullmatch(r"([0-9a-f]{64}|x)  (.+)", entry, re.DOTALL) for entry in entries]
        if end != "end" or not all(found):
            raise outcome.unreadable()
        for mark, path in (match.groups() for match in found if match):
            name = posixpath.normpath(path)
            listing[name] = listing.get(name, "") + mark
    return listing


def differences(folder: str, live: Listing, wanted: Listing) -> Change | None:
    names = sorted(name for name in wanted if live.get(name) != wanted[name])
    if not names:
        return None
    before, after = (
        [
            ascii(f"{posixpath.join(folder, name)} {side[name][:12]}{side[name][64:]}")[1:-1]
            for name in names
            if name in side
        ]
        for side in (live, wanted)
    )
    return Change("files", "copy", before, after)


@dataclass
class Upload(Resource[Listing]):
    """Nothing is ever deleted. `sources` is needed only to apply."""

    cli: OpenShell
    sandbox: str
    folder: str
    wanted: Listing
    sources: dict[str, Path]
    backup: bool = False

    @classmethod
    def of(cls, cli: OpenShell, sandbox: str, source: Path, dest: str, backup: bool = False) -> Upload:
        folder, sources = local_files(source, dest)
        return cls(cli, sandbox, folder, {name: checksum(path) for name, path in sources.items()}, sources, backup)

    def read(self) -> Listing:
        live = list_in_sandbox(self.cli, self.sandbox, self.folder, self.wanted)
        if inside := next((name for name in live if name not in self.wanted), None):
            raise FleetError(
                f"A folder stands where a file is to go, holding {inside!a}. To copy into it, end dest with /."
            )
        return live

    def compare(self, live: Listing) -> Change | None:
        return differences(self.folder, live, self.wanted)

    def apply(self, live: Listing, change: Change) -> None:
        staged = f"/tmp/.nemoclaw-copy-{os.urandom(6).hex()}"  # noqa: S108
        with tempfile.TemporaryFile() as packed:
            with tarfile.open(fileobj=packed, mode="w") as archive:
                for name in (name for name in self.wanted if live.get(name) != self.wanted[name]):
                    member = tarfile.TarInfo(name)
                    member.size, member.mtime = (
                        self.sources[name].stat().st_size,
                        int(self.sources[name].stat().st_mtime),
                    )
                    member.mode = 0o755 if self.wanted[name].endswith("x") else 0o644
                    with self.sources[name].open("rb") as file:
                        archive.addfile(member, file)
            packed.seek(0)
            try:
                while piece := packed.read(PIECE):
                    self._shell('cat >> "$1"', staged, stdin=piece)
                keep = "--backup=numbered" if self.backup else "--no-same-owner"
                self._shell('mkdir -p "$2" && tar -xf "$1" -C "$2" "$3"', staged, self.folder, keep)
            finally:
                self.cli.execute(self.sandbox, ["rm", "-f", staged])

    def _shell(self, script: str, *args: str, stdin: bytes = b"") -> None:
        outcome = self.cli.execute(
            self.sandbox, ["sh", "-c", script, "sh", *args], stdin=stdin, timeout=TRANSFER_TIMEOUT
        )
        outcome.check("The sandbox's policy decides where files may go. /sandbox and /tmp are writable by default.")


@dataclass
class Download(Resource[Listing]):
    """Writes plain files under `folder` and nothing else, whatever the sandbox sends."""

    cli: OpenShell
    sandbox: str
    source_folder: str
    folder: Path
    wanted: Listing
    origins: dict[str, str]  # Each file's name in the sandbox's folder.

    @classmethod
    def of(cls, cli: OpenShell, sandbox: str, source: str, dest: str) -> Download:
        if not posixpath.isabs(source):
            raise FleetError(f"{source!r} is not an absolute path. Give one such as /sandbox/notes.")
        parent, base = posixpath.split(posixpath.normpath(source))
        found = list_in_sandbox(cli, sandbox, parent, [base])
        if base in found:
            target = Path(dest, base) if dest.endswith("/") or Path(dest).is_dir() else Path(dest)
            return cls(cli, sandbox, parent, target.parent, {target.name: found[base]}, {target.name: base})
        if not found:
            raise FleetError(f"The sandbox {sandbox} has no plain file at or under {source!a}. Check the path.")
        if odd := next((name for name in found if not name.startswith(f"{base}/")), None):
            raise FleetError(f"The sandbox listed {odd!a}, which is not under {source!a}. Nothing was copied.")
        origins = {name.removeprefix(f"{base}/"): name for name in found}
        return cls(cli, sandbox, parent, Path(dest), {name: found[origin] for name, origin in origins.items()}, origins)

    def read(self) -> Listing:
        return {name: checksum(self.folder / name) for name in self.wanted if (self.folder / name).is_file()}

    def compare(self, live: Listing) -> Change | None:
        return differences(str(self.folder), live, self.wanted)

    def apply(self, live: Listing, change: Change) -> None:
        names = [name for name in self.wanted if live.get(name) != self.wanted[name]]
        for start in range(0, len(names), 2000):
            self._fetch({self.origins[name]: name for name in names[start : start + 2000]})

    def _fetch(self, names: dict[str, str]) -> None:
        command = ["tar", "-C", self.source_folder, "--hard-dereference", "--null", "-T", "-", "-cf", "-"]
        argv = self.cli.argv("sandbox", "exec", "-n", self.sandbox, "--no-tty", "--", *command)
        stdin = b"".join(os.fsencode(f"./{origin}") + b"\0" for origin in names)
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=self.folder) as packed:
            outcome = run(
                argv, env=clean_environment(), stdin=stdin, stdout_file=packed.fileno(), timeout=TRANSFER_TIMEOUT
            )
            self.cli.checked(outcome)
            packed.seek(0)
            try:
                with tarfile.open(fileobj=packed, mode="r:") as archive:
                    for member in archive:
                        name = names.get(posixpath.normpath(member.name))
                        if name and member.isreg() and (content := archive.extractfile(member)):
                            self._place(name, content)
            except tarfile.TarError as error:
                raise outcome.unreadable() from error

    def _place(self, name: str, content: IO[bytes]) -> None:
        """A file takes its place only once it is whole and is the one that was listed."""
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".nemoclaw-{os.urandom(6).hex()}")
        mode = 0o777 if self.wanted[name].endswith("x") else 0o666
        try:
            with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                shutil.copyfileobj(content, file)
            if checksum(partial) != self.wanted[name]:
                raise FleetError(f"{name!a} changed in the sandbox while it was copied. Run again.")
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
