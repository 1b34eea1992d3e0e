"""Seeded policies for property tests and for the comparison with real gateways.

Most choices are sound. A few in each policy are drawn from values that are odd or wrong, so that the ones that pass
our checks lie close to the edge of what we accept. Credential bindings and signing are left out: whether
those load depends on the providers that a sandbox has.
"""

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.validate import accept_policy

HOSTS = [
    "api.one.test",
    "cdn.one.test",
    "*.one.test",
    "**.two.test",
    "a.b.two.test",
    "*-eu.three.test",
    "Mixed.Case.test",
]
HOSTS += ["x.*.four.test", "intranet", "under_score.five.test", "198.51.100.7", "2001:db8::7"]
ODD_HOSTS = ["*", "*.test", "a*.b*.one.test", "**x.one.test", "a..test", "one.test.", "-a.one.test", "a-.one.test"]
ODD_HOSTS += [
    "https://one.test",
    "localhost",
    "",
    "x.*.test",
    "a" * 64 + ".test",
    "1.2.3",
    "_srv.one.test",
    "*.-a.b.test",
]
PATHS = ["/**", "**", "/v1/**", "/v2/**", "/v1/*/items", "/a/{b,c}/*", "/file[0-9]", "/v?/x", "/"]
ODD_PATHS = ["v1", "/a[", "/a/{id}", "/a**", "", "/a b", "/x?y=1", "**/z", "/[!a]", "/[z-a]"]
PROGRAMS = ["/usr/bin/curl", "/usr/local/bin/node", "/usr/bin/python3*", "/**", "/opt/my tool/run", "/usr/bin/git"]
ODD_FIELDS = [
    {"tls": "skip"},
    {"tls": "terminate"},
    {"tls": "passthrough"},
    {"enforcement": "audit"},
    {"enforcement": "Enforce"},
    {"enforcement": "enforced"},
    {"access": "full"},
    {"rules": []},
    {"deny_rules": []},
    {"allowed_ips": []},
    {"allowed_ips": ["10.0.0.0/8", "fc00::/7"]},
    {"allowed_ips": ["10.1.2.3"]},
    {"allowed_ips": ["0.0.0.0/0"]},
    {"allow_encoded_slash": True},
    {"allow_encoded_slash": False},
    {"websocket_credential_rewrite": True},
    {"request_body_credential_rewrite": True},
    {"allow_uninspected_credentials": True},
    {"persisted_queries": "deny"},
    {"persisted_queries": "allow_registered", "graphql_persisted_queries": {"abc": {"operation_type": "query"}}},
    {"graphql_max_body_bytes": 1024},
    {"graphql_max_body_bytes": 0},
    {"json_rpc": {"max_body_bytes": 2048}},
    {"json_rpc": {}},
    {"mcp": {"strict_tool_names": False}},
    {"mcp": {"allow_all_known_mcp_methods": True, "max_body_bytes": 4096}},
    {"mcp": {"allow_all_known_mcp_methods": False}},
    {"mcp": {}},
    {"signing_region": "eu-west-1"},
    {"graphql_persisted_queries": {"abc": {"operation_type": "query", "fields": ["viewer"]}}},
    {"path": "/v1/**"},
    {"path": "/v2/**"},
    {"path": "**"},
    {"port": "8080"},
    {"ports": [443]},
    {"protocol": "REST"},
]


def _pick(rng, usual, odd, chance=0.04):
    return rng.choice(odd if rng.random() < chance else usual)


def _glob(rng):
    return _pick(rng, ["a*", "exact", {"any": ["x", "y*"]}, {"any": ["z"]}, "**", 7], ["", {"any": []}, "[", "*"])


