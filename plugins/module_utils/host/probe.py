"""The part of preflight that only a container can answer. It runs once the runtime does, before any download."""

from __future__ import annotations

import os
import socket
import sys

from ..account import run_as
from ..process import run
from ..runtime import Runtime
from .firewall import opening_rule
from .layout import Host
from .preflight import Fault, blocked_path, report

_IMAGE = "localhost/nemoclaw-probe:empty"
_EMPTY_TAR = bytes(1024)
_CONNECT = """
import socket, sys
try:
    socket.create_connection((sys.argv[1], int(sys.argv[2])), 5)
except OSError as error:
    sys.exit(f"no connection: {error}")
"""


def probe_from_a_container(host: Host) -> None:
    """No image is at hand yet, so the container is an empty one that borrows the host's own Python."""
    address = host.layout["host_address"] or _bridge_address(host)
    opened = host.layout["bridge"] and host.spec["open_firewall"]
    with socket.create_server((address, host.layout["port"])):
        if opened:
            run(opening_rule(host, "-I")).check()
        try:
            trouble = run_as(host.owner, lambda: _connect(host, address))
        finally:
            if opened:
                run(opening_rule(host, "-D"))
    if "no connection" in trouble:
        report([blocked_path(host, f"{trouble}, from a container to {address}")], "OpenShell was not installed.")
    if trouble:
        remedy = f"Make `{host.runtime} run` work for {host.user}, or add `container` to openshell_skip_checks."
        report([Fault("container", trouble, "a container that starts", remedy)], "OpenShell was not installed.")


def _bridge_address(host: Host) -> str:
    template = "{{range .IPAM.Config}}{{.Gateway}} {{end}}"
    shown = Runtime().run("network", "inspect", "--format", template, host.layout["network"]).check()
    if not shown.text.split():
        raise shown.unreadable()
    return shown.text.split()[0]


def _connect(host: Host, address: str) -> str:
    runtime, python = Runtime(host.runtime), os.path.realpath(sys.executable)
    os.environ["CONTAINERS_CONF_OVERRIDE"] = str(host.podman_settings)  # This is a process of its own.
    folders = {"/usr", "/lib", "/lib64", sys.base_prefix}
    mounts = [f"--volume={folder}:{folder}:ro" for folder in sorted(folders) if os.path.isdir(folder)]
    network = host.layout["network"] if host.runtime == "docker" else "bridge"
    options = ["--rm", "--pull=never", f"--network={network}", "--security-opt=label=disable", "--cap-drop=all"]
    runtime.run("import", "-", _IMAGE, stdin=_EMPTY_TAR).check()
    try:
        outcome = runtime.run(
            "run", *options, *mounts, _IMAGE, python, "-c", _CONNECT, address, str(host.layout["port"])
        )
    finally:
        runtime.run("rmi", _IMAGE)
    return (outcome.message or f"exit code {outcome.rc}") if outcome.rc else ""
