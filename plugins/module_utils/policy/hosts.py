"""Host patterns as OpenShell reads them: `*` stays within one label, `**` crosses labels, case does not count."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Sequence

from .faults import quoted, refuse

_NAME = re.compile(r"[a-z0-9_*-]{1,63}(\.[a-z0-9_*-]{1,63})*", re.IGNORECASE | re.ASCII)
_TOKEN = re.compile(r"\*\*+|.", re.DOTALL)
# Within a wildcard host these are glob syntax too. Our checks refuse them, but a live policy may hold them.
_OTHER_GLOB_SYNTAX = re.compile(r"[?\[{\\].*", re.DOTALL)


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


def host_matches(pattern: str, host: str) -> bool:
    """Whether `pattern` covers the one host `host`."""
    return _share_a_string(_tokens(pattern), [re.escape(char) if char == "*" else char for char in _plain(host)])


def may_overlap(a: str, b: str) -> bool:
    """Whether some host matches both patterns. An empty pattern, as in an endpoint with no host, matches all."""
    return _share_a_string(_tokens(a), _tokens(b))


def pattern_problem(pattern: str) -> str | None:
    """Why `pattern` would not match the hosts that it seems to name, if so."""
    if address_of(pattern) and not set(pattern) & set("[]%"):
        return None
    if not pattern.isascii():
        return f"{quoted(pattern)} holds characters that no host name has. Use plain quotes, and a name's xn-- form."
    if not _NAME.fullmatch(pattern) or len(pattern) > 253:
        return (
            f"{quoted(pattern)} is not a host name, so nothing would match it. Write one name or address, such as "
            "api.example.com or *.example.com, with no scheme, port, path, space, or dot at either end."
        )
    return None


def check_never_allow(patterns: Sequence[str]) -> None:
    """Refuse entries that would forbid less than they seem to."""
    problems = [
        "'*' matches only names with no dot. Write '**' for every host." if pattern == "*" else pattern_problem(pattern)
        for pattern in map(str, patterns)
    ]
    refuse("nemoclaw_never_allow", filter(None, problems))


def _plain(host: str) -> str:
    address = address_of(host) if ":" in host else None
    return str(address) if address else host.lower().rstrip(".")


def _tokens(pattern: str) -> list[str]:
    pattern = _plain(pattern)
    if not pattern or ("*" in pattern and _OTHER_GLOB_SYNTAX.search(pattern)):
        return ["**"]
    return [token[:2] for token in _TOKEN.findall(pattern)]


def _share_a_string(left: list[str], right: list[str]) -> bool:
    """Walks both patterns at once. A star may match nothing, or take the other side's next character."""
    pending, seen = [(0, 0)], set()
    while pending:
        position = i, j = pending.pop()
        if position in seen:
            continue
        seen.add(position)
        a, b = left[i] if i < len(left) else "", right[j] if j < len(right) else ""
        if not a and not b:
            return True
        if a in ("*", "**") or (a and _takes(b, a)):
            pending.append((i + 1, j))
        if b in ("*", "**") or (b and _takes(a, b)):
            pending.append((i, j + 1))
        if a == b:
            pending.append((i + 1, j + 1))
    return False


def _takes(star: str, char: str) -> bool:
    return star == "**" or (star == "*" and char != ".")
