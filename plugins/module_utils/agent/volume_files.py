"""Reads and writes single files in the volumes that the agent can only read."""

from __future__ import annotations

import io
import re
import tarfile

from ..errors import UnreadableError
from ..runtime import Container
from .agent import MOUNTS, Agent

_NO_FILE = re.compile(r"could not find the file|no such file|could not be found", re.IGNORECASE)


def read_file(agent: Agent, use: str, name: str, container: Container | None) -> bytes | None:
    """Asks the runtime, not the sandbox, where the agent's own profile would run first and could answer for it."""
    path, volume, runtime = f"{MOUNTS[use]}/{name}", agent.volumes[use], agent.runtime
    if container and volume in container.volumes:
        outcome = runtime.run("cp", f"{container.id}:{path}", "-")
    else:
        image = agent.spec["image"]["reference"]
        if not (runtime.inspect("volume", volume) and runtime.inspect("image", image)):
            return None
        outcome = runtime.throwaway(image, {volume: "/mnt:ro"}, "tar", "-C", "/mnt", "-cf", "-", name)
    if outcome.rc and _NO_FILE.search(outcome.message):
        return None
    try:
        with tarfile.open(fileobj=io.BytesIO(outcome.check().stdout), mode="r:") as archive:
            file = archive.extractfile(name)
            return file.read() if file else None
    except (tarfile.TarError, KeyError) as error:
        raise UnreadableError(outcome.command, "not an archive of that file") from error  # It may hold the token.


def write_file(agent: Agent, use: str, name: str, content: bytes, after: str = "/dev/null") -> None:
    """Replace a file in one step, so that nothing loads half of it. `after` is a file of the image to put first."""
    script = 'umask 022 && cat "$2" - > "/mnt/.$1" && sync "/mnt/.$1" && mv -f "/mnt/.$1" "/mnt/$1"'
    image = agent.spec["image"]["reference"]
    agent.runtime.throwaway(
        image, {agent.volumes[use]: "/mnt"}, "sh", "-c", script, "sh", name, after, stdin=content
    ).check()
