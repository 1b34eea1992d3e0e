"""Which OpenShell releases the collection drives."""

from __future__ import annotations

import re

from .errors import FleetError

OLDEST = "0.0.111"
NEWEST = "0.0.116"


def version_key(version: str) -> tuple[int, ...]:
    """Sorts versions. A development build comes just before the release that it names."""
    parts = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)(?:-dev\.(\d+))?(?:\+[\w.]+)?", version)
    if not parts:
        raise FleetError(f"{version!r} is not an OpenShell version. Write it like {NEWEST}.")
    major, minor, patch, build = parts.groups()
    return int(major), int(minor), int(patch), build is None, int(build or 0)


def check_supported(version: str) -> None:
    if not version_key(OLDEST) <= version_key(version) <= version_key(NEWEST):
        reason = " From 0.1 on, OpenShell has no inference routes." if version_key(version) >= (0, 1) else ""
        raise FleetError(
            f"OpenShell {version} is not supported: this collection drives {OLDEST} to {NEWEST}.{reason} "
            f"Use OpenShell {NEWEST}."
        )
