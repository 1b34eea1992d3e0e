"""Switching endpoints, local models, a second agent, and rotating or revoking what is secret."""

import json

import pytest

from tests.live.harness import KEY, MODEL, OWNER, REPLY, Agent

LOCAL_PORT = 11434
# Stands in for Ollama: a listener on the host's loopback alone, with the lab's endpoint behind it.
LOOPBACK_SERVER = (
    "systemd-run --unit local-model --socket-property ListenStream=127.0.0.1:{port} "
    "/usr/lib/systemd/systemd-socket-proxyd {address}:{target}"
)


def config_of(agent):
    return json.loads(agent.run("cat /etc/openclaw/openclaw.json").stdout)


def test_another_endpoint_needs_its_own_key_and_no_restart(lab, agent):
    other, process = lab.model_endpoint(), agent.process
    with lab.without("nemoclaw_api_key"):
        run = lab.onboard(nemoclaw_profile="openai", nemoclaw_endpoint=other.base_url, env={"OPENAI_API_KEY": "vendor"})
    assert "There is no API key" in run.failed().failure
    assert other.calls == []
    lab.onboard(
        nemoclaw_endpoint=other.base_url, nemoclaw_api_key="other-key", nemoclaw_context_window=65536
    ).succeeded()
    assert {call.key for call in other.calls} == {"other-key"}
    assert config_of(agent)["models"]["providers"]["inference"]["models"][0]["contextWindow"] == 65536
    assert agent.process == process


def test_requirement_18_a_model_on_the_hosts_loopback_answers_and_is_not_opened_to_the_network(lab, agent, endpoint):
    host, server = agent.host, f"http://127.0.0.1:{LOCAL_PORT}/v1"
    host.run(LOOPBACK_SERVER.format(port=LOCAL_PORT, address=endpoint.address, target=endpoint.port))
    endpoint.delay = 8  # as when it has to load the model first
    with lab.without("nemoclaw_api_key"):
        lab.onboard(nemoclaw_profile="ollama", nemoclaw_endpoint=server).succeeded()
        assert lab.onboard(nemoclaw_profile="ollama", nemoclaw_endpoint=server).succeeded().changed == []
    assert endpoint.agent_calls[-1].model == MODEL
    relay = host.run("ss -Hltn 'sport = :21434'").stdout.split()[3]
    address = relay.partition("%")[0]
    neighbour = lab.add_host("neighbour", "bare")
    try:
        neighbour.run(f"ip route add {address} via {host.address}")
        reach = "timeout 3 bash -c '</dev/tcp/{}/{}'"
        assert neighbour.run(reach.format(host.address, 22), check=False).returncode == 0
        for target in [(address, 21434), (host.address, 21434), (host.address, LOCAL_PORT)]:
            assert neighbour.run(reach.format(*target), check=False).returncode != 0
    finally:
        lab.remove_host(neighbour)
    endpoint.delay = 0
    lab.onboard().succeeded()
    assert host.run("ss -Hltn 'sport = :21434'").stdout == ""


def test_requirement_18_a_small_context_window_is_flagged(lab, agent):
    assert "4096 tokens cannot hold" in lab.onboard(nemoclaw_context_window=4096).failed().failure


def test_the_dashboards_token_rotates(lab, agent):
    def status(token):
        request = ["curl", "-s", "-o", "/dev/null", "-w", "%{http_code}", "-H", "@-", "-d", "{}"]
        return agent.host.run([*request, "127.0.0.1:18789/tools/invoke"], stdin=f"Authorization: Bearer {token}").stdout

    old = config_of(agent)["gateway"]["auth"]["token"]
    assert status(old) != "401"
    lab.variables["nemoclaw_token_generation"] = 2
    run = lab.onboard("-vvv", "--diff").succeeded()
    new = config_of(agent)["gateway"]["auth"]["token"]
    assert status(old) == "401" != status(new)
    assert old not in run.output
    assert new not in run.output


def test_a_revoked_key_is_not_used_again_even_from_the_environment(lab, agent, endpoint):
    lab.onboard(nemoclaw_revoke_key=True).succeeded()
    endpoint.reset()
    with lab.without("nemoclaw_api_key"):
        run = lab.onboard(env={"COMPATIBLE_API_KEY": KEY}).succeeded()
    assert "the key is revoked" in run.output
    request = """curl -s -m 20 https://inference.local/v1/chat/completions --json '{"messages": []}'"""
    assert "error" in agent.run(request).stdout
    assert endpoint.calls == []
    assert agent.document("provider", "list") == []
    lab.onboard(nemoclaw_api_key="a-new-key").succeeded()
    assert {call.key for call in endpoint.calls} == {"a-new-key"}
    lab.onboard().succeeded()


@pytest.mark.usefixtures("agent")
def test_requirement_17_two_agents_get_two_models_in_two_workspaces(lab, host, endpoint):
    second = {"nemoclaw_sandbox_name": "second", "nemoclaw_model": "lab/model-b", "nemoclaw_dashboard_port": 18790}
    refused = lab.onboard(**second).failed()
    assert "nemoclaw_workspace of its own" in refused.failure
    assert refused.changed == []
    lab.onboard(**second, nemoclaw_workspace="second").succeeded()
    for agent, model in [(Agent(host), MODEL), (Agent(host, "second", "second", OWNER), "lab/model-b")]:
        assert agent.ask() == REPLY
        assert endpoint.agent_calls[-1].model == model
