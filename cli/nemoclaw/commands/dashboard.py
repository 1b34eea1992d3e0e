"""`nemoclaw dashboard`. The address holds the token, so it goes into no argument list, and no log unasked."""

from __future__ import annotations

import socket
import subprocess
import sys
import tempfile
import webbrowser
from pathlib import Path

import click

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.config import dashboard_token
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.ports import accepts, can_bind, serves
from ansible_collections.nemoclaw.fleet.plugins.module_utils.process import wait_for

from ..output import note, say, show_json
from ..remote import RemoteAgent, Way
from ..target import Target, require_running, with_target

PATIENCE = 30  # Seconds for the dashboard to answer, which may just have been started.


@click.command()
@click.option("--print", "print_only", is_flag=True, help="Print the address, token and all, and open no browser.")
@click.option("--json", "as_json", is_flag=True, help="The same, as JSON.")
@click.option(
    "--port", type=click.IntRange(1024, 65535), help="With -i: the tunnel's port here.  [default: a free one]"
)
@with_target
def dashboard(target: Target, print_only: bool, as_json: bool, port: int | None) -> None:
    """Open the agent's chat page in a browser. With -i, through an SSH tunnel that lasts until Ctrl-C."""
    agent = require_running(target.agent())
    token, own_port = dashboard_token(agent), agent.spec["dashboard"]["port"]
    if not token:
        raise FleetError("The dashboard has no token yet. Run `nemoclaw onboard` to finish setting up.")
    if not (isinstance(agent, RemoteAgent) and agent.way.ssh != []):
        _present(own_port, token, print_only, as_json)
        return
    port = port or _free_port()
    with _tunnel(agent.way, port, own_port) as tunnel:
        try:
            if not wait_for(lambda: tunnel.poll() is not None or accepts("127.0.0.1", port), 120) or tunnel.returncode:
                raise FleetError("The tunnel did not open; ssh's reason is above. The host must allow TCP forwarding.")
            _present(port, token, print_only, as_json)
            note("The tunnel is open. Ctrl-C closes it.")
            tunnel.wait()
            raise FleetError("The tunnel has closed. Run this again to open another.")
        except KeyboardInterrupt:
            note("")
        finally:
            tunnel.terminate()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _tunnel(way: Way, port: int, remote_port: int) -> subprocess.Popen[bytes]:
    if not can_bind("127.0.0.1", port):
        raise FleetError(f"Something else listens on port {port}. Choose another, or leave --port out.")
    # On a shared connection the forward would outlive this command.
    options = ["-N", "-o", "ControlPath=none", "-o", "ExitOnForwardFailure=yes"]
    argv = way.ssh_with(*options, "-L", f"127.0.0.1:{port}:127.0.0.1:{remote_port}")
    return subprocess.Popen(argv, stdin=subprocess.DEVNULL)


def _present(port: int, token: str, print_only: bool, as_json: bool) -> None:
    page = f"http://127.0.0.1:{port}/"
    if not wait_for(lambda: serves(port, "/readyz"), PATIENCE):
        raise FleetError(f"The dashboard does not answer at {page}. `nemoclaw doctor` says what to do.")
    url = f"{page}#token={token}"
    if as_json:
        show_json({"url": url})
    elif not print_only and _open_in_browser(url):
        note(f"Opened {page} in your browser.")
    elif print_only or sys.stdout.isatty():
        say(url)
    else:
        raise FleetError("No browser could be opened. `nemoclaw dashboard --print` prints the address, with its token.")


def _open_in_browser(url: str) -> bool:
    """Through a private page that leads on. It is in the home folder, since a snap's browser can read no other."""
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return False
    if browser.name in ("www-browser", "links", "elinks", "lynx", "w3m"):  # The dashboard needs JavaScript.
        return False
    with tempfile.NamedTemporaryFile("w", dir=Path.home(), prefix="nemoclaw-", suffix=".html", delete=False) as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">\n')
    quiet = subprocess.DEVNULL
    remove = ["sh", "-c", 'sleep 60; rm -f "$0"', file.name]
    subprocess.Popen(remove, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    return browser.open(Path(file.name).as_uri())
