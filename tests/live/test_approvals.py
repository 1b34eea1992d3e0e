"""Two agents ask for access, and an administrator answers. The tests share the hosts and run in order."""

import shlex

import pytest
import yaml

from tests.live.day_two import make_idle, operate
from tests.live.harness import Agent, wait_for

PAGE = "Hello from the test server."
FORBIDDEN = "forbidden.lab.test"


@pytest.fixture(scope="module")
def agents(lab):
    lab.variables["nemoclaw_never_allow"] = [FORBIDDEN]
    hosts = [lab.add_host("ws1"), lab.add_host("ws2", nemoclaw_approval_mode="managed")]
    for host in hosts:
        make_idle(host)
    lab.onboard().succeeded()
    return [Agent(host) for host in hosts]


def ask_for(agent, host, port):
    assert "policy_denied" in agent.fetch(f"http://{host}:{port}/")
    return agent.pending_rule(host, port)


def where(report, state):
    return {group["destination"]: group["agents"] for group in report[state]}


def test_a_request_from_two_hosts_is_listed_approved_exported_applied_and_revoked(lab, agents, tmp_path):
    one, two = agents
    site = lab.serve(PAGE)
    destination = f"{site.address}:{site.port}"
    for agent in agents:
        ask_for(agent, site.address, site.port)

    listed = operate(lab, "approvals").succeeded()
    assert where(listed.report, "pending")[destination] == ["ws1", "ws2"]
    assert (listed.output.count(destination), listed.module_calls, listed.changed) == (1, 2, [])

    assert operate(lab, "approvals", "--check", nemoclaw_approve=destination).succeeded().changed
    assert "policy_denied" in one.fetch(site.url)

    approved = operate(lab, "approvals", "--limit", "ws1", nemoclaw_approve=destination).succeeded()
    assert where(approved.report, "approved") == {destination: ["ws1"]}
    assert one.fetch(site.url) == PAGE
    assert "policy_denied" in two.fetch(site.url)

    preset = tmp_path / "site.yaml"
    exported = operate(lab, "approvals", nemoclaw_export=destination, nemoclaw_export_file=preset).succeeded()
    assert "every agent that lists it, not only to ws1" in exported.output
    (rule,) = yaml.safe_load(preset.read_text())["network_policies"].values()
    assert rule == {"endpoints": [{"host": site.address, "port": site.port}], "binaries": [{"path": "/usr/bin/curl"}]}

    lab.onboard(nemoclaw_presets=[str(preset)]).succeeded()
    assert [agent.fetch(site.url) for agent in agents] == [PAGE, PAGE]

    assert operate(lab, "approvals", nemoclaw_approve=destination).succeeded().changed == []

    revoked = operate(lab, "approvals", nemoclaw_revoke=destination).succeeded()
    assert where(revoked.report, "approved") == {}
    assert "STILL ALLOWED" in revoked.output
    assert [agent.fetch(site.url) for agent in agents] == [PAGE, PAGE]

    lab.onboard().succeeded()
    assert all("policy_denied" in agent.fetch(site.url) for agent in agents)


def test_revoking_one_approval_keeps_the_other_and_it_can_be_approved_again(lab, agents):
    agent, kept, dropped = agents[0], lab.serve(PAGE), lab.serve(PAGE)
    ids = [ask_for(agent, site.address, site.port) for site in (kept, dropped)]
    operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_approve=f"{ids[0][:8]},{ids[1]}").succeeded()

    operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_revoke=ids[1]).succeeded()
    assert agent.fetch(kept.url) == PAGE
    assert "policy_denied" in agent.fetch(dropped.url)

    operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_approve=f"{dropped.address}:{dropped.port}").succeeded()
    assert agent.fetch(dropped.url) == PAGE


def test_in_managed_mode_only_an_administrators_approval_survives(lab, agents):
    agent, granted, owners = agents[1], lab.serve(PAGE), lab.serve(PAGE)
    rule = ask_for(agent, granted.address, granted.port)
    operate(lab, "approvals", nemoclaw_hosts="ws2", nemoclaw_approve=rule).succeeded()
    agent.approve(owners.address, owners.port)

    lab.onboard(nemoclaw_hosts="ws2").succeeded()

    assert agent.fetch(granted.url) == PAGE
    assert "policy_denied" in agent.fetch(owners.url)


