"""Finds endpoints that overlap and disagree. OpenShell refuses a policy that has any."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any, NamedTuple

from .faults import Fault, Location
from .fields import INSPECTED, Document, endpoints_of, ports_of
from .hosts import may_overlap
from .request_checks import carries_graphql

_DEFAULT_BODY_LIMIT = 65536
_REQUEST_SETTINGS = (
    "allow_encoded_slash",
    "websocket_credential_rewrite",
    "request_body_credential_rewrite",
    "credential_signing",
    "signing_service",
    "signing_region",
    "credential_binding",
)
_GLOB_SYNTAX = re.compile(r"\*\*/|[*?]|\[.*\]")


class _Claim(NamedTuple):
    """What an endpoint asks of the connections, and of the requests, that it covers."""

    at: Location
    host: str
    path: str
    ports: frozenset[int]
    connection: dict[str, Any]
    requests: dict[str, Any]


def clash_faults(policy: Document) -> Iterator[Fault]:
    claims = [_claim(at, endpoint) for at, endpoint in endpoints_of(policy)]
    for a, b in _neighbours(claims):
        if a.connection == b.connection and a.requests == b.requests:
            continue
        differences = _differences(a.connection, b.connection)
        if a.requests and b.requests and a.requests != b.requests and _compete(a.path, b.path):
            differences += _differences(a.requests, b.requests)
        if differences and a.ports & b.ports and may_overlap(a.host, b.host):
            yield Fault(
                a.at,
                f"{a.host or 'any host'}:{min(a.ports & b.ports)} is also covered by another endpoint, with different "
                f"{', '.join(dict.fromkeys(differences))}. Make the two agree, or use only one.",
                other=b.at,
            )


def _neighbours(claims: list[_Claim]) -> Iterator[tuple[_Claim, _Claim]]:
    """The pairs that could overlap: one name twice, a wildcard and its domain, or no host and anything."""
    by_name, by_domain = defaultdict(list), defaultdict(list)
    for claim in claims:
        by_name[claim.host].append(claim)
    for host in by_name:
        by_domain[tuple(host.split(".")[-2:])].append(host)
    for host, same in by_name.items():
        yield from combinations(same, 2)
        if host and "*" not in host:
            continue
        for other in by_domain[tuple(host.split(".")[-2:])] if host else by_name:
            if other != host and (not host or "*" not in other or other > host):
                yield from product(same, by_name[other])


def _claim(at: Location, endpoint: Document) -> _Claim:
    protocol = endpoint.get("protocol")
    connection = {
        "protocol": protocol == "tcp",
        "tls": endpoint.get("tls") == "skip",
        "allowed_ips": {entry.lower() for entry in endpoint.get("allowed_ips", [])},
    }
    requests = {}
    if protocol in INSPECTED or connection["tls"] or connection["allowed_ips"] or "credential_binding" in endpoint:
        mcp = endpoint.get("mcp", {})
        body_limit = (mcp or endpoint.get("json_rpc", {})).get("max_body_bytes")
        if protocol == "graphql":
            body_limit = endpoint.get("graphql_max_body_bytes")
        requests = {
            "protocol": protocol,
            "enforcement": endpoint.get("enforcement", "audit"),
            "max_body_bytes": body_limit or _DEFAULT_BODY_LIMIT,
            "strict_tool_names": mcp.get("strict_tool_names", True),
            "GraphQL rules": protocol == "websocket" and carries_graphql(endpoint),
            **{name: endpoint.get(name) or None for name in _REQUEST_SETTINGS},
        }
    host, path = endpoint.get("host", "").lower(), endpoint.get("path", "")
    return _Claim(at, host, path, frozenset(ports_of(endpoint)), connection, requests)


def _differences(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    return [name for name in a if a[name] != b[name]]


def _compete(a: str, b: str) -> bool:
    """Whether one request may match both paths, with neither more specific. It errs towards yes."""
    if len(a.replace("*", "")) != len(b.replace("*", "")):
        return False
    left, right = _GLOB_SYNTAX.split(a), _GLOB_SYNTAX.split(b)
    return (left[0].startswith(right[0]) or right[0].startswith(left[0])) and (
        left[-1].endswith(right[-1]) or right[-1].endswith(left[-1])
    )
