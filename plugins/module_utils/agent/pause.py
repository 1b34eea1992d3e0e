"""Holds an agent's processes still while its files are copied.

The runtime's own `pause` will not do: OpenShell takes a paused container for a failed one, and Error is final.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from ..errors import FleetError
from ..records import LOCK_TIMEOUT, locked, own_dir
from ..runtime import Container
from .agent import Agent

# Signals go to every process of the agent's user, so these run only where the supervisor is process 1.
_GUARD = "grep -qa openshell-sandbox /proc/1/cmdline || exit 3; "
_RESUME = "kill -s CONT -- -1; true"
# Its input ends when the run does, however that ends.
_PAUSE = f"kill -s STOP -- -1; echo paused; read _; {_RESUME}"


def files_lock(agent: Agent, timeout: float = LOCK_TIMEOUT) -> AbstractContextManager[None]:
    """Held for as long as an agent's files are copied or moved. Whoever also needs the workspace's takes that first."""
    return locked(own_dir(agent.cli.gateway, f"{agent.spec['workspace']}.{agent.name}.files.lock"), timeout)


@contextmanager
def paused(agent: Agent, container: Container) -> Iterator[None]:
    from .container_io import agents_user, inside, streaming

    record, place = agent.record("paused"), inside(container, agents_user(agent, container.image_id))
    record.save({"container": container.id, "place": place})
    try:
        with streaming(agent, [*place, "sh", "-c", _GUARD + _PAUSE]) as (_, output):
            if output.readline() != b"paused\n":
                raise EOFError("the agent was not paused")
            yield
            if not record.load():
                raise FleetError(f"The sandbox {agent.name} was stopped while its files were copied. Run again.")
        record.delete()
    finally:
        resume(agent)


def left_paused(agent: Agent) -> bool:
    """Whether a run died with the agent paused."""
    if not agent.record("paused").load():
        return False
    try:
        with files_lock(agent, timeout=0):
            return bool(agent.record("paused").load())
    except FleetError:
        return False


def resume(agent: Agent) -> None:
    record = agent.record("paused")
    if pause := record.load():
        outcome = agent.runtime.run(*pause["place"], "sh", "-c", _GUARD + _RESUME)
        container = agent.runtime.inspect("container", pause["container"]) if outcome.rc else None
        if container and container["State"]["Running"]:
            outcome.check("The agent may still be paused. Run again.")
        record.delete()
