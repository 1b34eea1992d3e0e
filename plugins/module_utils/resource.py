"""The one way in which anything is converged: read, compare, apply, read back."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .errors import FleetError

Live = TypeVar("Live")


@dataclass(frozen=True)
class Change:
    """One difference. `changed`, check mode and `--diff` all come from it, so it holds no secret."""

    resource: str
    action: str
    before: Any
    after: Any

    def as_diff(self) -> dict[str, Any]:
        return {
            "before_header": self.resource,
            "after_header": f"{self.resource} ({self.action})",
            "before": _shown(self.before),
            "after": _shown(self.after),
        }


def _shown(value: Any) -> Any:
    if isinstance(value, list):
        return "".join(f"{line}\n" for line in value)
    return value or ""


def difference(resource: str, live: dict[str, Any] | None, wanted: dict[str, Any] | None) -> Change | None:
    """The change between two descriptions, where None means absent."""
    if live == wanted:
        return None
    action = "create" if live is None else "remove" if wanted is None else "update"
    return Change(resource, action, live, wanted)


def report(*changes: Change | None) -> dict[str, Any]:
    """A task's result."""
    made = [change for change in changes if change]
    return {"changed": bool(made), "diff": [change.as_diff() for change in made]}


class Resource(ABC, Generic[Live]):
    """Something on a host that has a wanted state."""

    @abstractmethod
    def read(self) -> Live:
        """The live state. Writes nothing, and raises rather than guesses."""

    @abstractmethod
    def compare(self, live: Live) -> Change | None:
        """What would change. Pure; raises if the wanted state cannot safely be reached."""

    @abstractmethod
    def apply(self, live: Live, change: Change) -> None:
        """Make the change."""

    def plan(self) -> Change | None:
        return self.compare(self.read())

    def converge(self, check_mode: bool = False) -> tuple[Change | None, Live]:
        """Returns the change that was needed, and the live state afterwards."""
        live = self.read()
        change = self.compare(live)
        if change is None or check_mode:
            return change, live
        self.apply(live, change)
        live = self.read()
        if left := self.compare(live):
            raise FleetError(
                f"The step `{change.action} {change.resource}` reported success, but reading back shows "
                f"{left.before!r} where {left.after!r} is wanted. Look at the service's log, then run again."
            )
        return change, live


def concurrently(**reads: Callable[[], Any]) -> dict[str, Any]:
    """Each read's result under its name. The first read that failed, in the order given, raises."""
    results: dict[str, Any] = {}
    failures: dict[str, Exception] = {}

    def collect(name: str) -> None:
        try:
            results[name] = reads[name]()
        except Exception as error:
            failures[name] = error

    threads = [threading.Thread(target=collect, args=(name,)) for name in reads]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for name in reads:
        if name in failures:
            raise failures[name]
    return results
