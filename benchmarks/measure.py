"""Times rival ways of doing one job in turn, so that the machine's moods fall on all alike."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

# Does the job once. It may return its own seconds, if only part of what it did is to count.
Contender = Callable[[], object]


@dataclass(frozen=True)
class Sample:
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def __str__(self) -> str:
        return f"{self.median:.2f} ({min(self.values):.2f} to {max(self.values):.2f})"


def timed(work: Contender) -> float:
    start = time.perf_counter()
    own = work()
    return own if isinstance(own, float) else time.perf_counter() - start


def time_each(title: str, jobs: Iterable[tuple[str, Contender]]) -> None:
    print(f"\n{title}: seconds, one run each")
    for name, work in jobs:
        print(f"  {name:34}{timed(work):.2f}", flush=True)


def race(title: str, contenders: dict[str, Contender], rounds: int, warm_up: bool = True) -> dict[str, Sample]:
    if warm_up:
        for work in contenders.values():
            work()
    results = [{name: timed(work) for name, work in contenders.items()} for _ in range(rounds)]
    samples = {name: Sample([result[name] for result in results]) for name in contenders}
    print(f"\n{title}: median seconds (range) of {rounds}")
    for name, sample in samples.items():
        print(f"  {name:34}{sample}", flush=True)
    return samples


def judge(claim: str, value: float, *, at_least: float | None = None, at_most: float | None = None) -> None:
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    target = f"at least {at_least}" if at_least is not None else f"at most {at_most}"
    print(f"  {claim}: {value:.2f}; target {target}: {'met' if met else 'MISSED'}", flush=True)
