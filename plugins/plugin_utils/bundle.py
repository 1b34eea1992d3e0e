"""An offline bundle: a folder whose manifest lists each file's checksum, and whose digest is held outside it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.records import Record, sha256

MANIFEST = "bundle.json"
BLUEPRINTS = "blueprints"
IMAGES = "images"
# All that is ever taken from a bundle. Whatever else a USB stick gathers is harmless.
_CONTENT = (
    "v[0-9]*/*.tar.gz",
    "packages/*/*.deb",
    "packages/*/*.rpm",
    f"{IMAGES}/*.tar.gz",
    f"{IMAGES}/*.json",
    f"{BLUEPRINTS}/*.tar.gz",
)


def seal(folder: Path) -> tuple[str, bool]:
    """Write the manifest. Returns the bundle's digest, and whether that is new."""
    manifest = Record(folder / MANIFEST, mode=0o644)
    fields = {"files": {name: sha256(folder / name) for name in _listing(folder)}}
    if changed := manifest.load() != fields:
        manifest.save(fields)
    return f"sha256:{sha256(manifest.path)}", changed


def blueprint_archive(folder: Path, digest: str) -> Path:
    """Named as in the blueprints' cache, for which the bundle stands in."""
    return folder / BLUEPRINTS / f"{digest.strip().lower().replace(':', '-')}.tar.gz"


def _listing(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for pattern in _CONTENT for path in folder.glob(pattern))


@dataclass(frozen=True)
class Bundle:
    folder: Path
    files: dict[str, str]

    @classmethod
    def open(cls, folder: Path, digest: Any) -> Bundle:
        manifest, pinned = folder / MANIFEST, str(digest or "").strip().lower().removeprefix("sha256:")
        if not manifest.is_file():
            raise FleetError(
                f"{folder} has no {MANIFEST}, so it is not a finished bundle. Set nemoclaw_bundle to the folder that "
                "the playbook nemoclaw.fleet.bundle made, unpacked."
            )
        if not re.fullmatch(r"[0-9a-f]{64}", pinned):
            raise FleetError(
                "nemoclaw_bundle_digest is missing or malformed, and a bundle is never used unverified. "
                "Set it to the digest that the playbook nemoclaw.fleet.bundle printed."
            )
        if (found := sha256(manifest)) != pinned:
            raise FleetError(
                f"The bundle {folder} has the digest sha256:{found}, and sha256:{pinned} is pinned. Copy the right "
                "bundle again, or pin the digest that was printed when this one was made."
            )
        return cls(folder, Record(manifest).load()["files"])

    def verify(self, prefix: str = "") -> None:
        """The files whose names start with `prefix` are those of the manifest: none missing, altered or added."""
        present = _listing(self.folder)
        for name in sorted(name for name in {*self.files, *present} if name.startswith(prefix)):
            if name not in self.files:
                raise FleetError(f"{self.folder / name} was added to the bundle after it was made. Remove it.")
            if name not in present or sha256(self.folder / name) != self.files[name]:
                raise FleetError(f"{self.folder / name} is missing or damaged. Copy the bundle again.")

    def require(self, prefix: str, what: str) -> None:
        if not any(name.startswith(prefix) for name in self.files):
            raise FleetError(
                f"The bundle {self.folder} does not hold {what}. Run nemoclaw.fleet.bundle again, with this host's "
                "variables, on a connected host of the same platform."
            )
