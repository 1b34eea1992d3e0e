import copy
import random

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.access import access_lines
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.normalise import normalise
from ansible_collections.nemoclaw.fleet.plugins.module_utils.policy.validate import accept_policy
from tests.policy_generator import accepted_policies, locations


@pytest.fixture(scope="module")
def policies():
    return [normal for _, normal in accepted_policies(random.Random(7), 80)]


def with_endpoint(**fields):
    endpoint = {"host": "api.example.com", "port": 443, **fields}
    return {"network_policies": {"api": {"endpoints": [endpoint], "binaries": [{"path": "/usr/bin/curl"}]}}}


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    if isinstance(value, list):
        return [shuffled(item, rng) for item in rng.sample(value * 2, 2 * len(value))]
    return value


def test_normalising_twice_changes_nothing_and_the_result_is_sound(policies):
    for policy in policies:
        assert normalise(policy) == policy
        assert accept_policy(policy) == policy


def test_order_and_repeats_do_not_count(policies):
    rng = random.Random(1)
    for policy in policies:
        assert list(normalise(shuffled(policy, rng)).items()) == list(policy.items())


def test_a_declared_policy_equals_its_read_back():
    declared = yaml.safe_load("""
        filesystem_policy: {read_only: [/usr], read_write: []}
        process: {}
        network_policies:
          tools:
            binaries: [{path: /usr/bin/curl, harness: true}]
            endpoints:
              - host: MCP.example.com
                ports: [443]
                protocol: mcp
                tls: terminate
                allow_encoded_slash: false
                mcp: {allow_all_known_mcp_methods: true, strict_tool_names: false, max_body_bytes: 0}
                rules: [{allow: {method: tools/call, params: {name: search}}}]
    """)
    untouched = copy.deepcopy(declared)
    assert normalise(declared) == yaml.safe_load("""
        version: 1
        filesystem_policy: {include_workdir: false, read_only: [/usr]}
        network_policies:
          tools:
            name: tools
            binaries: [{path: /usr/bin/curl}]
            endpoints:
              - host: mcp.example.com
                port: 443
                protocol: mcp
                mcp: {allow_all_known_mcp_methods: true, strict_tool_names: false}
                rules: [{allow: {tool: search}}]
    """)
    assert declared == untouched


def test_requirement_22_unknown_fields_are_kept_and_shown():
    policy = {**with_endpoint(later={"depth": [2, 1]}), "section": 0}
    normal = normalise(policy)
    assert normal["section"] == 0
    assert normal["network_policies"]["api"]["endpoints"][0]["later"] == {"depth": [2, 1]}
    assert '(later={"depth": [2, 1]})' in access_lines(policy)[0]


def test_a_live_misspelling_stays_visible_as_the_weaker_rule_that_it_is():
    strict, weak = (with_endpoint(protocol="rest", access="read-only", enforcement=e) for e in ("enforce", "Enforce"))
    assert normalise(strict) != normalise(weak)
    assert "network: /usr/bin/curl may send anything (audited, not enforced) to api.example.com:443" in access_lines(
        weak
    )


def test_access_reads_as_sentences():
    policy = with_endpoint(
        protocol="rest",
        enforcement="enforce",
        rules=[{"allow": {"method": "get", "path": "/v1/**", "query": {"page": "*"}}}],
        deny_rules=[{"method": "*", "path": "/v1/keys"}],
    )
    assert access_lines({**policy, "filesystem_policy": {"read_write": ["/tmp"]}}) == [
        "files: may read and write /tmp",
        "network: /usr/bin/curl may not send * /v1/keys to api.example.com:443",
        'network: /usr/bin/curl may send GET /v1/** (query={"page": "*"}) to api.example.com:443',
    ]


def test_an_agents_text_cannot_forge_or_hide_a_line():
    [line] = access_lines(with_endpoint(host="a.test\n\x1b[2Kfiles: may read /\u202e"))
    assert line.isascii()
    assert line.isprintable()


def leaves(policy):
    every = list(locations(policy))
    return sorted(set(every) - {at[:-1] for at in every}, key=every.index)


def test_a_change_of_any_value_but_a_name_shows_in_the_access_lines(policies):
    rng = random.Random(2)
    for policy in policies:
        # An `enforcement: audit` that becomes a misspelling still audits.
        places = [at for at in leaves(policy) if at[-1] not in ("name", "version", "enforcement")]
        for *parents, last in rng.sample(places, 3):
            changed = holder = copy.deepcopy(policy)
            for step in parents:
                holder = holder[step]
            value = holder[last]
            holder[last] = not value if isinstance(value, bool) else value + (1 if isinstance(value, int) else "z")
            assert access_lines(changed) != access_lines(policy), (parents, last)
