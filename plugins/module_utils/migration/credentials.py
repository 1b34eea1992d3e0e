"""A host install's secrets, and which of them an OpenShell gateway can use. No value leaves the host."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .conversations import opened, rows
from .install import SHARED_DATABASE, Install

SHORTEST_SECRET = 12
# OpenClaw's name for a vendor: the blueprint's profile, and the variable that OpenClaw takes its key from.
VENDORS = {
    "anthropic": ("anthropic", "ANTHROPIC_API_KEY"),
    "google": ("gemini", "GEMINI_API_KEY"),
    "nvidia": ("default", "NVIDIA_API_KEY"),
    "ollama": ("ollama", "OLLAMA_API_KEY"),
    "openai": ("openai", "OPENAI_API_KEY"),
    "openrouter": ("openrouter", "OPENROUTER_API_KEY"),
    "vllm": ("vllm", "VLLM_API_KEY"),
}
# OpenClaw's name for an API: the profile that speaks it, and what its address must end in.
APIS = {
    "openai-completions": ("compatible", ""),
    "openai-responses": ("compatible", ""),
    "anthropic-messages": ("anthropic", "/v1"),
    "ollama": ("ollama", "/v1"),
}
_SECRET_NAME = re.compile(r"(key|token|secret|password|authorization|^access|^refresh)$", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""^\s*(?:export\s+)?(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s#]*))""", re.MULTILINE)


@dataclass(frozen=True)
class ModelProvider:
    """`profile` is None if OpenShell cannot route to it, and `endpoint` is None for the profile's own."""

    name: str
    profile: str | None
    endpoint: str | None
    key: str | None = field(repr=False)
    signed_in: bool = False


@dataclass(frozen=True, repr=False)
class Credentials:
    install: Install
    environment: dict[str, str]
    profiles: list[dict[str, Any]]

    @classmethod
    def read(cls, install: Install) -> Credentials:
        environment = {**(install.setting("env") or {}), **(install.setting("env.vars") or {})}
        for path in (install.state / "gateway.systemd.env", install.state / ".env"):
            text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
            environment.update({name: "".join(value) for name, *value in _ASSIGNMENT.findall(text)})
        variables = {name: value for name, value in environment.items() if isinstance(value, str)}
        return cls(
            install, variables, [one for store in _stores(install) for one in store.get("profiles", {}).values()]
        )

    @property
    def providers(self) -> list[ModelProvider]:
        names = {*(self.install.setting("models.providers") or {}), *(one.get("provider") for one in self.profiles)}
        names |= {name for name, (_, variable) in VENDORS.items() if self.environment.get(variable)}
        return [self.provider(name) for name in sorted(filter(None, names))]

    def provider(self, name: str) -> ModelProvider:
        given = (self.install.setting("models.providers") or {}).get(name, {})
        profile, variable = VENDORS.get(name, (None, ""))
        endpoint = (self._value(given.get("baseUrl")) or "").rstrip("/") or None
        if endpoint:
            usual = {"anthropic": "anthropic-messages", "ollama": "ollama"}.get(name, "openai-completions")
            by_api, ending = APIS.get(given.get("api", usual), (None, ""))
            profile = profile if by_api == "compatible" and profile not in (None, "anthropic") else by_api
            endpoint = endpoint.removesuffix(ending) + ending
        own = [one for one in self.profiles if one.get("provider") == name]
        stored = [one.get("key") or one.get("keyRef") for one in own if one.get("type") == "api_key"]
        keys = map(self._value, [given.get("apiKey"), *stored, self.environment.get(variable)])
        return ModelProvider(name, profile, endpoint, next(filter(None, keys), None), len(stored) < len(own))

    def _value(self, written: Any) -> str | None:
        """Text, or a reference to a variable that the state folder defines."""
        if isinstance(written, dict):
            return self.environment.get(written.get("id", "")) if written.get("source") == "env" else None
        if not isinstance(written, str):
            return None
        if named := re.fullmatch(r"\$\{(\w+)\}|\$?([A-Z][A-Z0-9]*_[A-Z0-9_]*(?:KEY|TOKEN))", written.strip()):
            return self.environment.get(named[1] or named[2])
        return written.strip()

    @property
    def gateway_secrets(self) -> set[bytes]:
        """Model keys and channels' tokens: what only a gateway may hold."""
        stored = {value for one in self.profiles for value in _secrets_in(one)}
        stored |= {self._value(value) or "" for value in _secrets_in(self.install.setting("channels"))}
        return _searchable(stored | {one.key for one in self.providers if one.key})

    @property
    def all_secrets(self) -> set[bytes]:
        named = {self._value(value) or "" for value in _secrets_in([self.install.config, self.environment])}
        return self.gateway_secrets | _searchable(named)


def _stores(install: Install) -> Iterator[dict[str, Any]]:
    """The agent's own comes first, as it does for OpenClaw."""
    with opened(install.database) as database:
        yield from (json.loads(row["store_json"]) for row in rows(database, "auth_profile_store"))
    if (install.state / SHARED_DATABASE).exists():
        with opened(install.state / SHARED_DATABASE) as database:
            for row in rows(database, "config_machine_state"):
                if row["state_key"] == "authProfiles.store":
                    yield json.loads(row["value_json"])


def _secrets_in(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        yield from (secret for inner, item in value.items() for secret in _secrets_in(item, inner))
    elif isinstance(value, list):
        yield from (secret for item in value for secret in _secrets_in(item, name))
    elif isinstance(value, str) and _SECRET_NAME.search(name):
        yield value.removeprefix("Bearer ")


def _searchable(secrets: set[str]) -> set[bytes]:
    """Words such as "ollama-local" stand in for a key that no server checks, and may be in any text."""
    return {one.encode() for one in secrets if len(one) >= SHORTEST_SECRET and not re.fullmatch(r"[a-z_-]{,19}", one)}
