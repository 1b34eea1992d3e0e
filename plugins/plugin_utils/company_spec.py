"""What the controller takes from a site's proxy, private CA and bundle."""

from __future__ import annotations

import ipaddress
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ansible import constants

from ..module_utils.host.company import LOCAL_NAMES, proxy_environment
from ..module_utils.records import fingerprint, write_atomically
from .blueprint.sources import SourceAccess, is_remote
from .bundle import blueprint_archive


def is_exempt(url: str, no_proxy: list[str]) -> bool:
    """Whether a `no_proxy` list of names, domains, addresses and ranges covers a URL."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    for entry in [*LOCAL_NAMES, *map(str.lower, no_proxy)]:
        name = entry.removesuffix(f":{parts.port or (443 if parts.scheme.endswith('https') else 80)}")
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(name.strip("[]"), strict=False):
                return True
        if entry == "*" or (name and f".{host}".endswith(f".{name.lstrip('*.')}")):
            return True
    return False


def public_and_private(ca: str) -> str:
    """The usual authorities, and the company's beside them."""
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    return f"{Path(DEFAULT_CA_BUNDLE_PATH).read_text(encoding='utf-8')}\n{ca}"


def blueprint_access(inputs: dict[str, Any], locate: Callable[[str], str]) -> SourceAccess:
    """A remote blueprint comes from the bundle, or else through the site's proxy, unless it has settings of its own."""
    company, proxy, cache = inputs["company"], inputs["blueprint_proxy"], inputs["blueprint_cache"]
    ca_file = inputs["blueprint_ca_file"] and locate(inputs["blueprint_ca_file"])
    if is_remote(inputs["blueprint"]):
        if inputs["bundle"]:
            archive = blueprint_archive(Path(locate(inputs["bundle"])), str(inputs["blueprint_digest"]))
            cache = str(archive.parent) if archive.is_file() else cache  # A download must not land in the bundle.
        with suppress(ValueError):  # The blueprint's loader explains a URL that cannot be read.
            if proxy is None and company["proxy"] and not is_exempt(inputs["blueprint"], company["no_proxy"]):
                site = {"proxy": str(company["proxy"]).strip(), "no_proxy": []}
                proxy = proxy_environment(site, company["proxy_credentials"], "https")["https_proxy"]
        if not ca_file and company["ca_file"]:
            ca_file = _trust_file(Path(locate(company["ca_file"])).read_text(errors="replace"))
    return SourceAccess(inputs["blueprint_token"], proxy, ca_file, cache)


def _trust_file(ca: str) -> str:
    """In the folder that Ansible removes at the end of the run."""
    path = Path(constants.config.get_config_value("DEFAULT_LOCAL_TMP"), f"ca-{fingerprint(ca)}.pem")
    if not path.exists():
        write_atomically(path, public_and_private(ca).encode())
    return str(path)
