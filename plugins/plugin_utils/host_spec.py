"""Checks the variables of the role openshell on the controller, and turns them into a spec that holds no secret."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ..module_utils.errors import FleetError
from ..module_utils.host.company import LOCAL_NAMES
from ..module_utils.host.layout import check_user_name
from ..module_utils.versions import check_supported
from .sandbox_spec import company_authorities

PINNED_CHECKSUMS = {
    "0.0.116": {
        "openshell-x86_64-unknown-linux-musl.tar.gz": (
            "4fb4476d80a1875a0b83547ec3aba999cf0a2e2d75f95f2f709b622e2103520e"
        ),
        "openshell-aarch64-unknown-linux-musl.tar.gz": (
            "7a949c48d1e000cd280869eea1e203e24816b9cfefc575b68a8b72b939cb3f43"
        ),
        "openshell-gateway-x86_64-unknown-linux-gnu.tar.gz": (
            "59c6da724eae7a00c28826f9191efbdf4fbaa5c768afdc8dea6a80a949ebcc89"
        ),
        "openshell-gateway-aarch64-unknown-linux-gnu.tar.gz": (
            "292c379193a339220234ffea585350901468bb8f4076e2076bc074e8ed18974b"
        ),
        "openshell-sandbox-x86_64-unknown-linux-musl.tar.gz": (
            "0bb160f73e5007338b94e3c868f66f50c71cd65c27c932ed9a4fa67c49e6d423"
        ),
    }
}
# Serves an architecture whose supervisor archive has no checksum.
PINNED_SUPERVISOR_IMAGES = {
    "0.0.116": (
        "ghcr.io/nvidia/openshell/supervisor@sha256:c8c42aef16c200063e32cbf72e553e4ead027085427b555efafd95063ecead42"
    )
}
_SWITCHES = ("install_packages", "grant_docker", "close_ports", "open_firewall", "allow_downgrade", "proxy_sandboxes")
# The layout reports these, so another value would make it lie.
_OWN_DRIVER_SETTINGS = ("network_name", "sandbox_namespace", "supervisor_bin", "supervisor_image", "host_gateway_ip")


def resolve_host(inputs: dict[str, Any], locate: Callable[[str], str]) -> dict[str, Any]:
    """`inputs` are the role's variables, less their prefix and typed. `locate` finds a controller's file."""
    version = _text(inputs, "version").removeprefix("v")
    check_supported(version)
    spec = {
        "user": check_user_name(_text(inputs, "user")) if _text(inputs, "user") else None,
        "version": version,
        "runtime": inputs["runtime"],
        "port": _port(inputs["port"]),
        "checksums": _checksums(inputs["checksums"], version),
        "supervisor_image": _supervisor_image(_text(inputs, "supervisor_image"), version),
        "driver_settings": _driver_settings(inputs["driver_settings"]),
        "docker_settings": _docker_settings(inputs["docker_settings"]),
        "ca": company_authorities(locate(_text(inputs, "ca_file"))) if _text(inputs, "ca_file") else "",
        "command_dir": _text(inputs, "command_dir") and _folder(inputs, "command_dir"),
        **{name: _folder(inputs, name) for name in ("install_dir", "unit_dir", "state_dir")},
        **{name: inputs[name] for name in (*_SWITCHES, "skip_checks", "min_memory_mb", "min_disk_mb")},
        **_proxy(inputs),
    }
    if spec["proxy"] and spec["proxy_sandboxes"] and spec["runtime"] == "docker":
        raise FleetError(
            "With Docker, OpenShell cannot send a sandbox's traffic through a proxy. Set openshell_runtime to podman. "
            "Or set openshell_proxy_sandboxes to false: downloads and inference then use the proxy, and what the "
            "policy allows goes out directly."
        )
    return dict(json.loads(json.dumps(spec)))


def _text(inputs: dict[str, Any], name: str) -> str:
    return "" if inputs[name] is None else str(inputs[name]).strip()


def _port(port: int | None) -> int | None:
    if port is not None and not 1024 <= port <= 65535:
        raise FleetError(f"openshell_port is {port}. Choose a port from 1024 to 65535.")
    return port


def _folder(inputs: dict[str, Any], name: str) -> str:
    path = _text(inputs, name)
    if not path.startswith("/") or not path.isprintable() or set(path) & set('"\\$`'):
        raise FleetError(f"openshell_{name} is {path!r}. Give an absolute path without quotes, backslashes or `$`.")
    return os.path.normpath(path)


def _checksums(given: dict[str, Any], version: str) -> dict[str, str]:
    checksums = {name: str(value).strip().lower().removeprefix("sha256:") for name, value in given.items()}
    for name, value in checksums.items():
        if not re.fullmatch(r"[0-9a-f]{64}", value):
            raise FleetError(f"The checksum of {name} in openshell_checksums is {value!r}. Give its SHA-256, in hex.")
    if not checksums and version not in PINNED_CHECKSUMS:
        raise FleetError(
            f"The role has checksums for OpenShell {', '.join(PINNED_CHECKSUMS)} and not for {version}. Set "
            "openshell_checksums to each archive's name and SHA-256, from the release's own checksum files."
        )
    # Whoever gives a program's checksum means that archive, whichever C library the pinned one was built for.
    replaced = {name.rpartition("-")[0] for name in checksums}
    pinned = PINNED_CHECKSUMS.get(version, {})
    return {**{name: value for name, value in pinned.items() if name.rpartition("-")[0] not in replaced}, **checksums}


def _supervisor_image(image: str, version: str) -> str | None:
    if image and not re.fullmatch(r"(\w[\w./:-]*@)?sha256:[0-9a-f]{64}", image):
        raise FleetError(f"openshell_supervisor_image is {image!r}. A tag can move: write it as NAME@sha256:DIGEST.")
    return image or PINNED_SUPERVISOR_IMAGES.get(version)


def _driver_settings(given: dict[str, Any]) -> dict[str, Any]:
    for key, value in given.items():
        if key in _OWN_DRIVER_SETTINGS:
            raise FleetError(f"The role sets {key} itself. Take it out of openshell_driver_settings.")
        plain = all(isinstance(item, (str, int, float)) for item in (value if isinstance(value, list) else [value]))
        if not re.fullmatch(r"[a-z0-9_]+", str(key)) or not plain:
            raise FleetError(
                f"openshell_driver_settings cannot hold {key!r}: {value!r}. "
                "Give a key of gateway.toml's driver table, with a text, number, boolean or list."
            )
    return dict(sorted(given.items()))


def _docker_settings(given: dict[str, Any]) -> dict[str, Any]:
    if re.search(r"://[^/\"]*@", json.dumps(given)):
        raise FleetError(
            "openshell_docker_settings holds a password, which diffs would show. "
            "Put that one setting in /etc/docker/daemon.json yourself; the role keeps it."
        )
    return given


def _proxy(inputs: dict[str, Any]) -> dict[str, Any]:
    url, credentials, exempt = _text(inputs, "proxy"), _text(inputs, "proxy_credentials"), inputs["no_proxy"]
    if not url:
        return {"proxy": "", "proxy_login": "", "no_proxy": []}
    if "@" in url:
        raise FleetError("openshell_proxy holds a login. Move its `user:password` to openshell_proxy_credentials.")
    if not re.fullmatch(r"http://([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}/?", url):
        raise FleetError(f"openshell_proxy is {url!r}. Write it as http://HOST:PORT, the only form OpenShell takes.")
    if credentials and not (re.fullmatch(r"[^:]+:.*", credentials) and credentials.isprintable()):
        raise FleetError("openshell_proxy_credentials must be `user:password`, on one line.")
    if odd := [name for name in exempt if not re.fullmatch(r"[\w.*:/\[\]-]+", name)]:
        raise FleetError(f"openshell_no_proxy has {odd[0]!r}. List host names, domains, addresses or address ranges.")
    # A slow hash lets the plan notice a new password without holding it.
    login = credentials and hashlib.scrypt(credentials.encode(), salt=url.encode(), n=2**14, r=8, p=1).hex()[:16]
    no_proxy = list(dict.fromkeys([*LOCAL_NAMES, *exempt]))
    return {"proxy": f"http://{urlsplit(url).netloc}", "proxy_login": login, "no_proxy": no_proxy}
