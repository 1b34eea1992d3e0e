"""OpenClaw leases its state folder for five minutes, and a killed container never gives the lease back."""

from __future__ import annotations

from ..errors import FleetError
from ..process import wait_for
from .agent import STATE_PATH, Agent

_DATABASE = f"{STATE_PATH}/state/openclaw.sqlite"
# A database that has no such table, or is ruined, holds no lease. OpenClaw itself says what is wrong with it.
_RELEASE = """
import contextlib, os, sqlite3, sys
if os.path.isfile(sys.argv[1]):
    with contextlib.suppress(sqlite3.DatabaseError), sqlite3.connect(sys.argv[1]) as database:
        database.execute("DELETE FROM state_leases WHERE scope = 'gateway-owner'")
"""


def check_unused(agent: Agent) -> None:
    """Two OpenClaws would corrupt the state. A helper container that a killed run left gets time to end."""
    volume = agent.volumes["state"]

    def holders() -> list[str]:
        return agent.runtime.run("ps", "--quiet", "--filter", f"volume={volume}").check().text.split()

    if not wait_for(lambda: not holders(), agent.spec["call_timeout"] / 2, interval=1):
        raise FleetError(
            f"The container {' '.join(holders())} still runs on the agent's state, {volume}. Stop it, then run again."
        )


def release_lease(agent: Agent, image: str, user: str) -> None:
    check_unused(agent)
    volumes = {agent.volumes["state"]: STATE_PATH}
    outcome = agent.runtime.throwaway(image, volumes, "python3", "-I", "-c", _RELEASE, _DATABASE, user=user)
    outcome.check("The agent's database could not be opened. Mend the image, which needs python3, then run again.")
