"""Names and numbers that the controller and the host must agree on."""

from __future__ import annotations

PROVIDER_PREFIX = "nemoclaw-"


def bridge_port(port: int) -> int:
    """A relay's port. The server's own is taken on the bridge too, if the server listens on every address."""
    return port - 10000 if port // 10000 == 2 else 20000 + port % 10000
