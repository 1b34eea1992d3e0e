"""A provider: credentials and settings that the gateway holds and never shows again."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

from ..errors import FleetError
from ..openshell import OpenShell
from ..records import Record, fingerprint
from ..resource import Change, Resource, difference
from .route import read_route

# The spellings that OpenShell accepts and then reads back under another name.
TYPE_ALIASES = {
    "claude": "claude-code",
    "claude_code": "claude-code",
    "gcp": "google-cloud",
    "gh": "github",
    "glab": "gitlab",
    **dict.fromkeys(["vertex", "vertex-ai", "google-vertex", "gcp-vertex"], "google-vertex-ai"),
}
UNKNOWN = "(set elsewhere)"


@dataclass(frozen=True)
class Secret:
    """A credential. Its digest is enough to compare it, so a plan is never sent the value."""

    digest: str
    value: str = field(default="", repr=False)

    @classmethod
    def of(cls, value: str) -> Secret:
        return cls(hashlib.sha256(value.encode()).hexdigest(), value)


@dataclass(frozen=True)
class StoredProvider:
    """A provider on the gateway, with the salted fingerprints of the values that we gave it."""

    id: str
    version: int
    type: str
    credentials: dict[str, str]
    config: dict[str, str]
    salt: str
    routed: bool = False

    def holds(self, name: str, secret: Secret) -> bool:
        return self.credentials.get(name) == fingerprint([self.salt, secret.digest])


LiveProvider = Optional[StoredProvider]


@dataclass
class Provider(Resource[LiveProvider]):
    """`credentials` and `config` are exact when given, and left as they are when None."""

    cli: OpenShell
    name: str
    type: str | None = None
    credentials: Mapping[str, Secret] | None = None
    config: Mapping[str, str] | None = None
    present: bool = True

    @property
    def record(self) -> Record:
        return self.cli.record("providers", self.name)

    def listed(self) -> dict[str, Any] | None:
        providers = self.cli.list("provider", "id", "type", "resource_version", "credential_keys")
        return next((one for one in providers if one["name"] == self.name), None)

    def read(self) -> LiveProvider:
        found = self.listed()
        if found is None:
            return None
        known = self.record.load()
        if known.get("of") != [found["id"], found["resource_version"]]:
            known = {"salt": os.urandom(16).hex(), "credentials": {}, "config": {}}
        route = None if self.present else read_route(self.cli)
        return StoredProvider(
            id=found["id"],
            version=found["resource_version"],
            type=found["type"],
            credentials={name: known["credentials"].get(name, UNKNOWN) for name in found["credential_keys"]},
            config={name: known["config"].get(name, UNKNOWN) for name in found.get("config_keys", [])},
            salt=known["salt"],
            routed=route is not None and route["provider"] == self.name,
        )

    def compare(self, live: LiveProvider) -> Change | None:
        if live and live.routed:
            raise FleetError(f"The inference route uses the provider {self.name}. Change or remove the route first.")
        before = describe(self.name, live) if live else None
        return difference("provider", before, self._wanted(live) if self.present else None)

    def _wanted(self, live: LiveProvider) -> dict[str, Any]:
        kind = self.type and TYPE_ALIASES.get(self.type.lower(), self.type.lower())
        if live is None and not (kind and self.credentials):
            raise FleetError(f"The provider {self.name} does not exist yet. Give its `type` and `credentials`.")
        if live and kind and kind != live.type:
            raise FleetError(
                f"The provider {self.name} has the type {live.type}, which OpenShell cannot change to {kind}. "
                "Choose another name, or remove the provider first."
            )
        wanted = describe(self.name, live) if live else {"name": self.name, "type": kind, "config": {}}
        if self.credentials is not None:
            wanted["credentials"] = {
                name: "(stored)" if live and live.holds(name, secret) else "(new value)"
                for name, secret in self.credentials.items()
            }
        if self.config is not None:
            wanted["config"] = dict(self.config)
        return wanted

    def apply(self, live: LiveProvider, change: Change) -> None:
        if not self.present:
            self.cli.must("provider", "delete", self.name)
            self.record.delete()
            return
        credentials = self.credentials or {}
        # A bare name makes the CLI read the value from its environment, and NAME= removes one.
        options = [f"--credential={name}" for name in credentials]
        options += [f"--config={name}={value}" for name, value in (self.config or {}).items()]
        if live:
            options += [f"--credential={name}=" for name in live.credentials if name not in change.after["credentials"]]
            options += [f"--config={name}=" for name in live.config if name not in change.after["config"]]
        command = ["update", self.name] if live else ["create", "--name", self.name, "--type", change.after["type"]]
        self.cli.must("provider", *command, *options, secrets={name: one.value for name, one in credentials.items()})
        self._remember(live, change.after["config"])

    def _remember(self, before: LiveProvider, config: dict[str, str]) -> None:
        found = self.listed()
        # The values cannot be read back, so the one proof of a write is the step that it gives the version.
        if found is None or (before and found["resource_version"] != before.version + 1):
            return
        salt = before.salt if before else os.urandom(16).hex()
        credentials = dict(before.credentials) if before else {}
        credentials.update({name: fingerprint([salt, one.digest]) for name, one in (self.credentials or {}).items()})
        self.record.save(
            {"of": [found["id"], found["resource_version"]], "salt": salt, "credentials": credentials, "config": config}
        )


def describe(name: str, live: StoredProvider) -> dict[str, Any]:
    credentials = {key: UNKNOWN if known == UNKNOWN else "(stored)" for key, known in live.credentials.items()}
    return {"name": name, "type": live.type, "credentials": credentials, "config": dict(live.config)}


def checked_credentials(given: Mapping[str, object]) -> dict[str, Secret]:
    """Credentials as a user typed them, less the line end that a file or a vault adds."""
    for name, value in given.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or re.match(r"PATH$|HOME$|LD_|XDG_|OPENSHELL_", name):
            raise FleetError(f"{name!r} cannot name a credential. Use a variable name such as NVIDIA_API_KEY.")
        if not isinstance(value, str) or not value.strip():
            raise FleetError(f"The credential {name} is blank or not text. Give its value in quotes, or leave it out.")
    return {name: Secret.of(str(value).strip()) for name, value in given.items()}
