"""The tests share one agent and run in order."""

import json

import pytest

from tests.live.day_two import operate
from tests.live.harness import OWNER, REPLY, wait_for

GATEWAY = f"nemoclaw-gateway-{OWNER}.service"
UPKEEP = ("guard", "chores")
NOTE = "/sandbox/note.txt"


@pytest.fixture(scope="module")
def container(lab, agent):
    lab.variables["nemoclaw_upkeep"] = True
    lab.onboard().succeeded()
    agent.run(f"echo evidence > {NOTE}")
    return agent.container["Id"]


def agent_runs(host):
    """Asks the kernel, as the gateway may be down or wrong."""
    return host.run("pgrep --full '^openclaw|^/bin/.*nemoclaw-start'", check=False).returncode == 0


def assert_cut_off(host, container):
    assert not agent_runs(host)
    assert set(json.loads(host.run(["docker", "inspect", container]).stdout)[0]["NetworkSettings"]["Networks"]) == {
        "none"
    }
    assert "evidence" in host.run(f"docker cp {container}:{NOTE} - | tar -xO").stdout


def settled_phase(agent):
    def phase():
        listed = agent.openshell("sandbox", "list", "-o", "json", check=False).stdout
        return next((one["phase"] for one in json.loads(listed or "[]") if one["phase"] in ("Stopped", "Error")), None)

    return wait_for(phase, "the gateway to give up on the sandbox", 180, interval=1)


def test_it_waits_for_no_lock_and_names_the_host_that_it_could_not_reach(lab, host, agent, container):
    assert agent_runs(host)
    away = lab.add_host("away", "bare", ansible_ssh_timeout=3)
    away.power_cut()
    lock = f"/home/{OWNER}/.local/state/nemoclaw/{agent.gateway}/{agent.workspace}.lock"
    host.run(["systemd-run", "--unit=lock-holder", f"--uid={OWNER}", "flock", lock, "sleep", "600"])

    run = operate(lab, "quarantine", nemoclaw_reason="a test", nemoclaw_blueprint="/nowhere").failed()

    host.run("systemctl stop lock-holder")
    lab.remove_host(away)
    assert [one["host"] for one in run.report["quarantined"]] == ["ws1"]
    assert run.report["unreached"] == ["away"]
    assert (run.recap["ws1"]["failures"], run.recap["away"]["failures"]) == (0, 1)
    assert_cut_off(host, container)
    assert settled_phase(agent) == "Stopped"
    assert operate(lab, "quarantine").succeeded().changed == []


def test_it_holds_through_a_reboot_upkeep_a_backup_and_onboarding(lab, host, agent, container, endpoint):
    host.reboot()
    host.run(["systemctl", "start", *(f"nemoclaw-{job}.{OWNER}.nemoclaw.openclaw.service" for job in UPKEEP)])
    lab.playbook("backup.yml").succeeded()
    lab.onboard(nemoclaw_replace="always").succeeded()

    assert_cut_off(host, container)
    assert endpoint.calls == []


def test_only_its_own_name_lifts_it(lab, host, agent, container):
    assert "nemoclaw_lift" in operate(lab, "quarantine", nemoclaw_lift="true").failed().failure
    assert_cut_off(host, container)

    operate(lab, "quarantine", nemoclaw_lift=agent.name).succeeded()

    agent.wait_until_ready()
    assert agent.container["Id"] == container
    assert agent.ask() == REPLY


def test_it_needs_no_gateway_and_holds_when_the_gateway_returns(lab, host, agent, container, endpoint):
    host.run(["systemctl", "kill", "--signal=STOP", GATEWAY])

    operate(lab, "quarantine").succeeded()
    assert_cut_off(host, container)

    host.power_cut()  # The gateway never learns of the stop, so it starts the container when it returns.
    host.boot()
    assert settled_phase(agent) == "Error"
    assert_cut_off(host, container)
    assert endpoint.calls == []

    operate(lab, "quarantine", nemoclaw_lift=agent.name).succeeded()
    agent.wait_until_ready()
    assert agent.run(f"cat {NOTE}").stdout == "evidence\n"


def test_the_inventory_can_impose_it_and_the_owner_cannot_start_the_agent(lab, host, agent, container):
    rebuilt = agent.container["Id"]
    lab.onboard(nemoclaw_state="quarantined").succeeded()
    assert "nemoclaw_state" in operate(lab, "quarantine", nemoclaw_lift=agent.name).failed().failure
    lab.onboard().succeeded()

    assert agent.openshell("sandbox", "start", agent.name, check=False).returncode != 0

    assert_cut_off(host, rebuilt)
