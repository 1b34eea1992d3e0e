"""What a host does by itself between runs. OpenClaw is a stand-in here; systemd, Docker and OpenShell are real."""

import time

import pytest

from tests.live.harness import OWNER, wait_for
from tests.live.life_tools import backups, files, light_agent, play

STATE = f"/home/{OWNER}/.local/state/nemoclaw/nemoclaw-fleet"


@pytest.fixture(scope="module")
def agent(lab):
    settings = {"nemoclaw_backup_interval": "1m", "nemoclaw_backup_keep": 1, "nemoclaw_never_allow": ["bad.lab.test"]}
    return light_agent(lab, nemoclaw_upkeep=True, **settings)


@pytest.fixture(scope="module")
def port(lab):
    return lab.serve().port


def run_round(agent, name):
    """A whole round that starts now: the first call may only wait for one that had begun."""
    unit = f"nemoclaw-{name}.{OWNER}.nemoclaw.openclaw.service"
    agent.host.run(f"systemctl start {unit}; systemctl start {unit} || ! journalctl --identifier nemoclaw-upkeep")


def test_a_never_allowed_host_is_closed_within_a_minute_even_during_a_backup(agent, port):
    agent.approve("good.lab.test", port)
    agent.fetch(f"http://bad.lab.test:{port}/")
    rule = agent.pending_rule("bad.lab.test", port)
    agent.host.run(f"systemd-run --unit backup --uid {OWNER} flock {STATE}/nemoclaw.openclaw.files.lock sleep 600")
    try:
        if agent.openshell("rule", "approve", agent.name, "--chunk-id", rule, check=False).returncode:
            agent.openshell("rule", "approve", agent.name, "--chunk-id", rule)  # Newer builds want a second look.
        journal = "journalctl --identifier nemoclaw-upkeep"
        wait_for(lambda: "bad.lab.test" in agent.host.run(journal).stdout, "upkeep to close it", 60, interval=2)
        assert agent.destinations == {("good.lab.test", port)}
    finally:
        agent.host.run("systemctl stop backup")
    wait_for(lambda: "policy_denied" in agent.fetch(f"http://bad.lab.test:{port}/"), "the policy to load")


def test_approvals_from_before_a_reboot_end_within_a_minute(agent, port):
    assert agent.destinations == {("good.lab.test", port)}
    agent.host.reboot()
    wait_for(lambda: "Ready" in agent.openshell("sandbox", "list", check=False).stdout, "the sandbox", 120, interval=2)
    wait_for(lambda: agent.destinations == set(), "upkeep to end the approval", 60, interval=2)
    wait_for(lambda: "policy_denied" in agent.fetch(f"http://good.lab.test:{port}/"), "the policy to load")


def test_scheduled_backups_are_taken_and_pruned(agent):
    first = wait_for(lambda: [one for one in backups(agent.host, "scheduled") if one.endswith("gz")], "a backup", 180)
    wait_for(lambda: first[0] not in backups(agent.host), "the next one to replace it", 240, interval=3)
    assert "sandbox/top.txt" in agent.host.run(["tar", "-tf", backups(agent.host, "scheduled")[0]]).stdout


def test_an_agent_that_was_left_paused_is_woken(agent):
    container = agent.container["Id"]
    record = f'{{"format": 1, "container": "{container}", "place": ["exec", "--user", "sandbox", "{container}"]}}'
    (main,) = agent.host.run("ps --no-headers -o pid -C python3 -o uid | awk '$2 == 20999 {print $1}'").stdout.split()
    agent.host.run(f"kill -STOP {main}")
    agent.host.put(f"{STATE}/nemoclaw/sandboxes/openclaw/paused.json", record, user=OWNER)
    wait_for(lambda: "T" not in agent.host.run(f"ps -o state= {main}").stdout, "upkeep to wake it", 120, interval=2)


def test_other_drift_and_an_owners_stop_are_left_alone(lab, agent, port):
    agent.add_rule_by_hand("drift.lab.test", port)
    agent.openshell("sandbox", "stop", agent.name)
    run_round(agent, "guard")
    run_round(agent, "chores")
    assert (agent.sandbox["phase"], agent.destinations) == ("Stopped", {("drift.lab.test", port)})
    assert "upkeep" not in lab.onboard().succeeded().performed


def test_a_killed_container_is_back_with_its_files(agent, record_property):
    old, started = agent.sandbox["id"], time.monotonic()
    agent.host.run(["docker", "kill", agent.container["Id"]])
    journal = "journalctl --identifier nemoclaw-upkeep"
    wait_for(lambda: "rebuilt the sandbox" in agent.host.run(journal).stdout, "upkeep to repair it", 120, interval=2)
    record_property("seconds", time.monotonic() - started)
    assert agent.sandbox["id"] != old
    assert files(agent) == agent.planted


def test_a_quarantine_holds_through_upkeep(lab, agent):
    play(lab, "quarantine").succeeded()
    container = agent.container["Id"]
    agent.host.run(f"docker network disconnect none {container}; docker network connect nemoclaw-{OWNER} {container}")
    agent.openshell("sandbox", "start", agent.name, check=False)
    run_round(agent, "guard")
    run_round(agent, "chores")
    assert (agent.container["Id"], agent.container["State"]["Running"]) == (container, False)


def test_turning_upkeep_off_removes_its_units(lab, agent):
    lab.onboard(nemoclaw_upkeep=False).succeeded()
    assert "nemoclaw" not in agent.host.run("systemctl list-timers --all").stdout