def _matcher(rng, protocol):
    if rng.random() < 0.02:
        protocol = rng.choice(["rest", "graphql", "mcp", "sql"])
    if protocol == "graphql" or (protocol == "websocket" and rng.random() < 0.2):
        more = _pick(rng, [{}, {"operation_name": "Get*"}, {"fields": ["viewer", "repo*"]}], [{"fields": []}])
        return {"operation_type": rng.choice(["query", "Mutation", "subscription", "*"]), **more}
    if protocol == "sql":
        return {"command": rng.choice(["SELECT", "*"])}
    if protocol == "json-rpc":
        return {"method": _pick(rng, ["eth_call", "Status", "*"], ["eth_*", ""])}
    if protocol == "mcp":
        call = {"method": "tools/call"}
        usual = [{"method": "initialize"}, {"method": "tools/list"}, call, {**call, "tool": _glob(rng)}]
        usual.append({**call, "params": {"name": _glob(rng)}})
        odd = [{}, {"method": "*"}, {"method": "tools/*"}, {"tool": _glob(rng)}, {"method": "tools/{call,list}"}]
        return _pick(rng, usual, odd, 0.2)
    methods = ["GET", "WEBSOCKET_TEXT", "*"] if protocol == "websocket" else ["GET", "post", "DELETE", "*", "PROPFIND"]
    query = {"query": {rng.choice(["q", "a.b"]): _glob(rng)}} if rng.random() < 0.2 else {}
    return {"method": _pick(rng, methods, ["GTE", ""]), "path": _pick(rng, PATHS, ODD_PATHS), **query}


def _endpoint(rng):
    endpoint = {"host": _pick(rng, HOSTS, ODD_HOSTS, 0.1)}
    endpoint |= rng.choice(
        [{"port": 443}, {"port": 8080}, {"ports": [8443, 443]}, {"ports": [80, 80]}, {"port": 65535}]
    )
    protocol = rng.choice([None, None, "tcp", "rest", "rest", "rest", "websocket", "graphql", "sql", "json-rpc", "mcp"])
    if protocol:
        endpoint["protocol"] = protocol
    if protocol not in (None, "tcp"):
        endpoint["enforcement"] = "audit" if protocol == "sql" else "enforce"
        if protocol not in ("json-rpc", "mcp") and rng.random() < 0.3:
            endpoint["access"] = rng.choice(["read-only", "read-write", "full"])
        else:
            endpoint["rules"] = [{"allow": _matcher(rng, protocol)} for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.25:
            endpoint["deny_rules"] = [_matcher(rng, protocol)]
    if protocol == "mcp" and rng.random() < 0.5:
        endpoint["mcp"] = {"allow_all_known_mcp_methods": True}
    while rng.random() < 0.35:
        endpoint |= rng.choice(ODD_FIELDS)
    return endpoint


def _rule(rng):
    binaries = [{"path": path} for path in rng.sample(PROGRAMS, rng.randint(1, 3))]
    binaries[0] |= rng.choice([{}, {}, {"harness": True}])
    name = rng.choice([{}, {}, {"name": "Shared name"}, {"name": ""}, {"name": "naïve: #1"}])
    return {**name, "endpoints": [_endpoint(rng) for _ in range(rng.randint(1, 2))], "binaries": binaries}


def _middleware(rng):
    hosts = {"include": [_pick(rng, HOSTS, ODD_HOSTS, 0.2)], **rng.choice([{}, {"exclude": [rng.choice(HOSTS)]}])}
    more = rng.choice([{}, {"config": {"mode": "redact"}}, {"config": {}}, {"on_error": "fail_open"}, {"order": -3}])
    return {"middleware": "openshell/regex", "endpoints": hosts, **more}


def generated_policy(rng):
    """A network-only policy, which may or may not be sound."""
    keys = rng.sample(["alpha", "beta", "on", "1.10", "with space", "Ünï"], rng.randint(1, 3))
    policy = {"version": 1, "network_policies": {key: _rule(rng) for key in keys}}
    if rng.random() < 0.15:
        policy["network_middlewares"] = {f"filter{n}": _middleware(rng) for n in range(rng.choice([1, 1, 2]))}
    return policy


def accepted_policies(rng, count):
    """`count` pairs of a generated policy that we accept, and its normal form."""
    while count:
        policy = generated_policy(rng)
        try:
            normal = accept_policy(policy)
        except FleetError:
            continue
        count -= 1
        yield policy, normal


def locations(value, at=()):
    """The path to every value within a document."""
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*at, key)
            yield from locations(item, (*at, key))
