"""Which image a host is to have, and what its build is given."""

from __future__ import annotations

import re
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.records import fingerprint
from .blueprint.model import Blueprint
from .blueprint.tree import Files, digest_of

REPOSITORY = "localhost/nemoclaw-sandbox"
PACKAGES_ARGUMENT = "EXTRA_PACKAGES"

_NAME = r"[a-z0-9][a-z0-9._-]*(:\d+)?(/[a-z0-9][a-z0-9._-]*)*"
_REFERENCE = re.compile(rf"{_NAME}(:\w[\w.-]*)?(@sha256:[0-9a-f]{{64}})?|sha256:[0-9a-f]{{64}}", re.ASCII)
_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+](=[\w.+:~-]+)?", re.ASCII)
# These say where a build fetches from, not what it makes.
_ROUTE_ARGUMENT = re.compile(r"(https?|ftp|all|no)_proxy|.+_(registry|mirror)", re.IGNORECASE)
_DECLARED = re.compile(r"""^ARG[ \t]+(\w+)(?:=["']?([^"'\s]*))?""", re.MULTILINE)
_STAGE = re.compile(rb"^[ \t]*FROM([ \t]+--\S+)*[ \t]+\S+([ \t]+AS[ \t]+\S+)?[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_TRUST_FOLDER = "/usr/local/share/nemoclaw-build"
# An ARG holds for the build alone, so the sandbox trusts only what nemoclaw_ca_file gives it.
_TRUST_STEPS = f"""
COPY nemoclaw-build {_TRUST_FOLDER}
ARG NODE_EXTRA_CA_CERTS={_TRUST_FOLDER}/ca.pem
ARG SSL_CERT_FILE={_TRUST_FOLDER}/ca.pem
ARG GIT_SSL_CAINFO={_TRUST_FOLDER}/ca.pem
ARG PIP_CERT={_TRUST_FOLDER}/ca.pem
ARG APT_CONFIG={_TRUST_FOLDER}/apt.conf"""


def resolve_image(blueprint: Blueprint, inputs: dict[str, Any]) -> dict[str, Any]:
    """`inputs` in the result is the hash of what a built image is made from. `pinned` is a ready one to pull."""
    registry(inputs)
    bundled = bool(inputs["bundle"])
    if not (ready := str(inputs["image"] or blueprint.image or "").strip()):
        identity = _identity(blueprint, build_arguments(blueprint, inputs))
        return {"reference": f"{REPOSITORY}:{identity[:20]}", "inputs": identity, "pinned": None, "bundled": bundled}
    if not _REFERENCE.fullmatch(ready):
        raise FleetError(f"nemoclaw_image is {ready!r}. Write it as NAME@sha256:DIGEST, in lower case.")
    if inputs["image_packages"]:
        raise FleetError(
            f"nemoclaw_image_packages cannot be added to the ready image {ready}. Set them only for the host that "
            "builds it, or leave nemoclaw_image out so that the blueprint's image is built."
        )
    pinned = ready if "@" in ready else None
    # An archive loses the registry's digest, so a bundled image is known by a tag.
    reference = f"{REPOSITORY}:{ready[-64:][:20]}" if pinned and bundled else ready
    return {"reference": reference, "inputs": None, "pinned": pinned, "bundled": bundled}


def registry(inputs: dict[str, Any]) -> str | None:
    """The repository through which the image is shared, if there is one."""
    name = str(inputs["image_registry"] or "").strip().removeprefix("https://").rstrip("/")
    if name and not (re.fullmatch(_NAME, name) and re.match(r"[^/]*[.:][^/]*/", name)):
        raise FleetError(
            "nemoclaw_image_registry must be a registry's host and a repository, such as "
            "registry.example.com/nemoclaw: in lower case, with no tag. "
            "A login goes in nemoclaw_image_registry_credentials."
        )
    return name or None


def build_arguments(blueprint: Blueprint, inputs: dict[str, Any]) -> dict[str, str]:
    arguments = {
        str(name): str(value) for name, value in (inputs["image_build_args"] or {}).items() if value is not None
    }
    for name, value in arguments.items():
        if re.search(r"://[^/\s]*@", value) or (name.lower().endswith("_proxy") and "@" in value):
            raise FleetError(
                f"{name} in nemoclaw_image_build_args holds a login, which the process list and the image would show. "
                "A proxy's belongs in openshell_proxy_credentials."
            )
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise FleetError(f"{name!r} in nemoclaw_image_build_args is no build argument's name. Correct it.")
    if packages := " ".join(inputs["image_packages"]).split():
        if odd := [name for name in packages if not _PACKAGE.fullmatch(name)]:
            raise FleetError(f"nemoclaw_image_packages has {odd[0]!r}. List Debian packages, as NAME or NAME=VERSION.")
        if PACKAGES_ARGUMENT not in _declared(blueprint):
            raise FleetError(
                f"The Containerfile of {blueprint.label} has no `ARG {PACKAGES_ARGUMENT}`, so it would ignore "
                "nemoclaw_image_packages. Add the packages to that file."
            )
        arguments[PACKAGES_ARGUMENT] = " ".join(sorted({*packages, *arguments.get(PACKAGES_ARGUMENT, "").split()}))
    return arguments


def check_keeps_no_proxy(blueprint: Blueprint) -> None:
    """Both runtimes leave a proxy out of an image's history, unless the Containerfile declares or copies it."""
    steps = blueprint.image_files["Containerfile"].decode(errors="replace").replace("\\\n", " ")
    if kept := re.search(r"^[ \t]*(ARG|ENV|LABEL)\b.*\b(https?_proxy)\b", steps, re.MULTILINE | re.IGNORECASE):
        raise FleetError(
            f"The Containerfile of {blueprint.label} names {kept[2]} in an {kept[1]} line, so the image would hold the "
            "proxy's password. Take that out: RUN steps get the proxy without it."
        )


def trusting(files: Files, certificates: str) -> Files:
    """A build's files, with every stage's downloads trusting `certificates`."""
    return {
        **files,
        "Containerfile": _STAGE.sub(lambda stage: stage[0] + _TRUST_STEPS.encode(), files["Containerfile"]),
        "nemoclaw-build/ca.pem": certificates.encode(),
        "nemoclaw-build/apt.conf": f'Acquire::https::CAInfo "{_TRUST_FOLDER}/ca.pem";\n'.encode(),
    }


def _declared(blueprint: Blueprint) -> dict[str, str]:
    """The Containerfile's arguments, with their defaults."""
    return dict(_DECLARED.findall(blueprint.image_files["Containerfile"].decode(errors="replace")))


def _identity(blueprint: Blueprint, arguments: dict[str, str]) -> str:
    def content(value: str) -> str:
        """A pinned image is the same from any registry."""
        return value[value.rindex("@") :] if "@sha256:" in value and _REFERENCE.fullmatch(value) else value

    defaults = {name: content(value) for name, value in _declared(blueprint).items()}
    deciding = {
        name: content(value)
        for name, value in arguments.items()
        if not _ROUTE_ARGUMENT.fullmatch(name) and content(value) != defaults.get(name)
    }
    return fingerprint([digest_of(blueprint.image_files), deciding])
