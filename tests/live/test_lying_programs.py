"""The sweep's riskiest points, with real Docker, systemd and OpenShell. OpenClaw is a stand-in."""

import contextlib
import shlex

import pytest

from tests.live.harness import OWNER
from tests.live.life_tools import backups, files, light_agent, outcome, play

FAULTS = {"fail": "exit 1", "hang": "exec sleep 600", "garbage": "echo '<html>502'; exit 0", "noop": "exit 0"}
# Misbehaves the first time that its command line holds the text.
LIAR = """#!/bin/sh
case "$*" in *{text}*) if rm /run/liar/armed 2>/dev/null; then {fault}; fi ;; esac
exec {real} "$@"
"""
REPLACE, RESTORE = ("onboard", {"nemoclaw_replace": "always"}), ("restore", {"nemoclaw_restore": "latest"})
POINTS = {
    "the backup copies nothing": (REPLACE, "docker", ":/sandbox -", "noop"),
    "the backup is garbage": (REPLACE, "docker", ":/sandbox -", "garbage"),
    "the files are not put back": (REPLACE, "docker", "tar -xpf", "noop"),
    "putting them back fails": (REPLACE, "docker", "tar -xpf", "fail"),
    "the state is not put back": (RESTORE, "docker", "-mindepth 1 -delete", "noop"),
    "the sandbox is not stopped": (RESTORE, "openshell", "sandbox stop", "noop"),
    "the sandbox is not deleted": (RESTORE, "openshell", "sandbox delete", "noop"),
    "the sandbox is not created": (RESTORE, "openshell", "sandbox create", "noop"),
    "the gateway does not answer": (RESTORE, "openshell", "sandbox list", "hang"),
}


@pytest.fixture(scope="module")
def agent(lab):
    agent = light_agent(lab, nemoclaw_call_timeout=20)
    play(lab, "backup").succeeded()
    return agent


@contextlib.contextmanager
def lying(agent, program, text, fault):
    host, path = agent.host, agent.executable if program == "openshell" else f"/usr/bin/{program}"
    host.run(f"install -d -m 777 /run/liar && touch /run/liar/armed && mv {path} {path}.real")
    real = f"bash -c 'exec -a {program} {path}.real \"$@\"' -"
    host.put(path, LIAR.format(text=shlex.quote(text), fault=FAULTS[fault], real=real), mode="755")
    try:
        yield
    finally:
        host.run(f"mv {path}.real {path}")
    assert not host.path("/run/liar/armed").exists(), f"No command held {text!r}."


@pytest.mark.parametrize("point", POINTS)
def test_the_run_tells_the_truth_and_the_next_one_finishes(lab, agent, point):
    (playbook, variables), *lie = POINTS[point]
    old = agent.sandbox["id"]
    if playbook == "restore":
        agent.run("echo later >/sandbox/own/later; echo later >/sandbox/.openclaw/own/later")

    with lying(agent, *lie):
        run = play(lab, playbook, **variables)
    if run.rc:
        assert "Traceback" not in run.failure
        play(lab, playbook, **variables).succeeded()

    assert (agent.sandbox["phase"], files(agent)) == ("Ready", agent.planted)
    assert agent.sandbox["id"] != old


def test_a_removal_is_not_reported_while_a_unit_or_a_volume_stays(lab, agent):
    with lying(agent, "systemctl", "disable", "noop"):
        assert "reading back" in play(lab, "remove").failed().failure
    with lying(agent, "docker", "volume rm", "noop"):
        assert "still there" in play(lab, "remove").failed().failure

    assert outcome(play(lab, "remove").succeeded())["backups"] == backups(agent.host, "removal")
    assert (
        agent.host.run(f"docker volume ls --quiet; pgrep --list-full --uid {OWNER} openshell", check=False).stdout == ""
    )
