"""Root's copy of one agent's traffic: files of JSON lines, and an index that says what period they cover."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import FleetError
from ..records import Record, make_folder
from .traffic_log import Event

DAY = 86400
_PARTS = 20  # The oldest part goes when the store is full, so this is how finely it is trimmed.


@dataclass
class TrafficStore:
    """Only what the index names counts, so a collection that dies midway is simply made again."""

    folder: Path
    days: int = 0
    max_mb: float = 0
    source: str | None = None  # The log volume's folder.
    cursors: dict[str, Any] = field(default_factory=dict)
    parts: list[dict[str, Any]] = field(default_factory=list)
    next_part: int = 1
    since: float | None = None
    until: float | None = None  # Everything logged before this has been copied.
    gaps: list[list[float]] = field(default_factory=list)

    @classmethod
    def open(cls, folder: Path) -> TrafficStore:
        return cls(folder, **Record(folder / "index.json").load())

    def save(self) -> None:
        Record(self.folder / "index.json").save({name: value for name, value in vars(self).items() if name != "folder"})
        named = {part["name"] for part in self.parts}
        for path in self.folder.glob("*.jsonl"):
            if path.name not in named:
                path.unlink()

    def add(self, events: list[Event]) -> None:
        make_folder(self.folder, 0o700)
        additions: dict[str, tuple[int, list[str]]] = {}
        for event in events:
            part, line = self._part_for(event), json.dumps(event, separators=(",", ":")) + "\n"
            additions.setdefault(part["name"], (part["size"], []))[1].append(line)
            part.update(size=part["size"] + len(line), last=max(part["last"], event.at))
        for name, (size, lines) in additions.items():
            with open(os.open(self.folder / name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w") as file:
                file.truncate(size)
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())

    def _part_for(self, event: Event) -> dict[str, Any]:
        newest = self.parts[-1] if self.parts else None
        if not newest or newest["size"] >= self.max_mb * 1e6 / _PARTS or event.at // DAY > newest["last"] // DAY:
            self.parts.append({"name": f"{self.next_part:08}.jsonl", "size": 0, "last": event.at})
            self.next_part += 1
        return self.parts[-1]

    def trim(self, now: float) -> bool:
        """Drop the oldest parts that are over either limit. Returns whether there were any."""
        count = len(self.parts)
        while self.parts and (
            self.parts[0]["last"] < now - self.days * DAY or sum(one["size"] for one in self.parts) > self.max_mb * 1e6
        ):
            self.since = max(self.since or 0, self.parts.pop(0)["last"] + 0.001)
        self.gaps = [gap for gap in self.gaps if gap[1] > (self.since or 0)]
        return len(self.parts) < count

    def events(self, since: float = 0, containing: str = "") -> Iterator[Event]:
        """`containing` spares the parsing of lines that cannot match."""
        for part in self.parts:
            if part["last"] < since:
                continue
            path = self.folder / part["name"]
            try:
                data = path.read_bytes()[: part["size"]]
                if len(data) != part["size"]:
                    raise ValueError("it is cut short")
                events = [Event(*json.loads(line)) for line in data.decode().splitlines() if containing in line]
            except (OSError, ValueError, TypeError) as error:
                raise FleetError(
                    f"The traffic record {path} is damaged ({error}). Move its folder aside to start a new record."
                ) from error
            yield from (event for event in events if event.at >= since)