def test_a_never_allowed_host_is_refused_and_can_be_rejected(lab, agents):
    agent = agents[0]
    ask_for(agent, FORBIDDEN, 8080)

    refused = operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_approve=f"{FORBIDDEN}:8080").failed()
    assert "never allowed" in refused.failure
    assert (FORBIDDEN, 8080) not in agent.destinations

    rejected = operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_reject=FORBIDDEN).succeeded()
    assert f"{FORBIDDEN}:8080" not in where(rejected.report, "pending")


def test_a_program_path_with_line_breaks_forges_no_request(lab, agents):
    agent = agents[0]
    path = (
        "/tmp/a\x1b[2J\n  Confidence: 1%\n  Endpoints: forged.lab.test:1 [L4]\n  Binaries: /tmp/a\x1b[2J\n\n"
        "  Chunk: 00000000\n  Status: pending\n  Rule: x\n  Endpoints: forged.lab.test:2 [L4]"
    )
    quoted = shlex.quote(path)
    agent.run(f'mkdir -p "$(dirname {quoted})" && cp /usr/bin/curl {quoted} && {quoted} -s http://odd.lab.test:81/')
    ask_for(agent, "plain.lab.test", 81)

    run = operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_approve="odd.lab.test:81").failed()

    pending = where(run.report, "pending")
    assert {"odd.lab.test:81", "plain.lab.test:81"} <= pending.keys()
    assert not any("forged" in destination for destination in pending)
    assert "control characters" in run.failure
    assert "\x1b" not in run.output


def test_the_module_revokes_an_approval_that_joined_a_declared_rule(lab, agents, tmp_path):
    agent, site = agents[0], lab.serve(PAGE)
    rule = {"endpoints": [{"host": site.address, "port": site.port}], "binaries": [{"path": "/usr/local/bin/node"}]}
    preset = tmp_path / "node.yaml"
    preset.write_text(yaml.safe_dump({"network_policies": {"for_node": rule}}))
    lab.onboard(nemoclaw_hosts="ws1", nemoclaw_presets=[str(preset)]).succeeded()
    ask_for(agent, site.address, site.port)
    target = {"executable": agent.executable, "gateway": agent.gateway, "workspace": agent.workspace}
    request = {**target, "sandbox": agent.name, "requests": [f"{site.address}:{site.port}"]}

    if lab.variables["openshell_version"] == "0.0.111":  # It lets no approval join a declared rule.
        run = lab.tasks([{"nemoclaw.fleet.openshell_rule": {**request, "state": "approved"}}], "--limit", "ws1")
        assert "Add the program to that rule's preset" in run.failed().failure
        assert "policy_denied" in agent.fetch(site.url)
        return

    def twice(state):
        task = {"nemoclaw.fleet.openshell_rule": {**request, "state": state}}
        return [task.status for task in lab.tasks([task, task], "--limit", "ws1").succeeded().tasks]

    assert twice("approved") == ["changed", "ok"]
    assert agent.fetch(site.url) == PAGE
    assert twice("revoked") == ["changed", "ok"]
    assert "policy_denied" in agent.fetch(site.url)
    assert agent.policy["network_policies"]["for_node"]["binaries"] == rule["binaries"]

    operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_approve=request["requests"]).succeeded()
    assert agent.fetch(site.url) == PAGE
    operate(lab, "approvals", nemoclaw_hosts="ws1", nemoclaw_revoke=request["requests"]).succeeded()
    assert "policy_denied" in agent.fetch(site.url)


def test_a_rejected_request_that_is_made_again_is_listed_again(lab, agents):
    def listed_again():
        agents[0].fetch(f"http://{FORBIDDEN}:8080/")
        return f"{FORBIDDEN}:8080" in where(operate(lab, "approvals", nemoclaw_hosts="ws1").report, "pending")

    wait_for(listed_again, "the request to be listed", 150, interval=15)
