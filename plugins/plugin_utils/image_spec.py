"""Which image a host is to have."""

from __future__ import annotations

from typing import Any

from ..module_utils.records import fingerprint
from .blueprint.model import Blueprint
from .blueprint.tree import digest_of

REPOSITORY = "localhost/nemoclaw-sandbox"


def resolve_image(blueprint: Blueprint, inputs: dict[str, Any]) -> dict[str, Any]:
    """`inputs` in the result is the hash of what a built image is made from, and None for a ready one."""
    if ready := inputs["image"] or blueprint.image:
        return {"reference": str(ready).strip(), "inputs": None, "build_args": {}}
    build_args = {name: str(value) for name, value in inputs["image_build_args"].items()}
    identity = fingerprint([digest_of(blueprint.image_files), build_args])
    return {"reference": f"{REPOSITORY}:{identity[:20]}", "inputs": identity, "build_args": build_args}
