"""Removal. OpenClaw is a stand-in here; Docker and OpenShell are real. In order."""

import pytest

from tests.live.harness import KEY, OWNER, Agent
from tests.live.life_tools import LIGHT_IMAGE, backups, files, light_agent, outcome, play

SECOND = {"nemoclaw_sandbox_name": "second", "nemoclaw_workspace": "other", "nemoclaw_dashboard_port": 18800}
DECOY = "nemoclaw.owner.nemoclaw.openclaw.trust"


@pytest.fixture(scope="module")
def agent(lab):
    return light_agent(lab, nemoclaw_upkeep=True)


def test_an_absent_agent_goes_with_its_key_and_leaves_its_neighbour_alone(lab, agent):
    lab.onboard(**SECOND).succeeded()
    process, second = agent.container["State"]["StartedAt"], Agent(agent.host, "second", "other")
    assert lab.onboard("--check", **SECOND, nemoclaw_state="absent").succeeded().planned == {"removal"}
    assert second.sandbox["phase"] == "Ready"

    assert outcome(play(lab, "onboard", **SECOND, nemoclaw_state="absent").succeeded())["kept"] == ["the gateway"]

    assert "other" not in [one["name"] for one in agent.document("workspace", "list")]
    assert "second" not in agent.host.run("docker volume ls; ls /etc/systemd/system").stdout
    assert (agent.container["State"]["StartedAt"], len(agent.document("provider", "list"))) == (process, 1)
    assert play(lab, "onboard", **SECOND, nemoclaw_state="absent").succeeded().changed == []


def test_requirement_05_only_what_is_ours_is_removed(lab, agent):
    host = agent.host
    host.run(f"docker volume create {DECOY}; docker create --name openshell-nemoclaw--openclaw-decoy {LIGHT_IMAGE}")
    host.put("/etc/systemd/system/nemoclaw-decoy.service", "[Service]\nExecStart=/bin/true\n")

    removed = outcome(play(lab, "remove").succeeded())

    assert removed["backups"] == backups(host, "removal") != []
    left = host.run("docker volume ls --quiet; docker ps --all --format '{{.Names}}'; docker network ls").stdout
    assert [name for name in left.split() if "claw" in name] == [DECOY, "openshell-nemoclaw--openclaw-decoy"]
    assert host.run("find /etc/systemd/system -name '*claw*' -printf '%f\n'").stdout == "nemoclaw-decoy.service\n"
    assert host.run("ss --no-header --listening --tcp --processes | grep openshell", check=False).stdout == ""
    assert host.run(f"grep -rl {KEY} /home/{OWNER} /var/lib/nemoclaw /opt", check=False).stdout == ""
    assert host.run(f"find /home/{OWNER} -name '*.db' -o -name '*.key' -o -name dashboard.json").stdout == ""
    assert play(lab, "remove").succeeded().changed == []


def test_a_removed_agent_is_restored_from_the_backup_that_the_removal_took(lab, agent):
    lab.onboard().succeeded()
    assert files(agent) != agent.planted

    restored = outcome(play(lab, "restore", nemoclaw_restore="latest").succeeded())

    assert [restored["restored"]] == backups(agent.host, "removal")
    assert files(agent) == agent.planted
