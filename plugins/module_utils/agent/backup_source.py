"""Two independent views of an agent's files, in whatever state its sandbox is: a tar stream, and a listing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import FleetError
from ..runtime import Container, beside
from .agent import STATE_PATH, Agent
from .backup_archive import ROOT, Contents
from .container_io import inside, listing

_NO_FILE = re.compile(r"could not find the file|no such file|not a directory", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    agent: Agent
    place: list[str]  # Where tar and find can run.
    whole: bool  # False if only the state volume is left.
    layer: Container | None = None  # A container that does not run, and has files that are on no volume.

    @classmethod
    def of(cls, agent: Agent, sandbox: dict[str, Any] | None, container: Container | None) -> Source:
        if container and container.running:
            return cls(agent, inside(container), whole=True)
        state = agent.volumes["state"]
        if not agent.runtime.inspect("volume", state):
            raise FleetError(f"The agent {agent.name} has no files here: there is no volume {state}. Onboard it first.")
        volumes, image = {state: f"{STATE_PATH}:ro"}, _image_with_tools(agent, container)
        # OpenShell's Podman driver puts /sandbox on a volume of its own.
        workspace = sandbox and f"openshell-sandbox-{sandbox['id']}-workspace"
        if workspace and agent.runtime.name == "podman" and agent.runtime.inspect("volume", workspace):
            return cls(agent, beside(image, {workspace: f"/{ROOT}", **volumes}), whole=True)
        return cls(agent, beside(image, volumes), whole=container is not None, layer=container)

    @property
    def copy_command(self) -> list[str]:
        if self.layer:
            return ["cp", f"{self.layer.id}:/{ROOT}", "-"]
        what = [ROOT] if self.whole else ["--no-recursion", ROOT, "--recursion", STATE_PATH[1:]]
        return [*self.place, "tar", "--numeric-owner", "-b", "128", "-cf", "-", "-C", "/", *what]

    def missing_from(self, contents: Contents) -> Iterator[str]:
        top = f"/{ROOT}" if self.whole and not self.layer else STATE_PATH
        yield from (name for name, shape in listing(self.agent, self.place, top) if not contents.holds(name, shape))
        if self.layer:
            yield from self._missing_from_layer(self.layer, contents)

    def _missing_from_layer(self, layer: Container, contents: Contents) -> Iterator[str]:
        runtime, timeout = self.agent.runtime, 10 * self.agent.spec["call_timeout"]
        changes = runtime.run("diff", layer.id, timeout=timeout).check().stdout.decode(errors="surrogateescape")
        for change in re.finditer(rf"^[AC] /({ROOT}/[^\n]*)$", changes, re.MULTILINE):
            name = change[1]
            if contents.shape(name) is None and contents.shape(posixpath.dirname(name)) == "d":
                # The list has no types and garbles odd names, so this may be a socket, or nothing at all.
                again = runtime.run("cp", f"{layer.id}:/{name}", "-", timeout=timeout)
                if any(again.stdout) or (again.rc and not _NO_FILE.search(again.message)):
                    yield name


def _image_with_tools(agent: Agent, container: Container | None) -> str:
    images = [container and container.image_id, agent.record("made").load().get("image_id")]
    for image in [*images, agent.spec["image"]["reference"]]:
        if image and agent.runtime.inspect("image", image):
            return str(image)
    raise FleetError(f"The image of {agent.name} is gone, and its files cannot be read without one. Run onboard.yml.")
