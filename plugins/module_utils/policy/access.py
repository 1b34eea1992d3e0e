"""A policy in words, one grant a line, so that a text diff of two policies reads as access gained and lost."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from .fields import INSPECTED, Document, ports_of
from .normalise import normalise

_PLAIN_WORD = re.compile(r"[!#-'*-~]+")
_ACCESS = {
    "graphql": {"read-only": ["query"], "read-write": ["query", "mutation"], "full": ["any operation"]},
    "websocket": {"read-only": ["GET /**"], "read-write": ["GET /**", "WEBSOCKET_TEXT /**"], "full": ["* /**"]},
    "rest": {
        "read-only": ["GET /**", "HEAD /**", "OPTIONS /**"],
        "read-write": ["GET /**", "HEAD /**", "OPTIONS /**", "POST /**", "PUT /**", "PATCH /**"],
        "full": ["* /**"],
    },
}
_SAID_IN_WORDS = ("host", "port", "ports", "protocol", "enforcement", "access", "rules", "deny_rules")


def access_lines(policy: Mapping[str, Any]) -> list[str]:
    """Sorted lines that differ whenever two policies differ in effect. Rules' names have none, so are left out."""
    rest = normalise(policy)
    del rest["version"]
    lines = set(_static_lines(rest))
    for rule in rest.pop("network_policies", {}).values():
        lines.update(_rule_lines(rule))
    for key, middleware in rest.pop("network_middlewares", {}).items():
        lines.add(f"network: requests pass through the filter {_word(key)}{_details(middleware, ('name',))}")
    lines.update(f"other: {_word(key)}={_word(value)}" for key, value in rest.items())
    return sorted(lines)


def _static_lines(policy: Document) -> Iterator[str]:
    """Takes the sections that it describes out of `policy`."""
    filesystem = policy.pop("filesystem_policy", {})
    yield from (f"files: may read {_word(path)}" for path in filesystem.pop("read_only", []))
    yield from (f"files: may read and write {_word(path)}" for path in filesystem.pop("read_write", []))
    if filesystem.pop("include_workdir", False):
        yield "files: may read and write the working folder"
    for label, section in (
        ("files", filesystem),
        ("landlock", policy.pop("landlock", {})),
        ("process", policy.pop("process", {})),
    ):
        yield from (f"{label}: {_word(key)} is {_word(value)}" for key, value in section.items())


def _rule_lines(rule: Document) -> Iterator[str]:
    programs = [_word(binary.get("path", "")) + _details(binary, ("path",)) for binary in rule.get("binaries", [])]
    rule_details = _details(rule, ("name", "endpoints", "binaries"))
    for endpoint in rule.get("endpoints", []):
        host = _word(endpoint["host"]) if "host" in endpoint else "any host"
        details = _details(endpoint, _SAID_IN_WORDS) + rule_details
        for grant in _grants(endpoint):
            for port in ports_of(endpoint) or [0]:
                for program in programs or ["no program"]:
                    yield f"network: {program} {grant} to {host}:{_word(port)}{details}"


def _grants(endpoint: Document) -> Iterator[str]:
    protocol = endpoint.get("protocol", "")
    label = "" if protocol in ("", "rest") else f"{_word(protocol)} "
    allowed = [_request(rule.get("allow", {})) + _details(rule, ("allow",)) for rule in endpoint.get("rules", [])]
    if "access" in endpoint:
        named = _ACCESS.get(protocol, _ACCESS["rest"])
        allowed += named.get(endpoint["access"], [f"access={_word(endpoint['access'])}"])
    denied = [_request(matcher) for matcher in endpoint.get("deny_rules", [])]

    inspected = protocol.lower() in INSPECTED and endpoint.get("tls") != "skip"
    if inspected and endpoint.get("enforcement") == "enforce":
        yield from (f"may send {label}{request}" for request in allowed or ["calls"])
        yield from (f"may not send {label}{request}" for request in denied)
        return
    yield f"may send anything ({label}{'audited, not enforced' if inspected else 'not inspected'})"
    # Such lists block nothing here, but count towards another rule's inspection of the same host.
    yield from (f"is expected to send {label}{request}" for request in allowed if inspected or request != "* /**")
    yield from (f"is expected not to send {label}{request}" for request in denied)


def _request(matcher: Document) -> str:
    leading = ("method", "path", "operation_type", "command")
    words = " ".join(_word(matcher[key]) for key in leading if key in matcher)
    return (words or "calls") + _details(matcher, leading)


def _details(entry: Document, said: Collection[str]) -> str:
    rest = [f"{_word(key)}={_word(value)}" for key, value in entry.items() if key not in said]
    return f" ({', '.join(rest)})" if rest else ""


def _word(value: Any) -> str:
    """Anything but a plain word is quoted and escaped, so that no value can pass for part of the sentence."""
    return value if isinstance(value, str) and _PLAIN_WORD.fullmatch(value) else json.dumps(value, sort_keys=True)
