"""Runs one external program: no shell, no open input, always a deadline."""

from __future__ import annotations

import json
import os
import re
import shlex
import signal
import subprocess
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import FleetError, UnreadableError

DEFAULT_TIMEOUT = 60.0
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")

T = TypeVar("T")


@dataclass(frozen=True)
class Outcome:
    """What a finished program left behind."""

    argv: Sequence[str]
    rc: int
    stdout: bytes
    stderr: bytes

    @property
    def command(self) -> str:
        return textwrap.shorten(shlex.join([os.path.basename(self.argv[0]), *self.argv[1:]]), 140, placeholder=" ...")

    @property
    def text(self) -> str:
        """Standard output, without colour codes."""
        return _plain(self.stdout)

    @property
    def message(self) -> str:
        """What the program said about a failure."""
        return (_plain(self.stderr).strip() or self.text.strip())[-2000:]

    def check(self, next_step: str = "Fix that, then run again.") -> Outcome:
        if self.rc:
            raise FleetError(f"`{self.command}` failed (exit {self.rc}): {self.message}\n{next_step}")
        return self

    def json(self, shape: type[T]) -> T:
        """Standard output as JSON of the given type."""
        value: Any = None
        with suppress(ValueError):
            value = json.loads(self.check().stdout)
        if not isinstance(value, shape):
            raise self.unreadable()
        return value

    def unreadable(self) -> UnreadableError:
        return UnreadableError(self.command, self.text)


def _plain(output: bytes) -> str:
    return _COLOUR.sub("", output.decode(errors="replace"))


def run(
    argv: Sequence[str],
    *,
    timeout: float = DEFAULT_TIMEOUT,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    stdin_file: int | None = None,
    stdout_file: int | None = None,
) -> Outcome:
    """Run `argv` to its end. The two file descriptors stream data that is too large to hold."""
    try:
        child = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE if stdin_file is None else stdin_file,
            stdout=subprocess.PIPE if stdout_file is None else stdout_file,
            stderr=subprocess.PIPE,
            env={**(os.environ if env is None else env), "LC_ALL": "C"},
            cwd="/",
            start_new_session=True,
        )
    except OSError as error:
        raise FleetError(f"Could not run {argv[0]}: {error.strerror}. Install it, or give its path.") from error
    with child:
        try:
            stdout, stderr = child.communicate(stdin if stdin_file is None else None, timeout)
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            command = Outcome(argv, 0, b"", b"").command
            raise FleetError(
                f"`{command}` did not finish within {timeout:g} s and was ended. "
                "Check that the service behind it is healthy, then run again."
            ) from error
    return Outcome(argv, child.returncode, stdout or b"", stderr)


def wait_for(probe: Callable[[], T], timeout: float, interval: float = 0.2) -> T:
    """The first true result of `probe`, or its last one when time is up."""
    deadline = time.monotonic() + timeout
    while not (result := probe()) and time.monotonic() < deadline:
        time.sleep(interval)
    return result
