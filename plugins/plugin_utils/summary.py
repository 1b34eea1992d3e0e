"""The few lines that end a run: what runs on a host, and how to reach it."""

from __future__ import annotations

from typing import Any


def summarise(spec: dict[str, Any], host: dict[str, Any], facts: dict[str, Any]) -> dict[str, str]:
    agent = f"{spec['name']} in workspace {spec['workspace']}, owned by {host['user']}"
    if facts["state"] != "running":
        return {"agent": f"{agent}: {facts['state']}"}
    blueprint, provider, port = spec["blueprint"], spec["provider"], spec["dashboard"]["port"]
    inference = f"{spec['route']['model']} at {provider['endpoint']}"
    access = ", ".join(spec["presets"]) or "no presets"
    cli = f"openshell -g {host['gateway']} --workspace {spec['workspace']}"
    return {
        "agent": f"{agent}, on OpenShell {host['version']}",
        "blueprint": f"{blueprint['version']} ({blueprint['digest']})",
        "inference": "none: the key is revoked; give nemoclaw_api_key to lift that"
        if facts.get("revoked")
        else inference,
        "network": f"{access}; {len(facts.get('approvals', []))} approved by an operator",
        "dashboard": f"http://127.0.0.1:{port}/#token=TOKEN on the host, or through ssh -L {port}:127.0.0.1:{port}",
        "token": f"in {facts.get('token_file')}",
        "shell": f"{cli} sandbox exec -n {spec['name']} --tty -- bash -l",
        "approvals": f"{cli} term",
    }
