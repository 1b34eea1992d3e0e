"""Reads the log that a sandbox's supervisor writes, and finds the traffic in it."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from typing import Any, NamedTuple

from ..errors import FleetError
from ..printable import printable

BATCH = 4 << 20
_LOG_NAME = re.compile(r"openshell\.\d{4}-\d\d-\d\d\.log")
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}(?=Z )")
_STAMP_LENGTH = 24
_HOST_AND_PORT = r"(?P<host>[^ /]+?)(:(?P<port>\d{1,5}))?"
_TARGET = rf"((?P<method>[^ ]+) (?P<scheme>\w+)://)?{_HOST_AND_PORT}((?P<path>/[^ ]*)|(?= \[|$))"
_VERDICT = re.compile(r"\S+ OCSF (?:NET|HTTP):[^ ]+ \[\w+\] (ALLOWED|DENIED) ")
_WITH_PROGRAM = re.compile(rf"\(\d+\) -> (?={_TARGET})")
_WITHOUT_PROGRAM = re.compile(_TARGET)
_INFERENCE = re.compile(
    rf"\S+ OCSF API:INFERENCE \[\w+\] .*? (?P<method>via) (?P<scheme>[a-z]+)://{_HOST_AND_PORT}(?P<path>/\S*)? "
)


class Event(NamedTuple):
    at: float
    verdict: str  # allowed, denied, or unclear where a program's path broke the line.
    host: str
    port: int
    program: str
    request: str


def read_new(folder: str, cursors: dict[str, Any]) -> dict[str, Any]:
    """Whole lines past `cursors`, up to a batch. A file is known by its first line's time, so a new one starts at 0."""
    found: dict[str, Any] = {"cursors": {}, "text": "", "more": False}
    with ExitStack() as stack:
        directory = _open_folder(folder)
        stack.callback(os.close, directory)
        for name in sorted(filter(_LOG_NAME.fullmatch, os.listdir(directory))):
            if not stat.S_ISREG(os.stat(name, dir_fd=directory, follow_symlinks=False).st_mode):
                continue
            file = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=directory)
            stack.callback(os.close, file)
            head = os.pread(file, _STAMP_LENGTH, 0).decode(errors="replace")
            known = cursors.get(name, {})
            same = known.get("head") == head and known["offset"] <= os.fstat(file).st_size
            offset = known["offset"] if same else 0
            data = b"" if found["more"] else os.pread(file, BATCH, offset)
            found["more"] |= len(data) == BATCH
            whole = data[: data.rfind(b"\n") + 1] or (data if len(data) == BATCH else b"")
            found["text"] += whole.decode(errors="replace")
            if len(head) == _STAMP_LENGTH:
                found["cursors"][name] = {"head": head, "offset": offset + len(whole), "restarted": not same}
    return found


def _open_folder(folder: str) -> int:
    try:
        return os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError as error:
        raise FleetError(f"The sandbox's log folder {folder} cannot be read: {error.strerror}.") from error


def time_of(line: str) -> float | None:
    stamp = _STAMP.match(line + " ")
    try:
        return datetime.fromisoformat(f"{stamp[0]}+00:00").timestamp() if stamp else None
    except ValueError:
        return None


def events_in(text: str, earliest: float, latest: float) -> Iterator[Event]:
    """The supervisor prints a program's path as it is, so a path can imitate log lines, but not hide its own.

    That is why every destination on every line counts, and why a time is held between `earliest` and `latest`.
    """
    at = earliest
    for line in text.split("\n"):
        at = min(max(time_of(line) or at, earliest), latest)
        start = _VERDICT.match(line)
        targets = list(_WITH_PROGRAM.finditer(line))
        for target in targets:
            verdict = start[1].lower() if start and len(targets) == 1 else "unclear"
            yield _event(at, verdict, line[start.end() if start else 0 : target.start()], target)
        if targets:
            continue
        if start and (plain := _WITHOUT_PROGRAM.match(line, start.end())):
            yield _event(at, start[1].lower(), "", plain)
        elif routed := _INFERENCE.match(line):
            yield _event(at, "allowed", "(inference route)", routed)._replace(request="")


def _event(at: float, verdict: str, program: str, target: re.Match[str]) -> Event:
    port = int(target["port"] or {"http": 80, "https": 443}.get(target["scheme"], 0))
    request = f"{target['method']} {target['path'] or '/'}" if target["method"] else ""
    host = target["host"].strip("[]").lower().rstrip(".")
    return Event(at, verdict, printable(host[:255]), port, printable(program[-200:]), printable(request[:200]))
