"""Checks one endpoint: that OpenShell loads it, that it can grant something, and that it limits what it seems to."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator

from .faults import Fault, Location, Severity, quoted
from .fields import INSPECTED, Document, ports_of
from .hosts import address_of, pattern_problem
from .request_checks import path_problem, request_faults

Problems = Iterator[tuple[str, str]]

_ALWAYS_BLOCKED = ("127.0.0.0/8", "169.254.0.0/16", "0.0.0.0/32", "::/127", "fe80::/10", "::ffff:0:0/96")
_CONTROL_PLANE_PORTS = frozenset({2379, 2380, 6443, 10250, 10255})
_ONLY_FOR = {
    "path": INSPECTED,
    "deny_rules": INSPECTED,
    "allow_encoded_slash": INSPECTED,
    "credential_signing": INSPECTED,
    "websocket_credential_rewrite": ("rest", "websocket"),
    "request_body_credential_rewrite": ("rest",),
    "persisted_queries": ("graphql", "websocket"),
    "graphql_persisted_queries": ("graphql", "websocket"),
    "graphql_max_body_bytes": ("graphql", "websocket"),
    "json_rpc": ("json-rpc",),
    "mcp": ("mcp",),
}
_NOT_FOR_TCP = ("access", "rules", "enforcement", "signing_service", "signing_region", "credential_binding")


def endpoint_faults(at: Location, endpoint: Document) -> Iterator[Fault]:
    inspected = endpoint.get("protocol") in INSPECTED
    for check in (_host, _ports, _addresses, _settings, _inspection if inspected else _no_inspection):
        yield from (Fault((*at, field), message) for field, message in check(endpoint))
    if inspected:
        yield from request_faults(at, endpoint)
    yield from (Fault((*at, field), message, Severity.WARNING) for field, message in _surprises(endpoint))


def _always_blocked(addresses: str) -> bool:
    network = ipaddress.ip_network(addresses, strict=False)
    return any(network.overlaps(ipaddress.ip_network(blocked)) for blocked in _ALWAYS_BLOCKED)


def _host(endpoint: Document) -> Problems:
    host, protocol = endpoint.get("host", "").lower(), endpoint.get("protocol")
    first, *others = host.split(".")
    if not host:
        if not endpoint.get("allowed_ips") or protocol in ("tcp", "mcp"):
            yield "host", "is missing. Name the host."
    elif problem := pattern_problem(host):
        yield "host", problem
    elif host.split(".")[-1] == "localhost" or (address_of(host) and _always_blocked(host)):
        yield (
            "host",
            (
                f"{host} is a loopback or link-local address, which OpenShell never lets a sandbox reach. "
                "For a service on the workstation, write host.openshell.internal."
            ),
        )
    elif "*" in host and (len(others) < 2 or "*" in others[-1] + others[-2]):
        yield "host", f"{quoted(host)} is too wide. End it with a whole domain, as in *.example.com."
    elif ("**" in first and first != "**") or any("*" in label and label != "*" for label in others):
        yield (
            "host",
            f"OpenShell refuses {quoted(host)}. Use ** only as the whole first label, and later only a lone *.",
        )
    elif protocol == "tcp" and (address_of(host) or any(label.startswith("-") for label in (first, *others))):
        yield "host", "must be a DNS name with `protocol: tcp`. Give one, or remove the protocol."


def _ports(endpoint: Document) -> Problems:
    ports = ports_of(endpoint)
    if not ports:
        yield "port", "is missing. Add it, such as `port: 443`."
    elif endpoint.get("port") and endpoint.get("ports"):
        yield "port", "would be ignored beside `ports`. Put every port in `ports`."
    if endpoint.get("allowed_ips") or "*" not in endpoint.get("host", ""):
        for port in sorted(_CONTROL_PLANE_PORTS.intersection(ports)):
            yield "port", f"{port} is a Kubernetes control port, which OpenShell always blocks. Use another."


def _addresses(endpoint: Document) -> Problems:
    networks = []
    for entry in endpoint.get("allowed_ips", []):
        try:
            networks.append(ipaddress.ip_network(entry))
        except ValueError:
            readable = False
        else:
            readable = "%" not in entry and "." not in entry.partition("/")[2]
        if not readable:
            yield "allowed_ips", f"{quoted(entry)} is not an address or a whole network. Write it like 10.2.0.0/16."
        elif _always_blocked(entry):
            yield "allowed_ips", f"{entry} takes in loopback or link-local addresses, which voids the list. Narrow it."
    address = address_of(endpoint.get("host", ""))
    if address and networks and not any(address in network for network in networks):
        yield "allowed_ips", f"leaves out the host itself, so nothing can connect. Add {address}, or remove the list."


def _settings(endpoint: Document) -> Problems:
    for field, protocols in _ONLY_FOR.items():
        if endpoint.get(field) and endpoint.get("protocol") not in protocols:
            yield field, f"has no effect without `protocol: {protocols[0]}`. Set that protocol, or remove `{field}`."
    if endpoint.get("credential_signing"):
        if not endpoint.get("signing_service"):
            yield "signing_service", "is missing, and credential_signing needs it. Add it, such as `s3`."
        if endpoint.get("request_body_credential_rewrite"):
            yield "credential_signing", "cannot go with request_body_credential_rewrite. Keep one of the two."
    for query in endpoint.get("graphql_persisted_queries", {}).values():
        if not all(query.get("fields") or [""]):
            yield "graphql_persisted_queries", "fails to load unless every query names its `fields`. List them."


def _limits_requests(endpoint: Document) -> bool:
    """Whether a reader would take it that some requests are blocked."""
    everything = [{"allow": {"method": "*", "path": path}} for path in ("/**", "**")]
    return bool(
        endpoint.get("deny_rules")
        or endpoint.get("path")
        or endpoint.get("access", "full") != "full"
        or ("rules" in endpoint and "access" not in endpoint and not any(r in everything for r in endpoint["rules"]))
    )


def _no_inspection(endpoint: Document) -> Problems:
    if endpoint.get("protocol") == "tcp":
        for field in filter(endpoint.get, _NOT_FOR_TCP):
            yield field, "cannot go with `protocol: tcp`, which inspects nothing. Remove it."
    elif _limits_requests(endpoint):
        yield (
            "protocol",
            (
                "is missing, so OpenShell would inspect nothing and let every request through. "
                "Add `protocol: rest` and `enforcement: enforce`."
            ),
        )
    elif endpoint.get("rules") and endpoint.get("access"):
        yield "access", "cannot go with `rules`. Keep one of the two."
    elif endpoint.get("rules"):
        yield from ((str(fault.at[0]), fault.message) for fault in request_faults((), {**endpoint, "protocol": "rest"}))


def _inspection(endpoint: Document) -> Problems:
    protocol, rules, access = endpoint["protocol"], endpoint.get("rules"), endpoint.get("access")
    if rules and access:
        yield "access", "cannot go with `rules`. Keep one of the two."
    elif access and protocol in ("json-rpc", "mcp"):
        yield "access", f"does not apply to {protocol}. List the calls under `rules`."
    elif not (rules or access or endpoint.get("mcp", {}).get("allow_all_known_mcp_methods")):
        yield (
            "rules",
            (
                f"`protocol: {protocol}` needs `rules` or `access`, or the whole policy fails to load. "
                "Say which requests are allowed; for traffic that is not HTTP, remove `protocol` and `enforcement`."
            ),
        )
    if endpoint.get("path") and (problem := path_problem(endpoint["path"])):
        yield "path", problem
    if endpoint.get("path", "/").startswith("**/"):
        yield "path", "must start with /. Write /**/ for any depth."

    if protocol == "sql":
        if endpoint.get("enforcement") != "audit":
            yield "enforcement", "OpenShell cannot enforce SQL rules. Write `enforcement: audit` to allow everything."
    elif _limits_requests(endpoint) and endpoint.get("tls") == "skip":
        yield "tls", "`skip` turns inspection off, so every request would get through. Remove it."
    elif _limits_requests(endpoint) and "enforcement" not in endpoint:
        yield (
            "enforcement",
            (
                "is not set, so OpenShell would only log the requests that are not allowed, and let them through. "
                "Write `enforcement: enforce`."
            ),
        )


def _surprises(endpoint: Document) -> Problems:
    if endpoint.get("enforcement") == "audit":
        yield "enforcement", "`audit` lets every request through. Write `enforce` to block what is not allowed."
    if endpoint.get("host", "").lower() == "inference.local":
        yield "host", "inference.local is served before the policy is read, so this has no effect. It can be removed."
    for field in filter(endpoint.get, ("credential_binding", "credential_signing")):
        yield field, "the gateway refuses this unless the sandbox has a provider for it. Attach that first."
    if endpoint.get("protocol") == "tcp":
        needs = "a sandbox created with such an endpoint, from an image whose nftables is newer than Debian 12's"
        yield "protocol", f"`tcp` needs {needs}. Remove it if the program can use a proxy."
