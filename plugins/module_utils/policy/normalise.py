"""One canonical form for a policy, so that a declared one and OpenShell's read-back compare equal.

Nothing here changes what a policy does. A live `enforcement: Enforce` only audits, so it stays, and shows as drift.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .fields import POLICY, Document, endpoints_of, matchers_of, ports_of
from .shapes import ANY_OF, Shape

# OpenShell reads these back even when they are false or empty. Elsewhere such values vanish.
_KEPT_WHEN_EMPTY = frozenset(
    {"include_workdir", "strict_tool_names", "allow_all_known_mcp_methods", "filesystem_policy", "landlock", "allow"}
)


def normalise(policy: Mapping[str, Any]) -> Document:
    """The canonical form, which is also valid input for `openshell policy set`. Unknown fields are kept."""
    result: Document = _canonical({"version": 1, **policy}, POLICY)
    if "filesystem_policy" in result:
        result["filesystem_policy"].setdefault("include_workdir", False)
    for section in ("network_policies", "network_middlewares"):
        for key, entry in result.get(section, {}).items():
            entry.setdefault("name", key)
    for rule in result.get("network_policies", {}).values():
        for binary in rule.get("binaries", []):
            binary.pop("harness", None)
    for _, endpoint in endpoints_of(result):
        _settle_endpoint(endpoint)
    return dict(_canonical(result, POLICY))


def _settle_endpoint(endpoint: Document) -> None:
    ports = ports_of(endpoint)
    endpoint["port"], endpoint["ports"] = (ports[0], []) if len(ports) == 1 else (0, ports)
    endpoint["host"] = endpoint.get("host", "").lower()
    if endpoint.get("tls") in ("terminate", "passthrough"):
        del endpoint["tls"]
    protocol = endpoint.get("protocol")
    for _, matcher in matchers_of(endpoint):
        if protocol == "mcp":
            _settle_mcp_matcher(matcher, endpoint.get("mcp", {}).get("allow_all_known_mcp_methods", False))
        elif protocol != "json-rpc" and "method" in matcher:
            matcher["method"] = matcher["method"].upper()


def _settle_mcp_matcher(matcher: Document, all_methods: bool) -> None:
    if "name" in matcher.get("params", {}):
        matcher["tool"] = matcher["params"].pop("name")
    if all_methods and "tool" in matcher and matcher.get("method") == "tools/call":
        del matcher["method"]


def _canonical(value: Any, shape: Shape | None) -> Any:
    """A copy without empty fields, in a fixed order. No list in a policy has an order or repeats that matter."""
    if shape is None:
        return value
    if isinstance(value, (list, tuple)) and shape.kind == "list":
        items = [_canonical(item, shape.item) for item in value]
        unique = {json.dumps(item): item for item in items}
        return [unique[key] for key in sorted(unique)]
    if not isinstance(value, Mapping) or shape.kind == "anything":
        return value
    if shape.kind == "table":
        return {key: _canonical(value[key], shape.item) for key in sorted(value)}
    fields = (ANY_OF if shape.kind == "glob" else shape).fields
    known = {key: _canonical(value[key], fields[key]) for key in fields if value.get(key) is not None}
    return {
        **{key: item for key, item in known.items() if item or key in _KEPT_WHEN_EMPTY},
        **{key: value[key] for key in sorted(value) if key not in fields},
    }
