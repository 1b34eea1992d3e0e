"""OpenClaw leases its state folder for five minutes, and a killed container never gives the lease back."""

from __future__ import annotations

from ..errors import FleetError
from .agent import STATE_PATH, Agent

_DATABASE = f"{STATE_PATH}/state/openclaw.sqlite"
_RELEASE = """
import os, sqlite3, sys
path = sys.argv[1]
if os.path.isfile(path):
    with sqlite3.connect(path) as database:
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'state_leases'").fetchone():
            database.execute("DELETE FROM state_leases WHERE scope = 'gateway-owner'")
"""


def release_lease(agent: Agent, image: str) -> None:
    """Refuses while any container runs on the state: two OpenClaws would corrupt it."""
    volume = agent.volumes["state"]
    if holders := agent.runtime.run("ps", "--quiet", "--filter", f"volume={volume}").check().text.split():
        raise FleetError(
            f"The container {holders[0]} still runs on the agent's state, {volume}. Stop it, then run again."
        )
    outcome = agent.runtime.throwaway(
        image, {volume: STATE_PATH}, "python3", "-I", "-c", _RELEASE, _DATABASE, user=None
    )
    outcome.check("The agent's database could not be opened. Restore a backup, or mend the image.")
