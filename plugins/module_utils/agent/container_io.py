"""Runs commands on an agent's files, with data streamed in and out. They run in a container, never on the host."""

from __future__ import annotations

import os
import tarfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO

from ..errors import FleetError
from ..process import Outcome
from ..runtime import Container
from .agent import Agent

# A copy may take this many times as long as an ordinary call.
_PATIENCE = 60


def inside(container: Container, user: str = "0") -> list[str]:
    """The start of a command line that runs in a sandbox's container."""
    return ["exec", "-i", "--user", user, container.id]


def agents_user(agent: Agent, image: str) -> str:
    """Whom the agent runs as: the policy's choice, or else the image's."""
    if user := agent.live_policy().get("process", {}).get("run_as_user"):
        return str(user)
    return str((agent.runtime.inspect("image", image) or {}).get("Config", {}).get("User") or "0")


def agents_ids(agent: Agent, image: str) -> str:
    """The agent's user and group as numbers, for `chown`."""
    asked = agent.runtime.throwaway(image, {}, "sh", "-c", "echo $(id -u):$(id -g)", user=agents_user(agent, image))
    return asked.check().text.strip()


@contextmanager
def streaming(agent: Agent, args: Sequence[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Run the runtime's command while the caller writes its input and reads its output. It must succeed."""
    (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()

    def call() -> Outcome:
        try:
            timeout = _PATIENCE * agent.spec["call_timeout"]
            return agent.runtime.run(*args, timeout=timeout, stdin_file=their_input, stdout_file=their_output)
        finally:
            os.close(their_input)
            os.close(their_output)

    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(call)
        try:
            with open(our_input, "rb", 2**16) as reader, open(our_output, "wb", 2**16) as writer:
                yield writer, reader
                with suppress(BrokenPipeError):
                    writer.close()
                reader.read()
        except (BrokenPipeError, EOFError, tarfile.TarError) as error:
            outcome = _checked(command.result())
            raise FleetError(f"`{outcome.command}` broke off: {error}. Run again.") from error
        _checked(command.result())


def _checked(outcome: Outcome) -> Outcome:
    """What tar and find complain of holds names that the agent chose."""
    if outcome.rc:
        raise FleetError(f"`{outcome.command}` failed: {outcome.message!a}. Fix that, then run again.")
    return outcome


def listing(agent: Agent, place: Sequence[str], *what: str) -> Iterator[tuple[str, int | str]]:
    """The name and shape of each entry that `find` sees, as an archive has them. Tar cannot hold a socket."""
    with streaming(agent, [*place, "find", *what, "!", "-type", "s", "-printf", r"%y %s %p\0"]) as (_, output):
        rest, seen = b"", False
        while block := output.read(2**16):
            *records, rest = (rest + block).split(b"\0")
            for record in records:
                kind, _space, tail = record.decode(errors="surrogateescape").partition(" ")
                size, _slash, name = tail.partition(" /")
                seen = True
                yield name, int(size) if kind == "f" and size.isdecimal() else kind
        if rest or not seen:
            raise EOFError("the listing is incomplete")
