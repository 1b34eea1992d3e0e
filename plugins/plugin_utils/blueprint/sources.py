"""Where a blueprint can come from: the collection, a folder, an archive, HTTPS or git."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from ...module_utils.errors import FleetError
from ...module_utils.printable import spelled_out
from .tree import MANIFEST, Files, local_path, read_folder, read_limited

COLLECTION = Path(__file__).parents[3]
BUNDLED = COLLECTION / "blueprints" / "default"
GIT_FORM = "git+https://HOST/REPOSITORY.git@REF"


@dataclass(frozen=True)
class SourceAccess:
    """What it takes to reach a remote source."""

    token: str | None = field(default=None, repr=False)
    proxy: str | None = field(default=None, repr=False)
    ca_file: str | None = None
    cache_dir: str | None = None

    @property
    def cache(self) -> Path:
        if self.cache_dir:
            return local_path(self.cache_dir)
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nemoclaw" / "blueprints"

    def checked_token(self) -> str | None:
        token = str(self.token or "").strip()
        if not re.fullmatch(r"[!-~]*", token):
            raise FleetError("The blueprint's token holds a space or an unusual character. Copy it again.")
        return token or None

    def checked_ca_file(self) -> str | None:
        if self.ca_file and not local_path(self.ca_file).is_file():
            raise FleetError(f"The CA file {self.ca_file} does not exist on the controller. Check its path.")
        return str(local_path(self.ca_file).absolute()) if self.ca_file else None


def is_remote(source: str | None) -> bool:
    """Whether `source` is a URL, not a path."""
    return bool(source and re.match(r"[A-Za-z][A-Za-z0-9+.-]*://|git@", source))


def label(source: str | None) -> str:
    """`source` for a message, less any password or signed query."""
    if source is None:
        return "the bundled blueprint"
    return spelled_out(re.sub(r"(?<=://)[^/]*@|\?.*", "", source) if is_remote(source) else source)


def read_source(source: str | None, access: SourceAccess) -> Files:
    """The files as they are now, unverified. None is the bundled blueprint."""
    if source is None:
        return read_folder(BUNDLED)
    if is_remote(source):
        return _read_remote(source, access)
    path = local_path(source)
    if source and os.path.isdir(path):
        return read_folder(path)
    if not os.path.isfile(path) or path.suffix in (".yaml", ".yml"):
        raise FleetError(
            f"There is no blueprint at {source!r} on the controller. "
            f"Give the folder that holds {MANIFEST}, a tar or zip archive, an https:// URL, or {GIT_FORM}."
        )
    from .archives import LARGEST_ARCHIVE, unpack

    return unpack(read_limited(path, LARGEST_ARCHIVE), label(source))


def _read_remote(source: str, access: SourceAccess) -> Files:
    try:
        url = urlsplit(source)
    except ValueError:
        raise FleetError(f"{label(source)} is not a valid URL. Check it.") from None
    if url.password or (url.username and url.scheme != "git+ssh"):
        raise FleetError(f"The URL of {label(source)} holds a credential, which would be logged. Give it as the token.")
    if url.scheme in ("git+https", "git+ssh", "git+file"):
        from .git import read_git

        return read_git(source, access)
    if url.scheme != "https" or re.search(r"\.git/?(@|$)", url.path):
        raise FleetError(
            f"Cannot fetch {label(source)}. Give an archive's https:// URL (plain HTTP is refused), or a repository "
            f"as {GIT_FORM}; git+ssh:// and git+file:// work too."
        )
    from .archives import unpack
    from .https import download

    return unpack(download(source, access), label(source))
