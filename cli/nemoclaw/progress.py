"""A playbook's progress: one line for each step that changed something, and on a terminal the step under way."""

from __future__ import annotations

import shutil
import sys
import time
from dataclasses import dataclass, field

import click

from .output import note
from .playbook import Event

_MARKS = {"changed": ("done", "green"), "failed": ("failed", "red"), "unreachable": ("no answer", "red")}


@dataclass
class Progress:
    with_hosts: bool
    with_steps: bool = True
    started: dict[str, float] = field(default_factory=dict)

    def show(self, event: Event) -> None:
        self.clear()
        step = f"{event.host}: {event.task}" if self.with_hosts else event.task
        if event.status == "started":
            self.started[event.host] = time.monotonic()
            if sys.stderr.isatty():
                note(f"  ...     {step}"[: shutil.get_terminal_size().columns - 1], nl=False, dim=True)
                click.echo("\r", nl=False, err=True)
        elif event.status in _MARKS and self.with_steps:
            mark, colour = _MARKS[event.status]
            note(f"  {mark:<7} ", nl=False, fg=colour)
            note(f"{step} ({time.monotonic() - self.started.get(event.host, time.monotonic()):.0f} s)")

    def clear(self) -> None:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", nl=False, err=True, color=True)
