"""The sandbox image on a host: built from the blueprint's files, or pulled by digest."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

from ..errors import FleetError
from ..resource import Change, Resource
from ..runtime import Runtime

BUILD_TIMEOUT = 3600
LiveImage = Optional[dict[str, Any]]


def can_fetch(wanted: dict[str, Any]) -> bool:
    return bool(wanted["inputs"]) or "@sha256:" in wanted["reference"]


@dataclass
class Image(Resource[LiveImage]):
    """`wanted` is a spec's `image`. `files` is the build's context, and is needed only to apply."""

    runtime: Runtime
    wanted: dict[str, Any]
    files: dict[str, bytes] = field(default_factory=dict)

    def read(self) -> LiveImage:
        return self.runtime.inspect("image", self.wanted["reference"])

    def compare(self, live: LiveImage) -> Change | None:
        reference = self.wanted["reference"]
        if live:
            return None
        if not can_fetch(self.wanted):
            raise FleetError(
                f"The image {reference} is not on this host, and a tag can be moved, so it is not pulled. "
                "Pin it as NAME@sha256:DIGEST, or load it on the host."
            )
        return Change("image", "build" if self.wanted["inputs"] else "pull", None, {"image": reference})

    def apply(self, live: LiveImage, change: Change) -> None:
        reference = self.wanted["reference"]
        advice = "Check this host's access to the registries, then run again."
        if change.action == "pull":
            self.runtime.run("pull", reference, timeout=BUILD_TIMEOUT).check(advice)
            return
        arguments = [f"--build-arg={name}={value}" for name, value in self.wanted["build_args"].items()]
        with tempfile.TemporaryDirectory() as context:
            for name, content in self.files.items():
                path = Path(context, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            options = ["--tag", reference, "--file", f"{context}/Containerfile", *arguments]
            self.runtime.run("build", *options, context, timeout=BUILD_TIMEOUT).check(advice)
