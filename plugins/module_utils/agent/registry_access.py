"""Lends the runtime a registry's login and a private CA for one job. Neither stays on the host."""

from __future__ import annotations

import base64
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..host.company import trusted_certificates
from ..records import make_folder

# Docker's daemon reads this folder for each request, so it needs no restart.
_DOCKER_CERTIFICATES = Path("/etc/docker/certs.d")
_DOCKER_HUB = "docker.io"


def registry_of(reference: str) -> str:
    """By the runtimes' own rule: a first part that cannot be an account's name."""
    first, slash, _ = reference.partition("/")
    return first if slash and (first == "localhost" or set(first) & set(".:")) else _DOCKER_HUB


@contextmanager
def registry_access(runtime: str, registries: set[str], ca: str, logins: dict[str, str]) -> Iterator[None]:
    """Sets this process's environment. `logins` has `user:password` by registry."""
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if logins:
            auths = {
                "https://index.docker.io/v1/" if name == _DOCKER_HUB else name: {
                    "auth": base64.b64encode(login.encode()).decode()
                }
                for name, login in logins.items()
            }
            (scratch / "config.json").write_text(json.dumps({"auths": auths}))
            os.environ.update(DOCKER_CONFIG=str(scratch), REGISTRY_AUTH_FILE=str(scratch / "config.json"))
        if ca and runtime == "podman":
            (scratch / "ca.pem").write_text(trusted_certificates({"ca": ca}))
            os.environ["SSL_CERT_FILE"] = str(scratch / "ca.pem")
        elif ca:
            for registry in registries - {"localhost"}:
                make_folder(folder := _DOCKER_CERTIFICATES / registry, 0o755)
                file = stack.enter_context(tempfile.NamedTemporaryFile("w", dir=folder, suffix="-nemoclaw.crt"))
                file.write(ca)
                file.flush()
        yield
