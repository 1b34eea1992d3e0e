"""What a sandbox needs on a company's network."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..module_utils.errors import FleetError

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")


def company_authorities(path: str) -> str:
    """The certificates of a PEM file and nothing else, since the agent can read them and the file may hold a key."""
    certificates = _CERTIFICATE.findall(Path(path).read_text(errors="replace"))
    if not certificates:
        raise FleetError(f"{path} holds no PEM certificate. Convert it with `openssl x509 -inform der -in FILE`.")
    return "\n".join(certificates) + "\n"


def sandbox_environment(inputs: dict[str, Any]) -> dict[str, str]:
    """The supervisor sends inference through the proxy that its environment names, and the agent can read that."""
    proxy = inputs["inference_proxy"]
    if not proxy:
        return {}
    if "@" in proxy or urlsplit(proxy).scheme not in ("http", "https"):
        raise FleetError(
            "nemoclaw_inference_proxy must be a URL such as http://proxy.example.com:3128 with no user or password, "
            "because the agent can read it. Have the proxy admit the workstation by its address, or run a local "
            "proxy that adds the password."
        )
    direct = ",".join(
        ["localhost", "127.0.0.1", "host.openshell.internal", "host.containers.internal", *inputs["no_proxy"]]
    )
    return {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "NO_PROXY": direct}
