"""A blueprint, read from files in memory. Its source is never opened again, so what was verified is what is used."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...module_utils.errors import FleetError
from ...module_utils.policy.faults import Severity, quoted, refuse
from ...module_utils.policy.fields import Document
from ...module_utils.policy.shapes import conform
from ...module_utils.versions import version_key
from .manifest import BLUEPRINT, manifest_faults
from .sources import label
from .tree import MANIFEST, Files, digest_of
from .yaml_file import YamlFile

BASELINE = "policies/openclaw-sandbox.yaml"
# NemoClaw's blueprints name a file in another repository here, and use their own BASELINE.
_NEMOCLAW_BASE = "sandboxes/openclaw/policy.yaml"
_PRESET = re.compile(r"policies/presets/([^/]+)\.ya?ml")
_PINNED_IMAGE = re.compile(r"[a-z0-9][\w.:/-]*@sha256:[0-9a-f]{64}", re.ASCII)
_LOCKFILE = "image/package-lock.json"


@dataclass(frozen=True)
class Profile:
    name: str
    provider_type: str
    endpoint: str | None = None
    model: str | None = None
    credential_env: str | None = None
    credential_default: str | None = None
    timeout_secs: int = 60
    context_window: int | None = None


@dataclass(frozen=True)
class ModelSettings:
    context_window: int = 131072
    max_tokens: int = 4096
    reasoning: bool = False
    tool_search: bool = True
    extra_body: dict[str, Any] = field(default_factory=dict)


class Blueprint:
    def __init__(self, files: Files, source: str | None) -> None:
        self.files = files
        self.label = label(source)
        self._prefix = "" if source is None else f"{self.label.rstrip('/')}/"
        self.manifest_file = self.yaml(MANIFEST)
        manifest, faults = conform(self.manifest_file.data, BLUEPRINT)
        self.manifest: Document = manifest or {}
        faults += manifest_faults(self.manifest)
        refuse("The blueprint", (self.manifest_file.explain(f) for f in faults if f.severity is Severity.ERROR))
        self.notes = [self.manifest_file.explain(fault) for fault in faults]

        sandbox = self.component("sandbox")
        self.version: str = self.manifest["version"]
        self.sandbox_name: str = sandbox.get("name", "openclaw")
        self.start_command: list[str] = sandbox.get("command") or ["/usr/local/bin/nemoclaw-start"]
        self.dashboard_port: int = (sandbox.get("forward_ports") or [18789])[0]

    def component(self, name: str) -> Document:
        return dict(self.manifest["components"].get(name, {}))

    def yaml(self, path: str) -> YamlFile:
        return YamlFile(self._prefix + path, self.files[path])

    @cached_property
    def digest(self) -> str:
        return digest_of(self.files)

    @property
    def image_files(self) -> Files:
        return {name.removeprefix("image/"): data for name, data in self.files.items() if name.startswith("image/")}

    @property
    def image(self) -> str | None:
        """A pinned reference, or None to build `image_files`. Ask only if the inventory names no image."""
        reference: str = self.component("sandbox").get("image", "")
        if _PINNED_IMAGE.fullmatch(reference):
            return reference
        if not reference and "Containerfile" in self.image_files:
            return None
        problem = f"the image {quoted(reference)} is not pinned, so it could change" if reference else "names no image"
        raise FleetError(
            f"{self.manifest_file.place(('components', 'sandbox', 'image'))}: {problem}. Write it as NAME@sha256:HEX, "
            "or leave it out and add image/Containerfile, or set nemoclaw_image."
        )

    @cached_property
    def openclaw_version(self) -> str | None:
        if _LOCKFILE not in self.files:
            return None
        try:
            entry = json.loads(self.files[_LOCKFILE])["packages"].get("node_modules/openclaw")
            return str(entry["version"]) if entry else None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise FleetError(f"{self._prefix}{_LOCKFILE}: is not an npm lockfile. Make it again with npm.") from None

    @property
    def baseline_path(self) -> str:
        path: str = self.component("policy").get("base", BASELINE).removeprefix("./")
        if path == _NEMOCLAW_BASE and path not in self.files:
            path = BASELINE
        if path not in self.files:
            raise FleetError(
                f"{self.manifest_file.place(('components', 'policy', 'base'))}: the blueprint has no baseline policy "
                f"{quoted(path)}. Add that file; `nemoclaw blueprint init` writes one to start from."
            )
        return path

    @cached_property
    def preset_paths(self) -> dict[str, str]:
        paths: dict[str, str] = {}
        for preset in filter(None, map(_PRESET.fullmatch, self.files)):
            if (first := paths.setdefault(preset[1].lower(), preset[0])) != preset[0]:
                raise FleetError(f"In {self.label}, {first} and {preset[0]} give one preset name. Remove one.")
        return paths

    @property
    def profile_names(self) -> list[str]:
        return list(self.component("inference")["profiles"])

    def profile(self, name: str) -> Profile:
        if name not in self.profile_names:
            choices = ", ".join(self.profile_names)
            raise FleetError(
                f"There is no profile {name!r} in {self.label}. Set nemoclaw_profile to one of: {choices}."
            )
        given = self.component("inference")["profiles"][name]
        known = {key: value for key, value in given.items() if value and key in Profile.__annotations__}
        if known["provider_type"] == "nvidia" and known.get("endpoint") == "https://integrate.api.nvidia.com/v1":
            known.setdefault("credential_env", "NVIDIA_API_KEY")  # NemoClaw's default profile leaves it unsaid.
        return Profile(name=name, **known)

    def model_settings(self, model_id: str) -> ModelSettings:
        models = self.component("inference").get("models", {})
        return ModelSettings(**next((models[key] for key in models if key.lower() == model_id.lower()), {}))

    def check_versions(self, openshell_version: str, override: bool = False) -> None:
        """Refuse an OpenShell, or an OpenClaw in the image's lockfile, that the blueprint's bounds exclude."""
        if override:
            return
        self._check_bounds("OpenShell", openshell_version)
        self.check_openclaw_version()

    def check_openclaw_version(self) -> None:
        if self.openclaw_version:
            self._check_bounds("OpenClaw", self.openclaw_version.partition("-")[0])

    def _check_bounds(self, product: str, version: str) -> None:
        low, high = (self.manifest.get(f"{end}_{product.lower()}_version") for end in ("min", "max"))
        if (low and version_key(version) < version_key(low)) or (high and version_key(version) > version_key(high)):
            wanted = f"{low} to {high}" if low and high else f"{low} or newer" if low else f"{high} or older"
            raise FleetError(
                f"Blueprint {self.version} ({self.label}) is for {product} {wanted}, not {version}. Use a version "
                "within its bounds, or another blueprint; or, once you have tested the two together, set "
                "nemoclaw_ignore_version_bounds: true."
            )
