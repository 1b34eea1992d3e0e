import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.validate import accept_policy

REST = "protocol: rest, enforcement: enforce"
MCP = "protocol: mcp, enforcement: enforce"
FULL = f"{REST}, access: full"


def policy_with(*endpoints, binaries=("/usr/bin/curl",)):
    """One rule for each endpoint, which is written as the inside of a YAML mapping."""
    rules = {
        f"rule{number}": {
            "endpoints": [{"host": "api.example.com", "port": 443, **yaml.safe_load(f"{{{fields}}}")}],
            "binaries": [{"path": path} for path in binaries],
        }
        for number, fields in enumerate(endpoints)
    }
    return {"version": 1, "network_policies": rules}


def problems(policy):
    with pytest.raises(FleetError) as refusal:
        accept_policy(policy)
    return refusal.value.problems


@pytest.mark.parametrize(
    ("endpoint", "field", "words"),
    [
        # OpenShell takes these, and lets through more than they seem to.
        ("protocol: rest, access: read-only, enforcement: enforced", "enforcement", "Did you mean `enforce`?"),
        ("protocol: rest, access: read-only", "enforcement", "only log"),
        ("access: read-only", "protocol", "let every request through"),
        ("rules: [{allow: {method: GET, path: /a}}]", "protocol", "let every request through"),
        ("rules: []", "protocol", "let every request through"),
        ("rules: null", "protocol", "let every request through"),
        (f"{REST}, access: read-only, tls: skip", "tls", "turns inspection off"),
        (f"{FULL}, deny_rules: [{{method: DELETE}}]", "deny_rules[0].path", "matches no request"),
        (f"{FULL}, deny_rules: [{{path: /admin}}]", "deny_rules[0].method", "matches no request"),
        (f"{FULL}, deny_rules: [{{method: DELTE, path: /a}}]", "deny_rules[0].method", "`delete`"),
        (f"{FULL}, deny_rules: [{{method: 'PUT,POST', path: /a}}]", "deny_rules[0].method", "not one"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: admin}}]", "deny_rules[0].path", "Start it with /"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: '/u/{{id}}'}}]", "deny_rules[0].path", "no placeholders"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: '/a?b=1'}}]", "deny_rules[0].path", "`query`"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: '/admin**'}}]", "deny_rules[0].path", "whole segment"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: '/a//b'}}]", "deny_rules[0].path", "plain path"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: '/caf\u00e9'}}]", "deny_rules[0].path", "percent-encoded"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: '/a\u200b'}}]", "deny_rules[0].path", "invisible"),
        (f"{FULL}, deny_rules: [{{method: PUT, path: /a, query: {{f: '*'}}}}]", "deny_rules[0].query", "Write **"),
        (f"{REST}, rules: [{{allow: {{method: POST, path: /a, fields: [x]}}}}]", "fields", "would limit nothing"),
        (
            "protocol: graphql, enforcement: enforce, rules: [{allow: {operation_type: query, fields: []}}]",
            "fields",
            "every field",
        ),
        (f"{MCP}, rules: [{{allow: {{method: tools/call, tool: a, params: {{name: '*'}}}}}}]", "tool", "ignored"),
        ("protocol: sql, access: read-only", "enforcement", "cannot enforce"),
        # These can grant nothing.
        ("host: localhost", "host", "host.openshell.internal"),
        ("host: '::1'", "host", "loopback"),
        ("host: 'https://api.example.com'", "host", "no scheme"),
        ("host: 'api.example.com:443'", "host", "no scheme, port"),
        ("host: 'api.example.com.'", "host", "dot at either end"),
        ("host: 'b\u00fccher.example'", "host", "xn--"),
        ("host: 10.1.1.1, allowed_ips: [10.2.0.0/16]", "allowed_ips", "leaves out the host"),
        ("allowed_ips: [0.0.0.0/0]", "allowed_ips", "voids the list"),
        ("port: 6443", "port", "always blocks"),
        # These are ambiguous.
        ("ports: [80]", "port", "would be ignored"),
        ("port: '0443'", "port", "plain digits"),
        ("port: true", "port", "whole number"),
        ("allowed_ips: [10.1.2.3/8]", "allowed_ips", "whole network"),
        # OpenShell refuses these, some only once the sandbox has lost its network.
        ("host: '*.com'", "host", "too wide"),
        ("host: 'a.b*.example.com'", "host", "lone *"),
        ("port: 70000", "port", "1 to 65535"),
        (f"{FULL}, rules: [{{allow: {{method: GET, path: /a}}}}]", "access", "Keep one"),
        (f"{MCP}, access: full", "access", "does not apply"),
        (f"{MCP}, rules: [{{allow: {{tool: a}}}}]", "method", "Name the MCP call"),
        ("protocol: json-rpc, enforcement: enforce, rules: [{allow: {method: 'eth_*'}}]", "method", "no glob"),
        (
            "protocol: websocket, enforcement: enforce, rules: [{allow: {operation_type: query}}]",
            "operation_type",
            "fails to load",
        ),
        (
            "protocol: graphql, access: full, graphql_persisted_queries: {abc: {operation_type: query}}",
            "graphql_persisted_queries",
            "names its `fields`",
        ),
        (
            "protocol: graphql, enforcement: enforce, rules: [{allow: {operation_type: '*'}}]",
            "operation_type",
            "query, mutation, subscription",
        ),
        ("protocol: tcp, access: full", "access", "inspects nothing"),
        ("protocol: tcp, host: 198.51.100.7", "host", "DNS name"),
        ("protocol: https", "protocol", "Use one of"),
        ("prot: rest", "prot", "not a known field"),
    ],
)
def test_a_fault_is_refused_once_and_by_name(endpoint, field, words):
    [problem] = problems(policy_with(endpoint))
    place, _, message = problem.partition(": ")
    assert place.startswith("rule rule0, endpoints[0]")
    assert place.endswith(field)
    assert words in message


