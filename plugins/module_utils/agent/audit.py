"""Keeps an agent's allowed and denied traffic where only root can change it. Runs as root."""

from __future__ import annotations

import os
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from ..records import locked, make_folder
from .agent import Agent
from .owner import as_owner, identity
from .traffic_log import events_in, read_new, time_of
from .traffic_store import TrafficStore

_WRITE_DELAY = 60  # A line can reach the file a little after the time that it carries.
_BATCHES = 64  # An agent that floods its log must not hold up the rest of upkeep.


def store_folder(agent: Agent) -> Path:
    """Apart from the agent's records, so that it outlives their removal."""
    return Path(agent.host["state_dir"], "audit", *identity(agent).values())


def store_lock(folder: Path) -> AbstractContextManager[None]:
    make_folder(folder, 0o700)
    return locked(folder / "lock", timeout=120)


def collect_traffic(agent: Agent) -> None:
    """Copy the log's new lines. With nothing new, it writes nothing and, under Docker, runs no program."""
    with store_lock(store_folder(agent)):
        catch_up(agent, TrafficStore.open(store_folder(agent)))


def catch_up(agent: Agent, store: TrafficStore) -> None:
    """The caller holds the store's lock. Afterwards `store.until` is up to date, whether or not that was saved."""
    limits = agent.spec["audit"]["days"], agent.spec["audit"]["max_mb"]
    unsaved = limits != (store.days, store.max_mb)
    store.days, store.max_mb = limits
    earliest = (store.until or 0) - _WRITE_DELAY
    for _ in range(_BATCHES):
        started = time.time()
        found = _read(agent, store)
        if found:
            _take(store, found, earliest, started)
        if store.trim(started) or unsaved or (found and found["text"]):
            store.save()
        if not (found and found["more"]):
            return


def _read(agent: Agent, store: TrafficStore) -> dict[str, Any] | None:
    """None if the agent has no log volume. Rootless Podman's is in the owner's folders, so the owner reads it."""

    def read() -> dict[str, Any] | None:
        source = store.source
        if not (source and os.path.isdir(source)):
            volume = agent.runtime.inspect("volume", agent.volumes["log"])
            if volume is None:
                return None
            source = str(volume["Mountpoint"])
        return {**read_new(source, store.cursors), "source": source}

    found: dict[str, Any] | None = read() if agent.host["runtime"] == "docker" else as_owner(agent, read)
    return found


def _take(store: TrafficStore, found: dict[str, Any], earliest: float, started: float) -> None:
    cursors = found["cursors"]
    oldest = min((time_of(cursor["head"]) or started for cursor in cursors.values()), default=None)
    if oldest is None and store.cursors:
        return  # The log has been emptied. Where the gap ends is known once it has a line again.
    newest_known = max(store.cursors, default=None)
    if newest_known and store.until and cursors.get(newest_known, {"restarted": True})["restarted"]:
        # The file that we were reading is gone, and with it whatever was added to it since.
        after = [time_of(cursor["head"]) or started for name, cursor in cursors.items() if name >= newest_known]
        store.gaps.append([store.until, max(store.until, min(after, default=started))])
    events = list(events_in(found["text"], earliest, time.time()))
    store.add(events)
    store.source, store.cursors = found["source"], cursors
    store.since = store.since or oldest
    store.until = max((event.at for event in events), default=store.until) if found["more"] else started
