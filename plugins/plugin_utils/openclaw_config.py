"""The agent's `openclaw.json`. OpenClaw refuses to start on a key that it does not know."""

from __future__ import annotations

from typing import Any

PORT = 18789
PROVIDER = "inference"
# OpenShell's route overwrites the model in each request, so a switch of model needs no change here.
MODEL_ID = "routed"

# Anthropic's client adds /v1 by itself.
BASE_URLS = {"openai-completions": "https://inference.local/v1", "anthropic-messages": "https://inference.local"}


def agent_config(
    *, api: str, context_window: int, max_tokens: int, reasoning: bool, tool_search: bool, extra_body: dict[str, Any]
) -> dict[str, Any]:
    """The whole config but for `gateway.auth.token`, which the host adds.

    `extra_body` is merged into each request. OpenClaw does that only for `openai-completions`.
    """
    model_name = f"{PROVIDER}/{MODEL_ID}"
    model: dict[str, Any] = {
        "id": MODEL_ID,
        "name": "Routed by OpenShell",
        "input": ["text"],
        "reasoning": reasoning,
        "contextWindow": context_window,
        "maxTokens": max_tokens,
    }
    if api == "openai-completions":
        # Many compatible servers refuse OpenAI's `store`.
        model["compat"] = {"supportsStore": False}
    # No apiKey: the route adds the real one, and OpenClaw needs none for a .local address. Given a stand-in, it would
    # stop calling the model for minutes after a 401 or 402, even once the real key had been put right.
    provider = {"api": api, "baseUrl": BASE_URLS[api], "models": [model]}
    tools: dict[str, Any] = {"web": {"fetch": {"useTrustedEnvProxy": True}}}
    if not tool_search:
        tools["toolSearch"] = False
    return {
        "gateway": {"mode": "local", "bind": "loopback", "port": PORT, "auth": {"mode": "token"}},
        "models": {"mode": "replace", "providers": {PROVIDER: provider}, "catalogRefresh": {"enabled": False}},
        "tools": tools,
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        # Left on, the heartbeat, dreaming and the skill workshop each call the model while nobody is talking to it.
        "agents": {
            "defaults": {
                "model": {"primary": model_name},
                "models": {model_name: {"params": {"extra_body": extra_body}} if extra_body else {}},
                "heartbeat": {"every": "0m"},
            }
        },
        "plugins": {"entries": {"memory-core": {"config": {"dreaming": {"enabled": False}}}}},
        "skills": {"workshop": {"autonomous": {"mode": "off"}}},
    }
