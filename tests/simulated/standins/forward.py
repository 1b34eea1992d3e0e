"""`openshell forward service`, which really listens, and answers for the agent's dashboard."""

import os
import socket
import time
from contextlib import suppress

from .agent import is_up
from .cli import command, error, sandbox_of
from .world import World

LONGEST_LIFE = 3600  # In case the tests were killed before they could stop it.


@command("forward service")
def serve(world, name, *, target_port, local):
    if sandbox_of(world, name)["phase"] != "Ready":
        raise error(f"sandbox '{name}' is not ready")
    world.release()
    address, port = local.split(":")
    if address != "127.0.0.1":
        raise error("The stand-in listens only on 127.0.0.1.")
    end = time.monotonic() + LONGEST_LIFE
    with socket.create_server((address, int(port))) as server:
        os.close(1)  # Tells `systemctl` that it is up.
        server.settimeout(1)
        while os.path.exists(world.root) and time.monotonic() < end:
            with suppress(OSError), server.accept()[0] as client:
                client.settimeout(1)
                if client.recv(4096) and _agent_is_up(world, name):
                    client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\nConnection: close\r\n\r\nok\n")


def _agent_is_up(world, name):
    with World(world.root) as now:
        sandbox = now["workspaces"].get(world.workspace, {"sandboxes": {}})["sandboxes"].get(name)
        return now["gateway"] and sandbox and is_up(now, sandbox)
