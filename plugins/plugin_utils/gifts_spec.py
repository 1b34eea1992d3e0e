"""What an administrator gives the agent: files, skills, and read-only folders of the host."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..module_utils.errors import FleetError

SKILLS = "/sandbox/.openclaw/skills"
WORKSPACE = "/sandbox/.openclaw/workspace"


def resolve_copies(inputs: dict[str, Any], locate: Callable[[str], str]) -> tuple[list[dict[str, str]], dict[str, str]]:
    """The copies to make, and the checksum of each file that they put in the sandbox."""
    copies = [{"src": locate(one["src"]), "dest": posixpath.join(WORKSPACE, one["dest"])} for one in inputs["files"]]
    for skill in map(locate, inputs["skills"]):
        if not Path(skill, "SKILL.md").is_file():
            raise FleetError(f"{skill} has no SKILL.md. Each of nemoclaw_skills is a folder that holds one.")
        copies.append({"src": skill, "dest": f"{SKILLS}/{Path(skill).name}"})
    checksums: dict[str, str] = {}
    for copy in copies:
        from ..module_utils.resources.copy import checksum, local_files

        folder, sources = local_files(Path(copy["src"]), copy["dest"])
        for name, source in sources.items():
            path = posixpath.normpath(posixpath.join(folder, name))
            if not path.startswith("/sandbox/"):
                raise FleetError(
                    f"{path} is outside /sandbox, where it would not last. Change its dest in nemoclaw_files."
                )
            if checksums.setdefault(path, mark := checksum(source)) != mark:
                raise FleetError(
                    f"Two different files are to become {path}. Take one out of nemoclaw_files or nemoclaw_skills."
                )
    return copies, checksums


def host_folder_mounts(inputs: dict[str, Any], host_spec: dict[str, Any]) -> list[dict[str, Any]]:
    """Each folder appears under /mnt, by its own name."""
    folders = sorted({posixpath.normpath(folder) for folder in inputs["host_folders"]})
    targets = {f"/mnt/{posixpath.basename(folder)}": folder for folder in folders}
    if len(targets) < len(folders) or any(not folder.startswith("/") or not folder.strip("/") for folder in folders):
        raise FleetError("Each of nemoclaw_host_folders must be an absolute path below /, with a last part of its own.")
    if folders and not host_spec["driver_settings"].get("enable_bind_mounts"):
        raise FleetError(
            "nemoclaw_host_folders needs the gateway to allow bind mounts, which lets its owner mount any folder of "
            "the host into a sandbox. To accept that, set `openshell_driver_settings: {enable_bind_mounts: true}`."
        )
    return [
        {"type": "bind", "source": folder, "target": target, "read_only": True} for target, folder in targets.items()
    ]
