"""Where the controller notes a built image for the other hosts: its archive, or its digest in a registry."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..module_utils.agent.image_transfer import TIMEOUT
from ..module_utils.errors import FleetError
from ..module_utils.records import Record, fingerprint, locked, sha256


@dataclass(frozen=True)
class Shelf:
    """The place of one image, for one architecture."""

    folder: Path
    reference: str
    architecture: str
    registry: str | None = None

    @property
    def name(self) -> str:
        return f"{fingerprint(self.reference)[:20]}-{self.architecture}"

    @property
    def archive(self) -> Path:
        return self.folder / f"{self.name}.tar.gz"

    @property
    def tag(self) -> str:
        return f"{self.registry}:{self.reference.rpartition(':')[2]}-{self.architecture}"

    @property
    def _record(self) -> Record:
        place = f"-{fingerprint(self.registry)[:10]}" if self.registry else ""
        return Record(self.folder / f"{self.name}{place}.json", mode=0o644)

    def lock(self) -> AbstractContextManager[None]:
        """Held by whoever may build, so that every fork and every other run waits for that one build."""
        return locked(self.folder / f".{self.name}.lock", timeout=3 * TIMEOUT)

    def find(self, builder: str | None = None) -> dict[str, Any]:
        """`pinned`, or the archive's `sha256`. A lost or damaged archive counts as none, as does another's build."""
        entry = self._record.load()
        if builder and entry.get("builder") != builder:
            return {}
        intact = "pinned" in entry or (self.archive.is_file() and sha256(self.archive) == entry.get("sha256"))
        return entry if intact else {}

    def note_push(self, digest: str, builder: str) -> None:
        self._record.save({"image": self.reference, "builder": builder, "pinned": f"{self.registry}@{digest}"})

    def store(self, fetch: Callable[[Path], object], checksum: str, builder: str) -> None:
        draft = self.folder / f".{self.name}.part"
        try:
            fetch(draft)
            if sha256(draft) != checksum:
                raise FleetError("The image's archive was damaged on its way to the controller. Run again.")
            draft.replace(self.archive)
        finally:
            draft.unlink(missing_ok=True)
        self._record.save({"image": self.reference, "builder": builder, "sha256": checksum})
