"""Answers a question about a host's traffic records, and says what period the answer covers. Runs as root."""

from __future__ import annotations

import heapq
import re
import time
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..options import lifetime_seconds
from ..policy.hosts import host_matches
from ..printable import printable
from ..resources.decision import split_destination
from .agent import Agent, recorded_agents
from .audit import catch_up, store_folder, store_lock
from .selection import attempt
from .traffic_log import Event
from .traffic_store import DAY, TrafficStore

MAX_CONTACTS = 1000


@dataclass(frozen=True)
class Question:
    host: str = "**"
    port: int | None = None
    verdict: str | None = None
    since: float = 0
    until: float | None = None
    latest: int = 20

    @classmethod
    def asked(
        cls, destination: str, verdict: str | None, since: str | None, until: str | None, latest: int
    ) -> Question:
        """From the words that a person typed."""
        host, port = split_destination(destination.strip())
        start, end = _moment(since) if since else 0, _moment(until, whole_day=True) if until else None
        if end is not None and end < start:
            raise FleetError(f"The period from {since} to {until} ends before it starts. Swap the two.")
        return cls(host, port, verdict, start, end, latest)


def _moment(text: str, whole_day: bool = False) -> float:
    text = text.strip()
    if re.fullmatch(r"\d+[smhd]", text):
        return time.time() - lifetime_seconds(text)
    try:
        moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError:
        raise FleetError(f"{text!r} is not a time. Write it like 8h, 7d, 2027-01-31 or 2027-01-31T14:00Z.") from None
    last_second = DAY - 0.001 if whole_day and ":" not in text else 0
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() + last_second


def query_traffic(
    state_dir: str, narrowing: list[str | None], question: Question, collect: bool = True
) -> list[dict[str, Any]]:
    """One answer for each agent, removed ones included."""
    agents = {store_folder(agent): agent for agent in recorded_agents(state_dir, *narrowing)}
    stored = {
        index.parent
        for index in Path(state_dir, "audit").glob("*/*/*/index.json")
        if all(wanted in (None, part) for wanted, part in zip(narrowing, index.parts[-4:-1]))
    }
    return [
        {
            **dict(zip(("user", "workspace", "name"), folder.parts[-3:])),
            "removed": folder not in agents,
            **attempt(partial(_answer, folder, agents.get(folder), question, collect)),
        }
        for folder in sorted(stored | agents.keys())
    ]


def _answer(folder: Path, agent: Agent | None, question: Question, collect: bool) -> dict[str, Any]:
    if not collect:
        return search(TrafficStore.open(folder), question)
    with store_lock(folder):
        store = TrafficStore.open(folder)
        if agent is None:
            if store.trim(time.time()):
                store.save()
            return search(store, question)
        try:
            catch_up(agent, store)
        except (FleetError, OSError) as error:
            return {**search(TrafficStore.open(folder), question), "not_collected": printable(error)}
        return search(store, question)


def search(store: TrafficStore, question: Question) -> dict[str, Any]:
    covers = cache(partial(host_matches, question.host))
    plain = "" if set(question.host) & set("*:") else question.host.lower().rstrip(".")
    until = question.until or float("inf")
    contacts: dict[tuple[str, int, str, str], dict[str, Any]] = {}
    latest: list[Event] = []
    unlisted = 0
    for event in store.events(question.since, plain):
        # An unclear event may have been either, so it answers both questions.
        verdict_fits = question.verdict in (None, event.verdict) or event.verdict == "unclear"
        if not (event.at <= until and question.port in (None, event.port) and verdict_fits and covers(event.host)):
            continue
        heapq.heappush(latest, event)
        if len(latest) > question.latest:
            heapq.heappop(latest)
        key = (event.host, event.port, event.program, event.verdict)
        if key not in contacts and len(contacts) == MAX_CONTACTS:
            unlisted += 1
            continue
        fields = dict(zip(("host", "port", "program", "verdict"), key))
        contact = contacts.setdefault(key, {**fields, "count": 0, "first": event.at, "last": event.at})
        contact.update(
            count=contact["count"] + 1, first=min(contact["first"], event.at), last=max(contact["last"], event.at)
        )
    return {
        "contacts": [contacts[key] for key in sorted(contacts)],
        "unlisted": unlisted,
        "latest": [event._asdict() for event in sorted(latest)],
        "covers": _coverage(store, question.since, until),
    }


def _coverage(store: TrafficStore, since: float, until: float) -> dict[str, Any] | None:
    if store.since is None or store.until is None:
        return None
    start, end = max(store.since, since), min(store.until, until)
    gaps = [{"from": max(a, start), "to": min(b, end)} for a, b in store.gaps if a < end and b > start]
    return {"from": start, "to": end, "gaps": gaps} if start <= end else None