@pytest.mark.parametrize(
    "endpoint",
    [
        "",
        "access: full, tls: skip",
        "rules: [{allow: {method: '*', path: '/**'}}]",
        "protocol: rest, access: full",
        "protocol: rest, access: read-only, enforcement: audit",
        "host: '', allowed_ips: [10.0.0.0/8]",
        "host: '2001:db8::7'",
        f"{REST}, rules: [{{allow: {{method: PROPFIND, path: '/{{a,b}}/*'}}}}]",
    ],
)
def test_an_endpoint_that_grants_what_it_says_is_accepted(endpoint):
    assert accept_policy(policy_with(endpoint))["network_policies"]["rule0"]["endpoints"]


def test_requirement_22_rules_that_cannot_work_are_all_named_at_once():
    policy = policy_with("host: 127.0.0.1", REST, "host: other.example.com")
    del policy["network_policies"]["rule2"]["binaries"]
    assert [problem.partition(": ")[0] for problem in problems(policy)] == [
        "rule rule0, endpoints[0].host",
        "rule rule1, endpoints[0].rules",
        "rule rule2, binaries",
    ]


@pytest.mark.parametrize("path", ["curl", "/usr/bin/../bin/curl", "/usr/bin/", "~/bin/tool", "/{{ tool }}"])
def test_a_path_that_no_program_has_is_refused(path):
    assert "matches no program" in problems(policy_with("", binaries=[path]))[0]


@pytest.mark.parametrize(
    ("first", "second", "setting"),
    [
        (FULL, "tls: skip", "tls, protocol, enforcement"),
        (FULL, f"host: '*.example.com', {FULL}, allow_encoded_slash: true", "allow_encoded_slash"),
        ("host: '**.example.com'", "host: '*.eu.example.com', tls: skip", "tls"),
        ("", "host: '', allowed_ips: [10.0.0.0/8]", "allowed_ips"),
        (f"{FULL}, path: '/a/*'", "protocol: graphql, enforcement: enforce, access: full, path: '/*/b'", "protocol"),
    ],
)
def test_overlapping_endpoints_that_disagree_are_both_named(first, second, setting):
    [problem] = problems(policy_with(first, second))
    assert f"different {setting}." in problem
    assert "rule rule0" in problem
    assert "rule rule1" in problem


@pytest.mark.parametrize(
    "second",
    ["", "port: 80, tls: skip", "host: '*.api.example.com', tls: skip", f"{FULL}, path: /x, allow_encoded_slash: true"],
)
def test_endpoints_that_do_not_compete_go_together(second):
    assert len(accept_policy(policy_with(FULL, second))["network_policies"]) == 2


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ("landlock: {compatibility: hard-requirement}", "`hard_requirement`"),
        ("process: {run_as_user: root}", "other than 0"),
        ("process: {run_as_user: 0}", "other than 0"),
        ("filesystem_policy: {read_write: [/.]}", "everything writable"),
        ("filesystem_policy: {read_only: [usr]}", "absolute"),
        ("filesystem_policy: {read_only: [/data/keys], read_write: [/data/]}", "stays writable"),
        ("filesystem_policy: {read_only: [/sandbox/config], include_workdir: true}", "stays writable"),
        ("network_middlewares: {m: {middleware: openshell/regex}}", "needs hosts"),
        ("version: 2", "Write 1"),
    ],
)
def test_faults_outside_the_rules(section, words):
    [problem] = problems(yaml.safe_load(section))
    assert words in problem


def test_what_is_typed_loosely_is_accepted_as_meant():
    loose = policy_with("port: '443', protocol: REST, Enforcement: Enforce, access: ' Read-Only'")
    assert accept_policy(loose) == accept_policy(policy_with(f"{REST}, access: read-only"))


def test_a_policy_too_large_for_the_gateway_is_refused():
    rules = [{"allow": {"method": "GET", "path": f"/{n}/{'x' * 300}"}} for n in range(900)]
    policy = policy_with(REST)
    policy["network_policies"]["rule0"]["endpoints"][0]["rules"] = rules
    assert "256 KiB" in problems(policy)[0]
