"""The ways an image gets onto a host and off it: a build, a registry and an archive."""

from __future__ import annotations

import gzip
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import FleetError
from ..process import Outcome
from ..resource import concurrently
from ..runtime import Runtime

TIMEOUT = 3600
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")
_REGISTRY_ADVICE = (
    "Check this host's access to the registry. A login goes in nemoclaw_image_registry_credentials and a private CA "
    "in openshell_ca_file; Docker's daemon takes a proxy from openshell_docker_settings."
)


@dataclass(frozen=True)
class Transfer:
    runtime: Runtime
    reference: str

    def build(self, files: dict[str, bytes], arguments: list[str]) -> None:
        """An argument is NAME=VALUE, or a NAME whose value the runtime takes from the environment."""
        with tempfile.TemporaryDirectory() as context:
            for name, content in files.items():
                path = Path(context, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            # The image must not depend on the builder's umask.
            for path in Path(context).rglob("*"):
                path.chmod(0o755 if path.is_dir() else 0o644)
            options = ["--tag", self.reference, "--file", f"{context}/Containerfile"]
            options += [f"--build-arg={argument}" for argument in arguments]
            outcome = self.runtime.run("build", *options, context, timeout=TIMEOUT)
        if outcome.rc:
            # The failing step's own words are on one stream or the other, depending on the builder.
            log = f"{outcome.text[-1500:]}\n{outcome.message}".strip()
            raise FleetError(
                f"The image's build failed:\n{_without_logins(log)}\nCheck nemoclaw_image_packages, and this host's "
                "access to the base image, Debian and npm. On a company network, set openshell_proxy and "
                "openshell_ca_file; with no network, use nemoclaw_bundle."
            )

    def pull(self, pinned: str, advice: str = "") -> None:
        self._with_registry("pull", pinned, advice=advice)
        if pinned != self.reference:
            self.runtime.run("tag", pinned, self.reference).check()

    def push(self, target: str) -> str:
        """Returns the digest under which the registry holds the image."""
        self.runtime.run("tag", self.reference, target).check()
        with tempfile.NamedTemporaryFile("r") as written:
            options = ["--digestfile", written.name] if self.runtime.name == "podman" else []
            outcome = self._with_registry("push", *options, target)
            digests = _DIGEST.findall(written.read() if options else outcome.text)
        if not digests:
            raise outcome.unreadable()
        return str(digests[-1])

    def load(self, archive: IO[bytes]) -> None:
        self.runtime.run("load", stdin_file=archive.fileno(), timeout=TIMEOUT).check("Check the host's free space.")

    def save(self, archive: IO[bytes]) -> None:
        """Compressed as it comes, so the host needs no room for the whole image a second time."""
        reading, writing = os.pipe()

        def export() -> None:
            with open(writing, "wb"):
                self.runtime.run("save", self.reference, stdout_file=writing, timeout=TIMEOUT).check()

        def compress() -> None:
            with open(reading, "rb") as plain, gzip.GzipFile("", "wb", 1, archive, mtime=0) as packed:
                shutil.copyfileobj(plain, packed, 1 << 20)
            archive.flush()

        concurrently(compress=compress, export=export)

    def _with_registry(self, *args: str, advice: str = "") -> Outcome:
        try:
            return self.runtime.run(*args, timeout=TIMEOUT).check(f"{_REGISTRY_ADVICE} {advice}".strip())
        except FleetError as error:
            raise FleetError(_without_logins(str(error))) from None


def _without_logins(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)
