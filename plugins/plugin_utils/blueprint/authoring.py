"""What an author does with a blueprint: start one, check it and pack it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import RefusedError, refuse
from ...module_utils.versions import NEWEST, OLDEST, version_key
from .archives import pack
from .load import load_blueprint
from .model import Blueprint
from .render import render_policy
from .tree import MANIFEST

FIRST_VERSION = "0.1.0"


def init_blueprint(folder: Path) -> None:
    """Write a copy of the bundled blueprint into a new or empty folder."""
    bundled = load_blueprint(None, None)
    manifest = bundled.files[MANIFEST].replace(
        f"\nversion: {bundled.version}\n".encode(), f"\nversion: {FIRST_VERSION}\n".encode()
    )
    # Git must not convert line ends, or a checkout on Windows would have another digest.
    files = {**bundled.files, MANIFEST: manifest, ".gitattributes": b"* -text\n"}
    try:
        if folder.exists() and any(entry.name != ".git" for entry in folder.iterdir()):
            raise FleetError(f"{folder} is not empty, and nothing is overwritten. Name a new folder.")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise FleetError(f"Could not write {error.filename}: {error.strerror}. Name another folder.") from error


def check_blueprint(blueprint: Blueprint) -> list[str]:
    """Refuse whatever would stop a run, with any preset. Returns the warnings."""
    errors: list[str] = []
    notes = list(blueprint.notes)

    def attempt(step: Callable[[], object], problems: list[str]) -> None:
        try:
            notes.extend(getattr(step(), "notes", []))
        except FleetError as error:
            problems.extend(error.problems if isinstance(error, RefusedError) else [str(error)])

    attempt(lambda: blueprint.image, errors)
    attempt(blueprint.check_openclaw_version, errors)
    for presets in [[], *([name] for name in blueprint.preset_paths)]:
        attempt(partial(render_policy, blueprint, presets), errors)
    refuse("The blueprint", errors)
    # Two presets may be meant as alternatives, so a clash between them is only a warning here.
    attempt(partial(render_policy, blueprint, list(blueprint.preset_paths)), notes)
    return list(dict.fromkeys(notes + _bounds_notes(blueprint)))


def _bounds_notes(blueprint: Blueprint) -> list[str]:
    low, high = (blueprint.manifest.get(f"{end}_openshell_version") for end in ("min", "max"))
    if max(version_key(low or OLDEST), version_key(OLDEST)) <= min(version_key(high or NEWEST), version_key(NEWEST)):
        return []
    return [
        (
            f"{blueprint.manifest_file.place(('min_openshell_version',))}: its bounds exclude every OpenShell this "
            f"collection drives ({OLDEST} to {NEWEST}). Widen them, or runs will need nemoclaw_ignore_version_bounds."
        )
    ]


def pack_blueprint(blueprint: Blueprint, folder: Path, output: Path) -> None:
    """Write the archive. A release is never replaced by other content."""
    if output.resolve().is_relative_to(folder.resolve()):
        raise FleetError(f"{output} is inside the blueprint, and would change its digest. Give --output another place.")
    render_policy(blueprint, [])
    archive = pack(blueprint.files)
    try:
        if output.exists() and output.read_bytes() != archive:
            raise FleetError(f"{output} exists, with other content. Give the blueprint a new version, or remove it.")
        output.parent.mkdir(parents=True, exist_ok=True)
        partial_file = output.with_name(f".{output.name}.part")
        partial_file.write_bytes(archive)
        partial_file.replace(output)
    except OSError as error:
        raise FleetError(f"Could not write {output}: {error.strerror}. Give --output another place.") from error
