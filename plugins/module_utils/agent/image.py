"""The sandbox image on a host."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Optional

from ..errors import FleetError
from ..resource import Change, Resource
from ..runtime import Runtime

LiveImage = Optional[dict[str, Any]]


def can_fetch(wanted: dict[str, Any]) -> bool:
    return bool(wanted["inputs"] or wanted["pinned"] or wanted["bundled"])


@dataclass
class Image(Resource[LiveImage]):
    """`wanted` is a spec's `image`. `fetch` builds, pulls or loads it, and is needed only to apply."""

    runtime: Runtime
    wanted: dict[str, Any]
    fetch: Callable[[], None] = lambda: None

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
        return Change("image", "create", None, {"image": reference})

    def apply(self, live: LiveImage, change: Change) -> None:
        self.fetch()
