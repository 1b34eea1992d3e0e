"""An onboarded Docker host goes through outages and an upgrade. The tests build on each other, in order."""

import threading
import uuid

import pytest

from tests.live.harness import KEY, OWNER, Agent, wait_for
from tests.live.host_tools import assert_comes_back, builds, certificate, ports_that_answer

MARKER = uuid.uuid4().hex
GATEWAY = f"nemoclaw-gateway-{OWNER}"
BIN = f"/opt/nemoclaw/{OWNER}/bin"


@pytest.fixture(scope="module")
def agent(lab, host):
    lab.variables.update(builds()[0])
    lab.onboard().succeeded()
    lab.close_connections(host)
    agent = Agent(host)
    agent.run(f"echo {MARKER} >/sandbox/marker && sync")
    return agent


def power_cut(agent):
    agent.host.power_cut()
    agent.host.boot()


def logout(agent):
    agent.host.ssh("true", OWNER)
    agent.host.run(f"loginctl terminate-user {OWNER}", check=False)


def crash(unit):
    return lambda agent: agent.host.run(f"systemctl kill --kill-whom main --signal KILL {unit}")


EVENTS = {
    "reboot": lambda agent: agent.host.reboot(),
    "power cut": power_cut,
    "logout": logout,
    "docker restart": lambda agent: agent.host.run("systemctl restart docker"),
    "docker stop and start": lambda agent: agent.host.run("systemctl stop docker && systemctl start docker"),
    "docker crash": crash("docker"),
    "gateway crash": crash(GATEWAY),
    "dashboard crash": crash("'*forward*'"),
    "agent crash": lambda agent: agent.run(f"kill -KILL {agent.process[1]}"),
}


@pytest.mark.parametrize("event", EVENTS)
def test_requirement_11_the_agent_comes_back_by_itself(agent, event):
    sandbox = agent.sandbox["id"]
    EVENTS[event](agent)
    agent.host.run("sleep 3")
    assert_comes_back(agent, MARKER)
    assert agent.sandbox["id"] == sandbox


def test_requirement_23_the_sandbox_is_confined(lab, agent):
    server = lab.serve()
    # Every account may write to /var/tmp, so only Landlock can refuse this.
    assert "Permission denied" in agent.run("touch /var/tmp/x", check=False).stderr
    assert "policy_denied" in agent.fetch(server.url)
    assert server.requests == []


def test_no_port_answers_another_host(lab, agent):
    neighbour = lab.add_host("neighbour", "bare")
    assert ports_that_answer(agent.host, neighbour) == {22}
    lab.remove_host(neighbour)


def versions(agent):
    """Of the CLI, the running gateway, and the supervisor that runs in the sandbox."""
    supervisor = f"/proc/{agent.container['State']['Pid']}/exe"
    said = [agent.host.run([program, "--version"]).stdout.split()[-1] for program in (agent.executable, supervisor)]
    return {version.partition("+")[0] for version in (*said, agent.document("status")["version"])}


def test_requirement_25_a_version_out_of_range_changes_nothing(lab, agent):
    before = agent.snapshot()
    assert "0.1.11 is not supported" in lab.onboard(openshell_version="0.1.11").failed().failure
    assert agent.snapshot() == before


def test_requirement_25_an_upgrade_that_is_killed_halfway_is_finished_by_the_next_run(lab, agent, endpoint):
    host, (old, new) = agent.host, builds()
    before = certificate(host)
    lab.variables.update(new)
    # Makes the copy of the gateway's state slow enough to be caught at it.
    host.run("truncate --size 2G ~/.local/state/openshell/ballast", OWNER)

    def kill_the_step():
        wait_for(host.path(f"/home/{OWNER}/.local/state/nemoclaw/gateway-copies/unfinished").exists, "the copy", 180)
        holder = host.run("lslocks --noheadings --output PID,PATH | awk '/host.lock/ {print $1}'").stdout.strip()
        host.run(f"kill -KILL $(pgrep --parent {holder}) {holder}")

    killer = threading.Thread(target=kill_the_step)
    killer.start()
    with lab.without("nemoclaw_api_key"):
        lab.onboard().failed()
        killer.join()
        assert host.run(f"systemctl is-active {GATEWAY}", check=False).stdout.strip() == "inactive"
        # The worst that a later kill could leave: no programs in place at all.
        host.run(f"rm /home/{OWNER}/.local/state/openshell/ballast && mv {BIN} {BIN}.old")
        lab.onboard().succeeded()
        assert lab.onboard().succeeded().changed == []

    assert versions(agent) == {new["openshell_version"]}
    assert certificate(host) == before
    assert_comes_back(agent, MARKER)
    assert {call.key for call in endpoint.agent_calls} == {KEY}
    copied = host.run("tar -tf ~/.local/state/nemoclaw/gateway-copies/*.tar.gz", OWNER).stdout.split()
    assert {"openshell/gateway/openshell.db", "openshell/tls/ca.crt"} <= set(copied)
    assert "openshell_allow_downgrade" in lab.onboard(**old).failed().failure
