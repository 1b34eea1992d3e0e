"""What a sandbox needs on a company's network."""

from __future__ import annotations

import re
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..module_utils.errors import FleetError
from ..module_utils.host.company import LOCAL_NAMES
from .company_spec import is_exempt

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")
_OPEN_PROXY = (
    "Set nemoclaw_inference_proxy to a proxy that admits the workstation by its address, or that adds the password."
)


def company_authorities(path: str) -> str:
    """The certificates of a PEM file and nothing else, since the agent can read them and the file may hold a key."""
    try:
        pem = "".join(f"{found}\n" for found in _CERTIFICATE.findall(Path(path).read_text(errors="replace")))
        if not pem:
            raise FleetError(f"{path} holds no PEM certificate. Convert it with `openssl x509 -inform der -in FILE`.")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (OSError, ValueError) as error:
        raise FleetError(f"The CA file {path} cannot be used: {error}. Export the CA again, as PEM.") from error
    return pem


def sandbox_environment(inputs: dict[str, Any], provider: dict[str, Any]) -> dict[str, str]:
    """The supervisor sends inference through the proxy that its environment names, and the agent can read that.

    A change here takes a new sandbox, so it is empty unless this endpoint needs the proxy.
    """
    company, endpoint = inputs["company"], provider["endpoint"]
    inherited = inputs["inference_proxy"] is None
    proxy = str((company["proxy"] if inherited else inputs["inference_proxy"]) or "").strip().rstrip("/")
    if not proxy:
        return {}
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?", proxy, re.ASCII):
        raise FleetError(
            "nemoclaw_inference_proxy must be a URL such as http://proxy.example.com:3128 with no user or password, "
            f"because the agent can read it. {_OPEN_PROXY}"
        )
    if provider["relay_port"] or is_exempt(endpoint, inputs["no_proxy"]) or is_exempt(endpoint, company["no_proxy"]):
        return {}
    if inherited and company["proxy_credentials"]:
        raise FleetError(
            f"Requests to {endpoint} cannot use openshell_proxy_credentials, because OpenShell takes their proxy from "
            f"where the agent can read it. {_OPEN_PROXY} If the endpoint needs no proxy, add "
            f"{urlsplit(endpoint).hostname} to openshell_no_proxy."
        )
    return {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "NO_PROXY": ",".join(LOCAL_NAMES)}
