"""The distribution's packages that a runtime needs, from its repositories or from files."""

from __future__ import annotations

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..process import run
from ..resource import Change, Resource
from .company import proxy_environment, trusted_certificates
from .layout import Host
from .system import Platform, find_program

# The package that brings each program, or the packages where there are several.
_APT = {
    "docker": "docker.io",
    "podman": "podman netavark aardvark-dns catatonit dbus-user-session",
    "pasta": "passt",
    "newuidmap": "uidmap",
    "nft": "nftables",
    "ip": "iproute2",
    "setfacl": "acl",
}
_DNF = {**_APT, "docker": "moby-engine", "podman": "podman", "newuidmap": "shadow-utils", "ip": "iproute"}
_PACKAGES = {"debian": {**_APT, "docker": "docker.io docker-cli"}, "ubuntu": _APT, "fedora": _DNF}
# The first release of each distribution whose own package is new enough.
FIRST_RELEASE = {
    "docker": {"debian": "13", "ubuntu": "22.04", "fedora": "41"},
    "podman": {"debian": "13", "ubuntu": "25.04", "fedora": "40"},
}
_TIMEOUT = 1800


def packages_for(programs: list[str]) -> list[str]:
    platform = Platform.read()
    if platform.distribution not in _PACKAGES:
        raise FleetError(f"The role installs no packages on {platform}. Install {', '.join(programs)} by hand.")
    return [name for program in programs for name in _PACKAGES[platform.distribution][program].split()]


def needed_programs(spec: dict[str, Any]) -> list[str]:
    programs = ["docker"] if spec["runtime"] == "docker" else ["podman", "pasta", "newuidmap", "ip"]
    if spec["close_ports"]:
        programs.append("nft")
    if os.geteuid() == 0 and spec["install_packages"]:
        programs.append("setfacl")  # Ansible needs it to become the owner when pipelining is off.
    return programs


@dataclass
class Packages(Resource[list[str]]):
    """The live state is the programs that are missing."""

    host: Host
    files: Path | None = None

    def read(self) -> list[str]:
        return [program for program in needed_programs(self.host.spec) if not find_program(program)]

    def compare(self, live: list[str]) -> Change | None:
        return Change("packages", "create", None, live) if live else None

    def apply(self, live: list[str], change: Change) -> None:
        if not self.host.spec["install_packages"]:
            raise FleetError(f"This host lacks {', '.join(live)}. Install that, or allow openshell_install_packages.")
        with tempfile.TemporaryDirectory() as scratch:
            manager = PackageManager(self.host.spec, self.host.proxy_credentials, Path(scratch))
            manager.install(packages_for(live), self.files)


@dataclass
class PackageManager:
    spec: dict[str, Any]
    proxy_credentials: str
    scratch: Path

    def install(self, names: list[str], files: Path | None) -> None:
        if Platform.read().distribution == "fedora":
            self._dnf("install", *(["--disablerepo=*", *map(str, files.glob("*.rpm"))] if files else names))
        else:
            options = self._local_repository(files) if files else []
            self._apt(*options, "update", check=False)  # One broken source of many need not stop the installation.
            self._apt(*options, "install", "--no-remove", *names)

    def download(self, names: list[str], folder: Path) -> None:
        """The packages and all that they depend on, whether or not this host has them."""
        if Platform.read().distribution == "fedora":
            self._dnf("download", "--resolve", "--alldeps", f"--destdir={folder}", *names)
        else:
            nothing_installed = ["-o", "Dir::State::status=/dev/null", "-o", f"Dir::Cache::archives={folder}"]
            self._apt("update")
            self._apt(*nothing_installed, "install", "--download-only", *names)

    def _local_repository(self, files: Path) -> list[str]:
        """As a repository, the files give apt a choice: it takes what is missing and downgrades nothing."""
        entries = []
        for file in sorted(files.glob("*.deb")):
            control = run(["dpkg-deb", "--field", str(file)]).check().text.rstrip()
            digest = hashlib.sha256(file.read_bytes()).hexdigest()
            entries.append(f"{control}\nFilename: ./{file.name}\nSize: {file.stat().st_size}\nSHA256: {digest}\n")
        (files / "Packages").write_text("\n".join(entries))
        (self.scratch / "lists/partial").mkdir(parents=True)
        (self.scratch / "sources.list").write_text(f"deb [trusted=yes] file:{files} ./\n")
        settings = {
            "Dir::Etc::SourceList": self.scratch / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State::Lists": self.scratch / "lists",
            "APT::Sandbox::User": "root",
        }
        return [f"--option={name}={value}" for name, value in settings.items()]

    def _apt(self, *args: str, check: bool = True) -> None:
        options = ["DPkg::Lock::Timeout=300", "DPkg::Options::=--force-confold"]
        options += [f"Acquire::https::CAInfo={bundle}" for bundle in self._certificates()]
        self._run("apt-get", "--yes", "--quiet", *(f"--option={option}" for option in options), *args, check=check)

    def _dnf(self, *args: str) -> None:
        self._run("dnf", "--assumeyes", *(f"--setopt=sslcacert={bundle}" for bundle in self._certificates()), *args)

    def _certificates(self) -> list[Path]:
        if not self.spec["ca"]:
            return []
        (self.scratch / "ca.pem").write_text(trusted_certificates(self.spec))
        self.scratch.chmod(0o755)  # apt downloads as a user of its own.
        (self.scratch / "ca.pem").chmod(0o644)
        return [self.scratch / "ca.pem"]

    def _run(self, *argv: str, check: bool = True) -> None:
        proxy = proxy_environment(self.spec, self.proxy_credentials, "http", "https")
        outcome = run(argv, env={**os.environ, **proxy, "DEBIAN_FRONTEND": "noninteractive"}, timeout=_TIMEOUT)
        if check:
            outcome.check(
                "Check the host's package sources. Behind a proxy, set openshell_proxy; with no network, put the "
                f"packages in the folder packages/{Platform.read()} of openshell_mirror."
            )
