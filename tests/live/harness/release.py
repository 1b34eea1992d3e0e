"""The OpenShell release under test."""

import functools
import hashlib
import os
from pathlib import Path

from .shell import LabError


@functools.cache
def release_variables():
    """The inventory variables that make a host install it."""
    mirror, version = os.environ.get("NEMOCLAW_TEST_MIRROR"), os.environ.get("NEMOCLAW_TEST_OPENSHELL")
    if not mirror or not version:
        raise LabError(
            "Set NEMOCLAW_TEST_MIRROR to a folder that holds OpenShell's archives as v<version>/<asset>.tar.gz, "
            "and NEMOCLAW_TEST_OPENSHELL to the version. See docs/live-tests.md."
        )
    folder = Path(mirror, f"v{version}").resolve()
    archives = sorted(folder.glob("openshell-*.tar.gz"))
    if len(archives) < 3:
        raise LabError(f"{folder} must hold the archives of openshell, openshell-gateway and openshell-sandbox.")
    return {
        "openshell_version": version,
        "openshell_mirror": str(folder.parent),
        "openshell_checksums": {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in archives},
    }
