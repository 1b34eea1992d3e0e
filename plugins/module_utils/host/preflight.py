"""Everything that would make a step fail later, found before any change and reported at once."""

from __future__ import annotations

import os
import re
import shutil
import socket
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from platform import libc_ver
from urllib.parse import urlsplit

from ..account import login_name, run_as
from ..errors import FleetError
from ..ports import can_bind
from ..process import run
from ..runtime import Runtime
from ..systemd import systemctl
from ..versions import check_supported
from . import docker, packaged
from .access import has_sudo
from .layout import Host, neighbours
from .packages import FIRST_RELEASE, Packages
from .release import ARCHITECTURES, check_direction
from .system import Platform, find_program, read_text

_OLDEST_RUNTIME = {"docker": "26.1", "podman": "5.0"}
_OLDEST_GLIBC = "2.28"
_RELEASE_MB = 600


@dataclass(frozen=True)
class Fault:
    check: str
    found: str
    needed: str
    remedy: str

    def __str__(self) -> str:
        return f"- {self.check}: found {self.found}; needed {self.needed}. {self.remedy}"


def has_foundations(host: Host) -> bool:
    return not _faults(host, {"platform": _architecture(), "systemd": _systemd()})


def preflight(host: Host, steps: set[str], ports: Sequence[int], names: Sequence[str]) -> None:
    """Room is checked only for a first installation, so that a host never fails for what it already uses."""
    first = bool(steps) and not host.has_unit
    checks = {"ports": _ports(host, "gateway" in steps, ports), "dns": _dns(host, first, names)}
    if steps:
        checks = {
            "platform": _platform(host),
            "systemd": _systemd(),
            "runtime": _runtime(host),
            "landlock": _landlock(),
            **({"memory": _memory(host), "firewall": _firewall(host)} if first else {}),
            **({"disk": _disk(host, first)} if "release" in steps else {}),
            **checks,
            **({"access": _access(host)} if "access" in steps else {}),
            **({"adoption": _adoption(host)} if first and host.account else {}),
        }
    report(_faults(host, checks), "Nothing was changed.")


def report(faults: list[Fault], state: str) -> None:
    if faults:
        raise FleetError("\n".join([f"This host is not ready. {state}", *map(str, faults)]))


def _faults(host: Host, checks: dict[str, Iterator[Fault]]) -> list[Fault]:
    return [fault for name, check in checks.items() if name not in host.spec["skip_checks"] for fault in check]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def _architecture() -> Iterator[Fault]:
    system = os.uname()
    if system.sysname != "Linux" or system.machine not in ARCHITECTURES:
        found = f"{system.sysname} on {system.machine}"
        yield Fault("platform", found, "Linux on x86_64 or aarch64", "Use another host, or try `make demo`.")


def _platform(host: Host) -> Iterator[Fault]:
    if faults := list(_architecture()):
        yield from faults
        return
    libc = " ".join(libc_ver()).strip()
    if _numbers(libc) < _numbers(_OLDEST_GLIBC):
        yield Fault("platform", libc or "no glibc", f"glibc {_OLDEST_GLIBC} or later", "Use a newer distribution.")
    platform, missing = Platform.read(), Packages(host).read()
    releases = FIRST_RELEASE[host.runtime]
    remedy = f"Install {', '.join(missing)} yourself, then run again."
    if missing and not host.spec["install_packages"]:
        yield Fault("platform", f"no {', '.join(missing)}", "these programs, or openshell_install_packages", remedy)
    elif missing and platform.distribution not in releases:
        yield Fault("platform", str(platform), "Debian, Ubuntu or Fedora, for the role to install packages", remedy)
    elif host.runtime in missing and [] < _numbers(platform.release) < _numbers(releases[platform.distribution]):
        needed = f"{platform.distribution} {releases[platform.distribution]} or later"
        remedy = f"Its own {host.runtime} is too old. Install {_OLDEST_RUNTIME[host.runtime]} or later from its makers."
        yield Fault("platform", str(platform), needed, remedy)


def _has_systemd() -> bool:
    return Path("/run/systemd/system").is_dir()


def _systemd() -> Iterator[Fault]:
    if not _has_systemd():
        remedy = "Use a host that boots with systemd (in WSL, turn it on in /etc/wsl.conf), or try `make demo`."
        yield Fault("systemd", "another init system, or a container", "systemd", remedy)


def _runtime(host: Host) -> Iterator[Fault]:
    name, oldest = host.runtime, _OLDEST_RUNTIME[host.runtime]
    if name == "podman" and not Path("/sys/fs/cgroup/cgroup.controllers").exists():
        yield Fault("runtime", "cgroup v1", "cgroup v2", "Boot with systemd.unified_cgroup_hierarchy=1.")
    if not find_program(name):
        return
    said = Runtime(name).run("--version").text.strip()
    if name == "docker" and "podman" in said.lower():
        yield Fault("runtime", "Podman under the name docker", "Docker", "Set openshell_runtime to podman.")
        return
    if (
        name == "docker"
        and _has_systemd()
        and "not-found" in systemctl("show", docker.UNIT, "--property=LoadState").text
    ):
        remedy = "Install Docker Engine from the distribution or its makers. Docker Desktop and the snap do not serve."
        yield Fault("runtime", f"a docker command and no {docker.UNIT}", "Docker as a system service", remedy)
    if name == "docker" and (server := Runtime().run("version", "--format", "{{.Server.Version}}")).rc == 0:
        said = f"Docker {server.text.strip()}"
    if _numbers(said) < _numbers(oldest):
        yield Fault("runtime", said or f"a broken {name}", f"{name} {oldest} or later", f"Upgrade {name}.")


