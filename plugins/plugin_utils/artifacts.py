"""Gets a release's files onto the controller: once, whatever the number of hosts, and verified."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

from ..module_utils.errors import FleetError
from ..module_utils.host.company import proxy_environment
from ..module_utils.host.release import assets
from ..module_utils.records import locked, sha256

MAX_BYTES = 2 << 30


@dataclass(frozen=True)
class Mirror:
    """A URL or a folder that holds `v<version>/<asset>`. A folder may also hold `packages/<platform>/`."""

    location: str
    cache: Path
    spec: dict[str, Any]
    proxy_credentials: str = ""

    @classmethod
    def at(
        cls, location: str, cache: str, spec: dict[str, Any], credentials: str | None, locate: Callable[[str], str]
    ) -> Mirror:
        """From the role's variables as people write them."""
        location = location.strip()
        if not _is_url(location):
            location = locate(location.removeprefix("file://"))
        return cls(location, Path(cache).expanduser(), spec, (credentials or "").strip())

    @property
    def folder(self) -> Path | None:
        return None if _is_url(self.location) else Path(self.location)

    def release(self, platform: str) -> dict[str, Path]:
        """Each archive under its name in the release. A platform's name ends in its architecture."""
        return {name: self._verified(name) for name in assets(self.spec, platform.rpartition("-")[2]).values()}

    def packages(self, platform: str) -> dict[str, Path]:
        files = sorted(self.folder.glob(f"packages/{platform}/*")) if self.folder else []
        return {file.name: file for file in files if file.suffix in (".deb", ".rpm")}

    def _verified(self, name: str) -> Path:
        expected, relative = self.spec["checksums"][name], f"v{self.spec['version']}/{name}"
        if self.folder:
            if not (self.folder / relative).is_file():
                raise FleetError(f"openshell_mirror has no {self.folder / relative}. Copy the release's file there.")
            _check(self.folder / relative, expected, str(self.folder / relative))
            return self.folder / relative
        cached: Path = self.cache / expected / name
        with locked(cached.with_name("lock")):
            if not cached.exists() or sha256(cached) != expected:
                with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
                    url, draft = f"{self.location.rstrip('/')}/{relative}", Path(scratch, name)
                    with draft.open("wb") as file:
                        self._download(url, file)
                    _check(draft, expected, _without_login(url))
                    draft.replace(cached)
        return cached

    def _download(self, url: str, file: IO[bytes]) -> None:
        import requests
        import urllib3

        with tempfile.NamedTemporaryFile() as bundle:
            with open(requests.utils.DEFAULT_CA_BUNDLE_PATH, "rb") as public:
                shutil.copyfileobj(public, bundle)
            bundle.write(self.spec["ca"].encode())
            bundle.flush()
            verify = bundle.name if self.spec["ca"] else True
            try:
                with requests.get(url, stream=True, timeout=60, verify=verify, proxies=self._proxies(url)) as response:
                    response.raise_for_status()
                    # Undecoded: some servers label a .tar.gz as gzip-encoded, and the checksum is the archive's.
                    for block in response.raw.stream(1 << 20, decode_content=False):
                        if file.write(block) and file.tell() > MAX_BYTES:
                            raise FleetError(f"{_without_login(url)} is over 2 GB. Check openshell_mirror.")
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                raise FleetError(
                    f"The controller could not download {_without_login(url)}: {_without_login(str(error))}. "
                    "Check openshell_mirror. On a company network, set openshell_proxy and openshell_ca_file; "
                    "with no network, point openshell_mirror at a folder."
                ) from error

    def _proxies(self, url: str) -> dict[str, str]:
        """With no proxy in the inventory, the controller's own environment decides."""
        from requests.utils import should_bypass_proxies

        settings = proxy_environment(self.spec, self.proxy_credentials, "http", "https")
        if not settings:
            return {}
        no_proxy = settings["no_proxy"].replace("*.", ".")
        proxy = "" if should_bypass_proxies(url, no_proxy) else settings["https_proxy"]
        return {"http": proxy, "https": proxy, "no_proxy": no_proxy}


def _is_url(location: str) -> bool:
    return urlsplit(location).scheme in ("http", "https")


def _check(file: Path, expected: str, source: str) -> None:
    if (found := sha256(file)) != expected:
        raise FleetError(
            f"{source} has the SHA-256 {found}, and {expected} is expected. Nothing was installed. "
            "Replace the mirror's file, or correct openshell_checksums if you trust it."
        )


def _without_login(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)
