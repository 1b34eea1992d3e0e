"""Resolves a profile and a host's variables into a provider, a route and the agent's model settings."""

from __future__ import annotations

import ipaddress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ..module_utils.agent.addresses import PROVIDER_PREFIX, bridge_port
from ..module_utils.errors import FleetError
from ..module_utils.records import fingerprint
from .blueprint.model import Blueprint, Profile
from .openclaw_config import agent_config

# The types that OpenShell routes by key and URL alone, and the API that each speaks.
APIS = {
    "openai": "openai-completions",
    "nvidia": "openai-completions",
    "deepinfra": "openai-completions",
    "anthropic": "anthropic-messages",
}
SMALLEST_WINDOW = 16384
ROOMY_WINDOW = 32768


@dataclass(frozen=True)
class Inference:
    provider: dict[str, Any]
    route: dict[str, Any]
    config: dict[str, Any]
    placeholder_key: str | None
    notes: list[str]


def resolve_inference(blueprint: Blueprint, inputs: dict[str, Any]) -> Inference:
    profile = blueprint.profile(str(inputs["profile"]).strip())
    if profile.provider_type not in APIS:
        raise FleetError(
            f"The profile {profile.name} has the type {profile.provider_type}. Use one of: {', '.join(APIS)}."
        )
    model = _chosen(inputs, "model", profile)
    settings = blueprint.model_settings(model)
    window = int(inputs["context_window"] or profile.context_window or settings.context_window)
    if window < SMALLEST_WINDOW:
        raise FleetError(
            f"A context window of {window} tokens cannot hold OpenClaw's own prompt. "
            f"Serve the model with {ROOMY_WINDOW} or more, and set nemoclaw_context_window to match."
        )
    roomy = ROOMY_WINDOW if settings.tool_search else 2 * ROOMY_WINDOW
    return Inference(
        provider=_provider(profile, _chosen(inputs, "endpoint", profile).rstrip("/")),
        route={"model": model, "timeout": int(inputs["inference_timeout"] or profile.timeout_secs)},
        config=agent_config(
            api=APIS[profile.provider_type],
            context_window=window,
            max_tokens=settings.max_tokens,
            reasoning=settings.reasoning,
            tool_search=settings.tool_search,
            extra_body=settings.extra_body,
        ),
        placeholder_key=profile.credential_default,
        notes=[f"A context window of {window} tokens leaves little room beside OpenClaw's prompt; {roomy} is enough."]
        if window < roomy
        else [],
    )


def _chosen(inputs: dict[str, Any], name: str, profile: Profile) -> str:
    value = str(inputs[name] or getattr(profile, name) or "").strip()
    if not value:
        raise FleetError(f"The profile {profile.name} has no {name} of its own. Set nemoclaw_{name}.")
    return value


def _provider(profile: Profile, endpoint: str) -> dict[str, Any]:
    """A provider is named after its endpoint, so a key that is stored for one is never sent to another."""
    url, relay_port = _as_seen_from_sandbox(endpoint)
    custom = profile.endpoint is not None and endpoint != profile.endpoint.rstrip("/")
    prefix = profile.provider_type.upper()
    return {
        "name": f"{PROVIDER_PREFIX}{profile.provider_type}-{fingerprint(endpoint)[:10]}",
        "type": profile.provider_type,
        "profile": profile.name,
        "endpoint": endpoint,
        "credential": f"{prefix}_API_KEY",
        "variable": None if custom else profile.credential_env,
        "config": {f"{prefix}_BASE_URL": url},
        "relay_port": relay_port,
    }


def _as_seen_from_sandbox(endpoint: str) -> tuple[str, int | None]:
    """The URL that a container can call, and the port on the host's loopback that must be relayed for it."""
    try:
        parts = urlsplit(endpoint)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or parts.scheme not in ("http", "https") or parts.query or "@" in parts.netloc or " " in endpoint:
        raise FleetError(
            "nemoclaw_endpoint must be a plain URL such as https://models.example.com/v1, with no password or query. "
            "A key belongs in nemoclaw_api_key."
        )
    if not _is_this_host(host):
        return endpoint, None
    if parts.scheme == "https" or host not in ("localhost", "127.0.0.1", "0.0.0.0"):  # noqa: S104
        raise FleetError(f"{endpoint} cannot be relayed to the sandbox. Serve the model at http://127.0.0.1:PORT.")
    return f"http://host.openshell.internal:{bridge_port(port or 80)}{parts.path}", port or 80


def _is_this_host(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
