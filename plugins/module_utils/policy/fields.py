"""Every field of a policy that the supported OpenShell versions know. The editors' schemas are made from this."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .faults import Location
from .shapes import Shape, flag, list_of, number, record, table_of, text

Document = dict[str, Any]
INSPECTED = ("rest", "websocket", "graphql", "sql", "json-rpc", "mcp")

_GLOB = Shape("glob", "A glob, or {any: [glob, ...]}.")
_PORT = number("A TCP port.", 1, 65535)
_BODY_LIMIT = number("The largest body that is inspected, in bytes. The default is 65536.")
_OPERATION = {
    "operation_type": text("The kind of GraphQL operation.", "query", "mutation", "subscription"),
    "operation_name": text("A glob of GraphQL operation names."),
    "fields": list_of(text(), "Globs of GraphQL root fields."),
}
_MATCHER = record(
    "Requests that match every field given.",
    {
        "method": text("An HTTP method or *; for json-rpc and mcp, the name of a call."),
        "path": text("A glob of request paths: * stays within one segment, ** crosses them."),
        "query": table_of(_GLOB, "Query parameters that must be present and match."),
        "command": text("An SQL command."),
        **_OPERATION,
        "tool": _GLOB,
        "params": record("For mcp, another way to write `tool`.", {"name": _GLOB}),
    },
)
_ENDPOINT = record(
    "One destination, and what may be sent to it.",
    {
        "host": text("A name or address. `*.example.com` is one label deep, `**.example.com` any depth."),
        "port": _PORT,
        "ports": list_of(_PORT, "Several ports, in place of `port`."),
        "path": text("The request paths that this endpoint covers, when one host speaks several protocols."),
        "protocol": text("How requests are inspected. Without it, anything may be sent.", "tcp", *INSPECTED),
        "tls": text("`skip` passes traffic on unread. The other two do nothing.", "skip", "terminate", "passthrough"),
        "enforcement": text("`enforce` blocks what is not allowed; `audit` only logs it.", "enforce", "audit"),
        "access": text("A ready-made set of requests, in place of `rules`.", "read-only", "read-write", "full"),
        "rules": list_of(record("One kind of request.", {"allow": _MATCHER}, "allow"), "The requests allowed."),
        "deny_rules": list_of(_MATCHER, "Requests that are blocked although allowed."),
        "allowed_ips": list_of(text(), "The addresses or networks that the host may resolve to."),
        "allow_encoded_slash": flag("Accept %2F in paths, as npm's scoped packages need."),
        "websocket_credential_rewrite": flag("Fill in credential placeholders in WebSocket text."),
        "request_body_credential_rewrite": flag("Fill in credential placeholders in request bodies."),
        "allow_uninspected_credentials": flag("Let traffic that carries a credential pass uninspected."),
        "persisted_queries": text("What happens to GraphQL queries sent by hash.", "deny", "allow_registered"),
        "graphql_persisted_queries": table_of(record("A saved query.", _OPERATION, "operation_type")),
        "graphql_max_body_bytes": _BODY_LIMIT,
        "credential_signing": text("Sign requests for AWS.", "sigv4", "sigv4:body", "sigv4:no_body"),
        "signing_service": text("The AWS service to sign for."),
        "signing_region": text("The AWS region to sign for."),
        "credential_binding": record("The provider whose credentials may go here.", {"provider": text()}, "provider"),
        "json_rpc": record("Settings for json-rpc.", {"max_body_bytes": _BODY_LIMIT}),
        "mcp": record(
            "Settings for mcp.",
            {
                "max_body_bytes": _BODY_LIMIT,
                "strict_tool_names": flag("Refuse unusual tool names. On by default."),
                "allow_all_known_mcp_methods": flag("Allow every MCP call that no tool rule narrows."),
            },
        ),
    },
)
_BINARY = record(
    "A program, and everything that it starts.",
    {"path": text("The real path of an executable, or a glob."), "harness": flag("Has no effect.")},
    "path",
)
RULES = table_of(
    record(
        "Lets each of the programs reach each of the endpoints.",
        {
            "name": text("The name in logs. The default is the rule's key."),
            "endpoints": list_of(_ENDPOINT),
            "binaries": list_of(_BINARY),
        },
    ),
    "Network rules by key. Whatever no rule allows is denied.",
)
_MIDDLEWARE = record(
    "A filter that allowed requests pass through.",
    {
        "name": text("The name in logs. The default is the key."),
        "middleware": text("A filter that is built into OpenShell or registered with the gateway."),
        "order": number("Filters run in this order. No two may share one.", -(2**31), 2**31 - 1),
        "config": table_of(Shape("anything"), "The filter's own settings."),
        "on_error": text("What happens to a request when the filter fails.", "fail_closed", "fail_open"),
        "endpoints": record("The hosts it covers.", {"include": list_of(text()), "exclude": list_of(text())}),
    },
    "middleware",
)
VERSION = number("The version of the policy format.", 1, 1)
POLICY = record(
    "An OpenShell sandbox policy.",
    {
        "version": VERSION,
        "filesystem_policy": record(
            "The paths that can be used. Fixed when the sandbox is made.",
            {
                "include_workdir": flag("Make the working folder writable."),
                "read_only": list_of(text(), "Absolute paths that can be read."),
                "read_write": list_of(text(), "Absolute paths that can be read and written."),
            },
        ),
        "landlock": record(
            "How the filesystem limits are applied.",
            {"compatibility": text("`best_effort` runs without them if need be.", "best_effort", "hard_requirement")},
        ),
        "process": record(
            "Who the agent runs as.",
            {
                "run_as_user": text("`sandbox`, or a numeric id other than 0."),
                "run_as_group": text("`sandbox`, or a numeric id other than 0."),
            },
        ),
        "network_policies": RULES,
        "network_middlewares": table_of(_MIDDLEWARE, "Request filters by key."),
    },
)


def ports_of(endpoint: Mapping[str, Any]) -> list[int]:
    return list(endpoint.get("ports") or ([endpoint["port"]] if endpoint.get("port") else []))


def endpoints_of(policy: Mapping[str, Any]) -> Iterator[tuple[Location, Document]]:
    for key, rule in policy.get("network_policies", {}).items():
        for index, endpoint in enumerate(rule.get("endpoints", [])):
            yield ("network_policies", key, "endpoints", index), endpoint


def matchers_of(endpoint: Mapping[str, Any]) -> Iterator[tuple[Location, Document]]:
    """The endpoint's allow and deny matchers, located within it."""
    for index, rule in enumerate(endpoint.get("rules", [])):
        if "allow" in rule:
            yield ("rules", index, "allow"), rule["allow"]
    for index, matcher in enumerate(endpoint.get("deny_rules", [])):
        yield ("deny_rules", index), matcher
