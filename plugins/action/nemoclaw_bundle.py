"""Starts, seals and verifies an offline bundle. It all happens on the controller."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..module_utils.errors import FleetError
from ..module_utils.host.release import SUPERVISOR, assets
from ..module_utils.records import write_atomically
from ..plugin_utils.action import FleetAction
from ..plugin_utils.blueprint.archives import pack
from ..plugin_utils.bundle import IMAGES, Bundle, blueprint_archive, seal
from ..plugin_utils.host_spec import resolve_host
from ..plugin_utils.image_shelf import Shelf
from ..plugin_utils.image_spec import resolve_image
from ..plugin_utils.spec import open_blueprint


class ActionModule(FleetAction):
    _supports_check_mode = False

    def act(self, args: dict[str, Any]) -> dict[str, Any]:
        inputs = self.agent_inputs
        try:
            if args["state"] == "verified":
                return self._verify(inputs, args["plan"])
            if not inputs["bundle"]:
                raise FleetError("Say where the bundle is to go, with -e nemoclaw_bundle=FOLDER.")
            folder = Path(inputs["bundle"]).expanduser().absolute()
            if args["state"] == "started":
                return self._start(folder, inputs, resolve_host(self.host_inputs, self.locate), args["architecture"])
            digest, changed = seal(folder)
        except OSError as error:
            raise FleetError(f"{error}. Fix that on the controller, then run again.") from error
        return {"changed": changed, "folder": str(folder), "digest": digest}

    def _start(self, folder: Path, inputs: dict[str, Any], host: dict[str, Any], architecture: str) -> dict[str, Any]:
        if SUPERVISOR not in assets(host, architecture):
            raise FleetError(
                f"On {architecture}, OpenShell's supervisor would be pulled from a registry, which an offline host "
                f"cannot do. Add the release's {SUPERVISOR}-{architecture} archive to openshell_checksums."
            )
        blueprint = open_blueprint({**inputs, "bundle": None}, self.locate)
        blueprint.check_versions(host["version"], inputs["ignore_version_bounds"])
        resolve_image(blueprint, inputs)
        path, archive = blueprint_archive(folder, blueprint.digest), pack(blueprint.files)
        if changed := not (path.exists() and path.read_bytes() == archive):
            write_atomically(path, archive, mode=0o644)
        return {"changed": changed, "folder": str(folder)}

    def _verify(self, inputs: dict[str, Any], plan: dict[str, Any]) -> dict[str, Any]:
        bundle = Bundle.open(Path(self.locate(inputs["bundle"])), inputs["bundle_digest"])
        platform, host = plan["host"]["platform"], plan["host_spec"]
        architecture = platform.rpartition("-")[2]
        if "release" in plan["steps"]:
            for name in assets(host, architecture).values():
                bundle.require(f"v{host['version']}/{name}", f"OpenShell {host['version']} for {architecture}")
        if "packages" in plan["steps"]:
            bundle.require(f"packages/{platform}/", f"the runtime's packages for {platform}")
        if "image" in plan["steps"]:
            shelf = Shelf(bundle.folder / IMAGES, plan["spec"]["image"]["reference"], architecture)
            bundle.require(f"{IMAGES}/{shelf.name}", f"the image {shelf.reference} for {architecture}")
        if {"release", "packages", "image"} & set(plan["steps"]):
            bundle.verify()
        return {"changed": False, "folder": str(bundle.folder)}
