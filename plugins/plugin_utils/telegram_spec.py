"""Resolves the Telegram variables into OpenClaw's settings, a network rule and the gateway's provider."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from ..module_utils.errors import FleetError
from ..module_utils.policy.hosts import may_overlap
from ..module_utils.records import fingerprint

RULE = "nemoclaw_telegram"


@dataclass(frozen=True)
class TelegramChannel:
    spec: dict[str, Any]
    config: dict[str, Any]
    rule: dict[str, Any]


def resolve_telegram(inputs: dict[str, Any], sandbox: str) -> TelegramChannel | None:
    senders, token = inputs["telegram_senders"], str(inputs["telegram_token"] or "").strip()
    if not (senders or token):
        return None
    if not senders or not all(re.fullmatch(r"[1-9]\d*", sender, re.ASCII) for sender in senders):
        raise FleetError(
            "Anyone who finds a bot can write to it, so nemoclaw_telegram_senders must list the numeric Telegram "
            "user ids that may. Names and * are not accepted."
        )
    if token and not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise FleetError("nemoclaw_telegram_token is not a bot token, which looks like 123456:ABC-def. Copy it again.")
    api = inputs["telegram_api"].strip().rstrip("/")
    parts = urlsplit(api)
    if not re.fullmatch(r"https?://[\w.-]+(:\d{1,5})?", api, re.ASCII) or not parts.hostname:
        raise FleetError("nemoclaw_telegram_api must be a server's URL with no path, like https://api.telegram.org.")
    if any(may_overlap(pattern, parts.hostname) for pattern in inputs["never_allow"]):
        raise FleetError(f"Telegram needs {parts.hostname}, which nemoclaw_never_allow forbids. Change one of the two.")
    requests = [("GET", "/bot*/*"), ("POST", "/bot*/*"), ("GET", "/file/bot*/**")]
    endpoint = {
        "host": parts.hostname,
        "port": parts.port or (443 if parts.scheme == "https" else 80),
        "protocol": "rest",
        "enforcement": "enforce",
        "rules": [{"allow": {"method": method, "path": path}} for method, path in requests],
    }
    channel = {
        "enabled": True,
        "apiRoot": api,
        "dmPolicy": "allowlist",
        "allowFrom": sorted(set(senders)),
        "groupPolicy": "disabled",
        "configWrites": False,
    }
    return TelegramChannel(
        # The name holds the server, so a stored token is never sent to another one.
        spec={"provider": f"telegram-{sandbox}-{fingerprint(api)[:10]}", "endpoint": endpoint},
        config={"channels": {"telegram": channel}},
        rule={"endpoints": [endpoint], "binaries": [{"path": "/usr/local/bin/node"}]},
    )
