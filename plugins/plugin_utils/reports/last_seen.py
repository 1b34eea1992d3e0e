"""The controller's memory of each host's last report, for when the host is away."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...module_utils.errors import FleetError
from ...module_utils.records import Record, fingerprint
from .report import Data


@dataclass(frozen=True)
class LastSeen:
    """`scope` tells a host from one of the same name in another inventory, or asked about other agents."""

    folder: str
    host: str
    scope: object

    @property
    def _record(self) -> Record:
        return Record(Path(self.folder, f"{fingerprint([self.host, self.scope])}.json").expanduser())

    def load(self) -> Data:
        """Nothing if the host was never seen, or its record is damaged or of another format."""
        with suppress(FleetError, OSError):
            return self._record.load()
        return {}

    def save(self, agents: list[Data], at: float) -> None:
        self._record.save({"host": self.host, "at": at, "agents": agents})
