"""Replacing and repairing the sandbox of a real OpenClaw, and carrying its backup to another host. In order."""

import time

import pytest

from tests.live.harness import REPLY, Agent, wait_for
from tests.live.life_tools import backups, derive_image, files, outcome, planted, play, runs

WORD = "tangerine-4711"


@pytest.fixture(scope="module")
def agent(agent):
    say(agent, f"Remember {WORD}.")
    return planted(agent)


@pytest.fixture(scope="module")
def newer(host):
    return derive_image(host, "localhost/lab-sandbox:newer", "RUN touch /sandbox/.openclaw/from-the-image")


def say(agent, message):
    return agent.run(f"openclaw agent --agent main --session-key kept -m '{message}'").stdout


def assert_is_itself(agent, endpoint, planted):
    """It has its files, answers, and sends the model the conversation that it had."""
    agent.wait_until_ready()
    endpoint.reset()
    assert files(agent) == planted
    assert REPLY in say(agent, "What was the word?")
    assert WORD in str(endpoint.agent_calls[-1].body)


def test_requirement_02_nothing_is_replaced_without_leave_or_without_a_key(lab, agent, newer, endpoint):
    before = agent.sandbox["id"], agent.process

    run = lab.onboard(nemoclaw_image=newer, nemoclaw_presets=["pypi"], nemoclaw_api_key="second-key").failed()

    assert "nemoclaw_replace=when_needed" in run.failure
    assert ("pypi.org", 443) in agent.destinations
    assert endpoint.agent_calls[-1].key == "second-key"
    elsewhere = lab.model_endpoint().base_url
    run = play(lab, "onboard", nemoclaw_image=newer, nemoclaw_replace="when_needed", nemoclaw_endpoint=elsewhere)
    assert "no API key" in run.failed().failure
    assert (agent.sandbox["id"], agent.process) == before


@pytest.mark.parametrize("leave", ["when_needed", "always"])
def test_a_new_sandbox_has_the_same_policy_files_and_conversation(lab, agent, newer, endpoint, leave):
    old, declared = agent.sandbox["id"], agent.policy["network_policies"]
    agent.approve("approved.lab.test", lab.serve().port)
    agent.host.variables.update(nemoclaw_image=newer, nemoclaw_presets=["pypi"], nemoclaw_approval_lifetime="sandbox")

    lab.onboard(nemoclaw_replace=leave).succeeded()

    assert agent.sandbox["id"] != old
    assert runs(agent, newer)
    assert agent.policy["network_policies"] == declared
    assert_is_itself(agent, endpoint, agent.planted)
    assert lab.onboard(nemoclaw_replace="when_needed").succeeded().changed == []


def test_an_image_that_cannot_start_is_rolled_back_with_the_state_that_it_ruined(lab, agent, endpoint):
    script = r"#!/bin/sh\nsleep 20; rm -rf /sandbox/.openclaw/own /sandbox/.openclaw/agents; exit 1\n"
    lines = f"USER root\nRUN printf '{script}' >/usr/local/bin/nemoclaw-start\nUSER sandbox"
    working, broken = agent.container["Image"], derive_image(agent.host, "localhost/lab-sandbox:broken", lines)

    run = lab.onboard(nemoclaw_image=broken, nemoclaw_replace="when_needed").failed()

    assert "the old one is back" in run.failure
    assert agent.container["Image"] == working
    assert_is_itself(agent, endpoint, agent.planted)


def test_after_docker_kill_the_agent_comes_back_with_no_playbook_run(lab, agent, endpoint, record_property):
    lab.onboard(nemoclaw_upkeep=True).succeeded()
    old, started = agent.sandbox["id"], time.monotonic()

    agent.host.run(["docker", "kill", agent.container["Id"]])

    journal = "journalctl --identifier nemoclaw-upkeep"
    wait_for(lambda: "rebuilt the sandbox" in agent.host.run(journal).stdout, "upkeep to repair it", 120, interval=2)
    record_property("seconds_to_files", time.monotonic() - started)
    assert agent.sandbox["id"] != old
    assert_is_itself(agent, endpoint, agent.planted)  # Its wait is shorter than a lease that was not released.
    record_property("seconds_to_answer", time.monotonic() - started)


def test_requirement_04_a_backup_from_one_host_answers_on_another(lab, agent, endpoint, tmp_path):
    process = agent.process
    copy = outcome(play(lab, "backup", nemoclaw_backup_dest=tmp_path).succeeded())["copy"]
    assert (agent.process, agent.sandbox["phase"]) == (process, "Ready")
    lab.remove_host(agent.host)
    other = Agent(lab.add_host("ws2"))
    lab.onboard().succeeded()

    restored = outcome(play(lab, "restore", nemoclaw_restore_file=copy).succeeded())

    assert restored["reply"] == REPLY
    assert backups(other.host, "restore") == [restored["safety_backup"]]
    assert_is_itself(other, endpoint, agent.planted)
    assert other.host.run("curl -sf http://127.0.0.1:18789/readyz").stdout
