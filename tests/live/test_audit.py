"""The tests share one agent and run in order."""

import pytest

from tests.live.day_two import make_idle, operate
from tests.live.harness import OWNER, Agent, wait_for

STORE = "/var/lib/nemoclaw/audit"
LOG = f"/var/lib/docker/volumes/nemoclaw.{OWNER}.nemoclaw.openclaw.log/_data"


@pytest.fixture(scope="module")
def agent(lab):
    host = make_idle(lab.add_host())
    lab.onboard().succeeded()
    return Agent(host)


@pytest.fixture(scope="module")
def host(agent):
    return agent.host


@pytest.fixture(scope="module")
def site(lab, agent):
    """Denied at first, then allowed."""
    site = lab.serve("Hello")
    agent.approve(site.address, site.port)
    agent.fetch("https://secret.lab.test/")
    return site


def contacts(run):
    return {(one["destination"], one["verdict"]): one for one in run.succeeded().report["contacts"]}


def test_it_says_who_contacted_a_host_and_when(lab, site):
    destination = f"{site.address}:{site.port}"

    run = operate(lab, "audit", nemoclaw_destination=destination, nemoclaw_since="1h")

    found, (covered,) = contacts(run), run.report["coverage"]
    assert found.keys() == {(destination, "denied"), (destination, "allowed")}
    allowed = found[destination, "allowed"]
    assert (allowed["agent"], allowed["program"], allowed["count"]) == ("ws1", "/usr/bin/curl", len(site.requests))
    assert covered["from"] <= found[destination, "denied"]["first"] <= allowed["last"] <= covered["to"]
    assert (covered["gaps"], run.module_calls) == ([], 1)
    assert covered["from"] in run.output


def test_neither_the_agent_nor_the_owner_can_change_it(host, agent, site):
    assert agent.run("echo x >> /var/log/openshell.$(date -u +%F).log", check=False).returncode != 0
    assert agent.run("ln -s /etc/hostname /var/log/openshell.2000-01-01.log", check=False).returncode != 0
    assert host.run(["ls", STORE]).stdout.split() == [OWNER]
    assert "Permission denied" in host.run(["ls", STORE], OWNER, check=False).stderr


def test_it_outlives_a_replacement_and_a_reboot_and_counts_nothing_twice(lab, host, agent, site):
    old = agent.sandbox["id"]
    agent.fetch("http://before.lab.test/")
    lab.onboard(nemoclaw_replace="always").succeeded()
    assert agent.sandbox["id"] != old
    host.reboot()
    wait_for(lambda: "policy_denied" in agent.fetch("http://after.lab.test/"), "the sandbox", 180, interval=2)

    run = operate(lab, "audit", nemoclaw_destination="*.lab.test")

    counts = {destination: one["count"] for (destination, _), one in contacts(run).items()}
    assert counts == {"secret.lab.test:443": 1, "before.lab.test:80": 1, "after.lab.test:80": 1}
    assert run.report["coverage"][0]["gaps"] == []


def test_a_log_that_was_wiped_leaves_the_record_and_a_stated_gap(lab, host, agent, site):
    agent.openshell("sandbox", "stop", agent.name)
    host.run(f"rm {LOG}/openshell.*.log")
    agent.openshell("sandbox", "start", agent.name)

    run = operate(lab, "audit", nemoclaw_destination="secret.lab.test")

    assert contacts(run).keys() == {("secret.lab.test:443", "denied")}
    assert len(run.report["coverage"][0]["gaps"]) == 1
    assert "NOT COVERED" in run.output
