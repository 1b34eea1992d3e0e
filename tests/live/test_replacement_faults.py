"""Runs that die, and sandboxes that do. OpenClaw is a stand-in here; Docker and OpenShell are real."""

import pytest

from tests.live.life_tools import LIGHT_IMAGE, backups, derive_image, files, killed_at, light_agent, runs

STEPS = {
    "stop": "sandbox stop",
    "backup": ":/sandbox -",
    "delete": "sandbox delete",
    "lease": "state_leases",
    "create": "sandbox create",
    "fill": "tar -xpf",
    "trial": "--session-key",
}


@pytest.fixture(scope="module")
def agent(lab):
    return light_agent(lab)


@pytest.mark.parametrize("step", STEPS)
def test_requirement_09_a_run_that_is_killed_is_finished_by_the_next(lab, agent, step):
    image = derive_image(agent.host, f"localhost/lab-light:{step}", f"LABEL step={step}", base=LIGHT_IMAGE)
    agent.host.variables["nemoclaw_image"] = image
    with killed_at(agent.host, STEPS[step]):
        lab.onboard(nemoclaw_replace="when_needed").failed()

    lab.onboard().succeeded()  # The journal holds the leave that the first run had.

    assert runs(agent, image)
    assert files(agent) == agent.planted
    assert not [name for name in backups(agent.host) if name.endswith(".partial")]


def test_always_replaces_a_sandbox_that_does_not_differ(lab, agent):
    old = agent.sandbox["id"]
    lab.onboard(nemoclaw_replace="always").succeeded()
    assert agent.sandbox["id"] != old
    assert files(agent) == agent.planted


def test_requirement_03_a_stopped_sandbox_is_started_and_only_a_dead_one_rebuilt(lab, agent):
    old, image = agent.sandbox["id"], agent.container["Image"]
    agent.openshell("sandbox", "stop", agent.name)
    lab.onboard().succeeded()
    assert (agent.sandbox["id"], files(agent)) == (old, agent.planted)

    agent.host.run(["docker", "kill", agent.container["Id"]])
    other = derive_image(agent.host, "localhost/lab-light:other", "LABEL step=other", base=LIGHT_IMAGE)
    assert "nemoclaw_replace=when_needed" in lab.onboard(nemoclaw_image=other).failed().failure

    assert agent.sandbox["id"] != old
    assert (agent.container["Image"], files(agent)) == (image, agent.planted)
