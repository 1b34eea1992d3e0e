"""The text of the gateway's unit, of Podman's, and of gateway.toml."""

from __future__ import annotations

import json
from typing import Any

from ..systemd import HEADER, quote
from .firewall import Table, gateway_table, opening_rule, podman_table
from .layout import Host

# Podman looks the tag up each time a sandbox starts, so an upgrade reaches the sandboxes that exist.
SUPERVISOR_IMAGE = "localhost/nemoclaw-supervisor:installed"
# A line for each request would flood the journal, as sandboxes poll every second.
_LOG_LEVEL = "info,openshell_server::multiplex=warn"
# After a crash of Docker, an orderly stop would wait for Docker, whose restart waits for that stop.
_STOP_WITHOUT_DOCKER = 'ExecStop=-/bin/sh -c "systemctl --quiet is-active docker.service || kill -KILL $$MAINPID"'
_KEEP_RUNNING = ["Restart=always", "RestartSec=2"]


def gateway_config(host: Host) -> str:
    layout, spec = host.layout, host.spec
    driver: dict[str, Any] = {"network_name": layout["network"]}
    if host.runtime == "docker":
        driver.update(sandbox_namespace=layout["namespace"], supervisor_bin=str(host.bin_dir / "openshell-sandbox"))
    else:
        driver.update(supervisor_image=SUPERVISOR_IMAGE, host_gateway_ip=layout["host_address"])
        # Under Podman the supervisor may not signal the agent, so every stop takes all of this time.
        driver.update(stop_timeout_secs=10)
        if spec["proxy"] and spec["proxy_sandboxes"]:
            driver.update(https_proxy=spec["proxy"], no_proxy=",".join(spec["no_proxy"]))
            if spec["proxy_login"]:
                driver.update(proxy_auth_file=str(host.folder / "proxy-login"), proxy_auth_allow_insecure=True)
    tables: dict[str, dict[str, Any]] = {
        "openshell": {"version": 1},
        "openshell.gateway": {
            "bind_address": f"127.0.0.1:{layout['port']}",
            "compute_drivers": [host.runtime],
            "log_level": _LOG_LEVEL,
        },
        f"openshell.drivers.{host.runtime}": {**driver, **spec["driver_settings"]},
    }
    # JSON's strings, numbers, booleans and lists are also TOML's.
    return "\n".join(
        f"[{name}]\n" + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
        for name, table in tables.items()
    )


def gateway_unit(host: Host) -> str:
    """A system unit, because only that can stop before Docker does. Otherwise a Docker restart ruins sandboxes."""
    runtime = "docker.service" if host.runtime == "docker" else host.podman_unit
    program = host.bin_dir / "openshell-gateway"
    if host.layout["adopted"]:
        # Nothing here may run as root: the environment holds what the owner wrote.
        start = [f"ExecStart={quote(program, '--drivers', host.runtime)}"]
    else:
        start = [*_gateway_rules(host), f"ExecStart={quote(program, '--config', host.folder / 'gateway.toml')}"]
    return _lines(
        "[Unit]",
        f"Description=OpenShell gateway of {host.user}",
        f"Requires={runtime}",
        f"After={runtime} nftables.service systemd-user-sessions.service",
        "StartLimitIntervalSec=0",
        "\n[Service]",
        f"User={host.user}",
        f"EnvironmentFile={str(host.folder / 'gateway.env').replace('%', '%%')}",
        *start,
        *([_STOP_WITHOUT_DOCKER] if host.runtime == "docker" else []),
        *_KEEP_RUNNING,
        "TimeoutStopSec=150",
        "UMask=0077",
        "\n[Install]",
        f"WantedBy=multi-user.target {runtime}",
    )


def podman_unit(host: Host) -> str:
    """Podman's API in a unit of our own, so that the ports which it publishes can be told from the owner's others."""
    uid = host.account.uid if host.account else "UID"
    address = host.layout["host_address"]
    return _lines(
        "[Unit]",
        f"Description=Podman for the OpenShell gateway of {host.user}",
        f"Requires=user@{uid}.service",
        f"After=user@{uid}.service nftables.service network.target",
        "StartLimitIntervalSec=0",
        "\n[Service]",
        f"User={host.user}",
        f"Environment=XDG_RUNTIME_DIR=/run/user/{uid}",
        f"Environment={quote(f'CONTAINERS_CONF_OVERRIDE={host.podman_settings}')}",
        f"RuntimeDirectory=nemoclaw-podman-{host.user}",
        "RuntimeDirectoryMode=0700",
        "Delegate=yes",
        "KillMode=process",  # Sandboxes outlive a crash of the API, and so does the table that closes their ports.
        *([f"ExecStartPre=+{quote('ip', 'address', 'replace', f'{address}/32', 'dev', 'lo')}"] if address else []),
        *_loading(podman_table(host)),
        f"ExecStart={quote('podman', 'system', 'service', '--time=0', f'unix://{host.podman_socket}')}",
        *_KEEP_RUNNING,
        "\n[Install]",
        "WantedBy=multi-user.target",
    )


def firewall_hook(host: Host) -> str:
    """A drop-in for nftables.service, which flushes every table as it starts, reloads or stops."""
    tables = {host.layout["gateway_unit"]: gateway_table(host), host.podman_unit: podman_table(host)}
    units = [unit for unit, table in tables.items() if table]
    if not units:
        return ""
    reload = quote("systemctl", "--no-block", "reload", *units)
    return HEADER + _lines(
        "[Service]", *(f"{when}=-{reload}" for when in ("ExecStartPost", "ExecReload", "ExecStopPost"))
    )


def _gateway_rules(host: Host) -> list[str]:
    table = gateway_table(host)
    rules = _loading(table)
    if table:
        rules += [f"ExecStopPost=-+{quote('nft', f'delete table inet {table.name}')}"]
    if host.layout["bridge"] and host.spec["open_firewall"]:
        rules += [f"ExecStartPre=+{quote(*opening_rule(host, '-I'))}"]
        rules += [f"ExecStopPost=-+{quote(*opening_rule(host, '-D'))}"]
    return rules


def _loading(table: Table | None) -> list[str]:
    return [f"{when}=+{quote('nft', table.script)}" for when in ("ExecStartPre", "ExecReload")] if table else []


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
