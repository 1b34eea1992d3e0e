"""Checks an endpoint's allow and deny matchers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from .faults import Fault, Location, quoted
from .fields import Document, matchers_of
from .shapes import suggestion

_GRAPHQL = ("operation_type", "operation_name", "fields")
# For each protocol: the fields that a matcher needs, and all that OpenShell looks at.
_FIELDS = {
    "rest": (("method", "path"), ("method", "path", "query")),
    "websocket": (("method", "path"), ("method", "path", "query")),
    "graphql": (("operation_type",), _GRAPHQL),
    "sql": (("command",), ("command",)),
    "json-rpc": (("method",), ("method",)),
    "mcp": ((), ("method", "tool", "params")),
}
_HTTP_METHODS = ("*", "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT", "QUERY")
_WEBDAV_METHODS = ("PROPFIND", "PROPPATCH", "MKCOL", "MKCALENDAR", "COPY", "MOVE", "LOCK", "UNLOCK", "REPORT", "SEARCH")
_METHODS = {"rest": _HTTP_METHODS + _WEBDAV_METHODS, "websocket": ("*", "GET", "WEBSOCKET_TEXT")}
_WILDCARD = re.compile(r"[*?\[\]{}]")
_CLOSED_GROUP = re.compile(r"\[[^\[\]]+\]|\{[^{}]*,[^{}]*\}")


def request_faults(at: Location, endpoint: Document) -> Iterator[Fault]:
    """For an endpoint whose protocol is inspected."""
    protocol = endpoint["protocol"]
    for where, matcher in matchers_of(endpoint):
        kind = "graphql" if protocol == "websocket" and any(key in matcher for key in _GRAPHQL) else protocol
        problems = [*_field_problems(matcher, kind), *_method_problems(matcher, kind, endpoint)]
        if kind != protocol and where[0] == "rules":
            problems.append(
                ("operation_type", "fails to load in an allow rule for websocket. Use `method` and `path`.")
            )
        if kind == "mcp":
            problems += _tool_problems(matcher, endpoint)
        if where[0] == "deny_rules" and any("*" in _globs(value) for value in matcher.get("query", {}).values()):
            problems.append(("query", "* stops at a dot, so a value such as 1.0 would get through. Write ** for any."))
        yield from (Fault((*at, *where, field), message) for field, message in problems)


def carries_graphql(endpoint: Document) -> bool:
    """Whether OpenShell reads a WebSocket endpoint's messages as GraphQL."""
    return (
        bool(endpoint.get("graphql_persisted_queries"))
        or endpoint.get("persisted_queries") == "allow_registered"
        or any(key in matcher for _, matcher in matchers_of(endpoint) for key in _GRAPHQL)
    )


def path_problem(path: str) -> str | None:
    if not path.startswith(("/", "**")):
        return f"{quoted(path)} matches no request. Start it with /, and leave out the scheme and host."
    if not path.isascii() or " " in path:
        return f"{quoted(path)} matches no request, as those arrive percent-encoded. Write it so (%20 for a space)."
    if re.search(r"\?.*=|#", path):
        return f"{quoted(path)} matches no request: the path ends before ? or #. Put parameters under `query`."
    if re.search(r"//|/\.\.?(/|$)", path):
        return f"{quoted(path)} matches no request, as OpenShell first resolves //, /./ and /../. Write the plain path."
    if path != "**" and any("**" in segment and segment != "**" for segment in path.split("/")):
        return f"in {quoted(path)}, ** crosses folders only as a whole segment. Write /**, or a single *."
    return _glob_problem(path)


def _glob_problem(glob: str) -> str | None:
    if not glob:
        return "is empty, so matches nothing. Give a value, or * for any."
    if set(_CLOSED_GROUP.sub("", glob)) & set("[]{}\\"):
        return (
            f"{quoted(glob)} is not a glob that matches what it seems to: there are no placeholders or templates. "
            "Write * for any value, or {a,b} for a choice."
        )
    return None


def _globs(value: Any) -> list[str]:
    globs = value.get("any", []) if isinstance(value, dict) else value
    return (globs or [""]) if isinstance(globs, list) else [globs]


def _tool_of(matcher: Document) -> Any:
    return matcher.get("tool", matcher.get("params", {}).get("name"))


def _field_problems(matcher: Document, kind: str) -> Iterator[tuple[str, str]]:
    needed, read = _FIELDS[kind]
    for field in needed:
        if not matcher.get(field):
            example = {"path": '"/**" for any', "operation_type": "such as query"}.get(field, '"*" for any')
            yield field, f"is missing, so this matches no request. Add `{field}` ({example})."
    for field in matcher:
        if field not in read:
            yield field, f"does not apply to {kind} requests, and would limit nothing. Use only: {', '.join(read)}."
    if matcher.get("path") and (problem := path_problem(matcher["path"])):
        yield "path", problem
    globs = [("query", value) for value in matcher.get("query", {}).values()]
    globs += [(field, matcher[field]) for field in ("operation_name", "fields") if field in matcher]
    if _tool_of(matcher) is not None:
        globs.append(("tool", _tool_of(matcher)))
    for field, value in globs:
        if value == []:
            yield field, "is empty, which OpenShell reads as every field. List some, or remove the line."
        else:
            yield from ((field, problem) for problem in map(_glob_problem, _globs(value)) if problem)


def _method_problems(matcher: Document, kind: str, endpoint: Document) -> Iterator[tuple[str, str]]:
    method = matcher.get("method")
    if not method:
        return
    if kind in _METHODS and method.upper() not in _METHODS[kind]:
        remedy = suggestion(method, [name.lower() for name in _METHODS[kind]])
        yield "method", f"{quoted(method)} is not one {kind} method, so it matches no request. {remedy}"
    elif kind == "websocket" and method.upper() == "WEBSOCKET_TEXT" and carries_graphql(endpoint):
        yield "method", "cannot be WEBSOCKET_TEXT beside GraphQL rules. Remove it, or those."
    elif kind == "json-rpc" and method != "*" and _WILDCARD.search(method):
        yield "method", 'takes no glob for json-rpc. Write one call\'s exact name, or "*" for all.'
    elif kind == "mcp" and _WILDCARD.search(method) and not method.startswith("tools/"):
        yield "method", "takes a glob only after tools/. Name each call, or set mcp.allow_all_known_mcp_methods."
    elif problem := _glob_problem(method):
        yield "method", problem


def _tool_problems(matcher: Document, endpoint: Document) -> Iterator[tuple[str, str]]:
    settings = endpoint.get("mcp", {})
    method, tool = matcher.get("method"), _tool_of(matcher)
    if not method and (tool is None or not settings.get("allow_all_known_mcp_methods")):
        yield "method", "is missing. Name the MCP call, such as tools/call."
    if tool is None:
        narrowed = any(_tool_of(rule.get("allow", {})) is not None for rule in endpoint.get("rules", []))
        if narrowed and method and fnmatchcase("tools/call", method):
            yield "method", "covers every tool, which overrides the rules that name tools. Add `tool`, or remove those."
        return
    if "tool" in matcher and matcher.get("params"):
        yield "tool", "would be ignored beside params.name. Keep one of the two."
    if method and method != "tools/call":
        yield "method", "must be tools/call in a rule that names a tool. Change it, or remove the tool."
    if settings.get("strict_tool_names") is False and any(map(_WILDCARD.search, _globs(tool))):
        yield "tool", "takes a glob only with mcp.strict_tool_names. Turn that on, or name each tool."
