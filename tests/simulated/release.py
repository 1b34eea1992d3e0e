"""A mirror of OpenShell releases whose three programs are stand-ins."""

import gzip
import hashlib
import io
import os
import tarfile

VERSION = "0.0.116"
LAUNCHER = '#!/bin/sh\nexec "$SIMULATED_PYTHON" -IS "$SIMULATED_LAUNCHER" {program} "{version}" "$@"\n'


def publish(mirror, version=VERSION):
    """Lay a release out in the folder `mirror`. Returns the inventory variables that make a host install it."""
    pinned, checksums = version.partition("+")[0], {}
    (mirror / f"v{pinned}").mkdir(parents=True, exist_ok=True)
    for program, libc in (("openshell", "musl"), ("openshell-gateway", "gnu"), ("openshell-sandbox", "musl")):
        name = f"{program}-{os.uname().machine}-unknown-linux-{libc}.tar.gz"
        archive = _archive(program, LAUNCHER.format(program=program, version=version).encode())
        (mirror / f"v{pinned}" / name).write_bytes(archive)
        checksums[name] = hashlib.sha256(archive).hexdigest()
    return {"openshell_version": pinned, "openshell_mirror": str(mirror), "openshell_checksums": checksums}


def _archive(name, content):
    member, packed = tarfile.TarInfo(name), io.BytesIO()
    member.size, member.mode = len(content), 0o755
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0)
