"""A company's proxy and private CA, in the forms that programs take them."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from urllib.parse import quote

from .system import read_text

LOCAL_NAMES = ["localhost", "127.0.0.1", "::1", "host.openshell.internal", "host.containers.internal"]
_SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"]


def proxy_environment(spec: dict[str, Any], credentials: str, *schemes: str) -> dict[str, str]:
    """Holds the password, so it goes only to a child's environment or to a file that root alone reads."""
    if not spec["proxy"]:
        return {}
    login = ":".join(quote(part, safe="") for part in credentials.split(":", 1)) + "@" if credentials else ""
    url = spec["proxy"].replace("://", f"://{login}")
    return {**{f"{scheme}_proxy": url for scheme in schemes}, "no_proxy": ",".join(spec["no_proxy"])}


def trusted_certificates(spec: dict[str, Any]) -> str:
    """The host's own authorities, and the company's beside them."""
    system = next(filter(None, (read_text(Path(path)) for path in _SYSTEM_BUNDLES)), "")
    return f"{system}\n{spec['ca']}"