def landlock_abi() -> int:
    import ctypes

    create_ruleset, ask_version = 444, 1
    return int(ctypes.CDLL(None).syscall(create_ruleset, None, 0, ask_version))


def _landlock() -> Iterator[Fault]:
    if not list(_architecture()) and landlock_abi() < 1:
        remedy = "Boot Linux 5.13 or later with `landlock` in its `lsm=` list. It confines the agent."
        yield Fault("landlock", f"Linux {os.uname().release} without Landlock", "Landlock", remedy)


def _memory(host: Host) -> Iterator[Fault]:
    lines = (read_text(Path("/proc/meminfo")) or "").splitlines()
    sizes = {line.split(":")[0]: int(line.split()[1]) // 1024 for line in lines}
    memory, swap, needed = sizes.get("MemTotal", 0), sizes.get("SwapTotal", 0), host.spec["min_memory_mb"]
    if memory + swap < needed:
        found = f"{memory} MB of memory and {swap} MB of swap"
        yield Fault("memory", found, f"{needed} MB in all", "Add memory or swap, or lower openshell_min_memory_mb.")


def _disk(host: Host, first: bool) -> Iterator[Fault]:
    needs = {host.folder: (_RELEASE_MB, "move openshell_install_dir")}
    if first:
        needs[_runtime_data(host)] = (host.spec["min_disk_mb"], "lower openshell_min_disk_mb")
    for path, (needed, alternative) in needs.items():
        free = shutil.disk_usage(next(each for each in (path, *path.parents) if os.path.exists(each))).free >> 20
        if free < needed:
            yield Fault("disk", f"{free} MB free for {path}", f"{needed} MB", f"Free some space, or {alternative}.")


def _runtime_data(host: Host) -> Path:
    if host.runtime == "podman":
        return Path(host.account.home if host.account else "/home", ".local/share/containers")
    asked = Runtime().run("info", "--format", "{{.DockerRootDir}}") if find_program("docker") else None
    return Path(asked.text.strip() if asked and asked.rc == 0 and asked.text.strip() else "/var/lib/docker")


def _ports(host: Host, gateway: bool, wanted: Iterable[int]) -> Iterator[Fault]:
    own, others = host.layout["port"], neighbours(host.layout["state_dir"], host.user)
    move = "Set openshell_port to a free port."
    if gateway and own in others:
        yield Fault("ports", f"port {own} kept for the gateway of {others[own]}", "a port of its own", move)
    elif gateway and not can_bind("127.0.0.1", own) and not _is_our_gateway(host):
        yield Fault("ports", f"port {own} in use", "it free for the gateway", f"{move} `ss -ltnp` names the holder.")
    for port in wanted:
        if port == own or port in others or not can_bind("127.0.0.1", port):
            remedy = "Give the agent another port, or stop the holder, which `ss -ltnp` names."
            yield Fault("ports", f"port {port} in use", "it free for the agent", remedy)


def _is_our_gateway(host: Host) -> bool:
    if host.has_unit and docker.is_active(host.layout["gateway_unit"]):
        return True
    return bool(host.layout["adopted"] and run_as(host.owner, packaged.user_unit_is_on))


def _dns(host: Host, first: bool, wanted: Sequence[str]) -> Iterator[Fault]:
    """Behind a proxy, it is the proxy's name that must resolve."""
    proxy = urlsplit(host.spec["proxy"]).hostname
    for name in ([proxy] if first or wanted else []) if proxy else wanted:
        try:
            socket.getaddrinfo(name, None)
        except (OSError, UnicodeError):
            remedy = "Check the name, and the host's name servers in /etc/resolv.conf."
            yield Fault("dns", f"that {name} does not resolve", "its address", remedy)


def _firewall(host: Host) -> Iterator[Fault]:
    """ufw's default is the common cause. Any other shows when a container tries the path, before the downloads."""
    bridge = host.layout["bridge"]
    if not bridge or host.spec["open_firewall"] or not (ufw := find_program("ufw")):
        return
    status = run([ufw, "status", "verbose"]).text
    closed = re.search(r"(deny|reject) \(incoming\)", status)
    if closed and bridge not in status and str(host.layout["port"]) not in status and "172." not in status:
        yield blocked_path(host, "ufw refusing incoming traffic")


def blocked_path(host: Host, found: str) -> Fault:
    source = f"the interface {host.layout['bridge'] or 'lo'}"
    option = " or set openshell_open_firewall to true," if host.layout["bridge"] else ""
    remedy = f"Allow TCP port {host.layout['port']} from {source} in the host's firewall,{option} then run again."
    return Fault("firewall", found, "a path from containers to the gateway", remedy)


def _access(host: Host) -> Iterator[Fault]:
    if host.runtime != "docker" or host.spec["grant_docker"] or host.user == login_name():
        return
    if not (host.account and has_sudo(host.user)):
        yield Fault(
            "access",
            f"that {host.user} has neither Docker nor sudo",
            "Docker's socket, which makes an account root on this host",
            "Set openshell_runtime to podman, which needs no such right, or set openshell_grant_docker to true.",
        )


def _adoption(host: Host) -> Iterator[Fault]:
    if run_as(host.owner, packaged.state_is_elsewhere):
        found, needed = "a packaged gateway with its database elsewhere", f"it at ~/{packaged.GATEWAY_DATABASE}"
        yield Fault("adoption", found, needed, "Move its state there, or choose another openshell_user.")
    if host.layout["adopted"] and (version := run_as(host.owner, packaged.installed_version)):
        try:
            check_supported(version)
            check_direction(host.spec, version)
        except FleetError as error:
            yield Fault("adoption", f"a gateway of OpenShell {version}", "one that can be taken over", str(error))
