"""The runner that owns every `docker` or `podman` call."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from .process import DEFAULT_TIMEOUT, Outcome, run

_ABSENT = re.compile(
    r"no such (container|image|volume|network|object)|not known|network \S+ not found|network not found", re.IGNORECASE
)


@dataclass(frozen=True)
class Container:
    """What the runtime knows of a sandbox and the gateway does not tell."""

    id: str
    running: bool
    started_at: float
    image_id: str
    env: dict[str, str]
    volumes: list[str]


@dataclass(frozen=True)
class Runtime:
    name: str = "docker"

    def run(
        self,
        *args: str,
        timeout: float = DEFAULT_TIMEOUT,
        stdin: bytes = b"",
        stdin_file: int | None = None,
        stdout_file: int | None = None,
    ) -> Outcome:
        return run([self.name, *args], timeout=timeout, stdin=stdin, stdin_file=stdin_file, stdout_file=stdout_file)

    def inspect(self, kind: str, name: str) -> dict[str, Any] | None:
        """A container, image, volume or network; None only if the runtime says that there is none."""
        outcome = self.run(kind, "inspect", name)
        if outcome.rc and _ABSENT.search(outcome.message):
            return None
        found = outcome.check(f"Check that {self.name} is running and that this user may use it.").json(list)
        if len(found) != 1 or not isinstance(found[0], dict):
            raise outcome.unreadable()
        return found[0]

    def container(self, sandbox: dict[str, Any]) -> Container | None:
        """The container of a sandbox as `sandbox list` gives it. Both of OpenShell's drivers name it this way."""
        found = self.inspect("container", f"openshell-{sandbox['workspace']}--{sandbox['name']}-{sandbox['id']}")
        if found is None:
            return None
        return Container(
            id=found["Id"],
            running=found["State"]["Running"],
            started_at=_epoch(found["State"]["StartedAt"]),
            image_id=found["Image"],
            env=dict(entry.partition("=")[::2] for entry in found["Config"]["Env"]),
            volumes=[mount["Name"] for mount in found["Mounts"] if mount["Type"] == "volume"],
        )

    def throwaway(
        self, image: str, volumes: dict[str, str], *command: str, user: str | None = "0", stdin: bytes = b""
    ) -> Outcome:
        """Run a command beside volumes (name to path), in a container with no network. User None is the image's."""
        return self.run(*beside(image, volumes, command[0], user), *command[1:], stdin=stdin, timeout=180)


def beside(image: str, volumes: dict[str, str], program: str = "env", user: str | None = "0") -> list[str]:
    """The start of a command line for a throwaway container. It has no log, since what it prints may be secret."""
    mounts = [word for name, path in volumes.items() for word in ("-v", f"{name}:{path}")]
    options = ["--rm", "-i", "--pull", "never", "--network", "none", "--log-driver", "none"]
    return ["run", *options, *(["--user", user] if user else []), *mounts, "--entrypoint", program, image]


def _epoch(stamp: str) -> float:
    # Python 3.9 reads neither nanoseconds nor a final Z.
    whole, fraction, zone = re.split(r"(\.\d+|)(?=Z$|[+-]\d\d:\d\d$)", stamp, maxsplit=1)
    return datetime.fromisoformat(whole + zone.replace("Z", "+00:00")).timestamp() + float(fraction or 0)
