"""A rollout over one host that is off, one that is broken and one that is well."""

import pytest

from tests.live.harness import REPLY, Agent


@pytest.fixture(scope="module")
def hosts(lab):
    lab.add_host("laptop").power_cut()
    broken = lab.add_host("broken")
    # It passes preflight, and then cannot take OpenShell's programs.
    broken.run("mkdir /opt/nemoclaw && mount -t tmpfs -o ro,size=4g none /opt/nemoclaw")
    lab.add_host("well")
    return lab.hosts


def outcome(run):
    (stats,) = (task.result["ansible_stats"] for task in run.tasks if "ansible_stats" in task.result)
    found = stats["data"]["nemoclaw"]
    return {kind: list(found[kind]) for kind in ("changed", "failed", "unreachable", "held_back") if found[kind]}


def test_requirement_25_a_failed_canary_stops_the_rest(lab, hosts):
    run = lab.onboard().failed()
    assert outcome(run) == {"failed": ["broken"], "unreachable": ["laptop"], "held_back": ["well"]}
    assert "Read-only file system" in run.failure
    assert run.recap["well"]["changed"] == 0
    assert not hosts["well"].path("/opt/nemoclaw").exists()


def test_a_laptop_that_is_off_stops_nothing_and_the_run_still_fails(lab, hosts):
    run = lab.onboard(nemoclaw_hosts="laptop,well").failed()
    assert outcome(run) == {"changed": ["well"], "unreachable": ["laptop"]}
    assert "Hosts left out. unreachable: laptop." in run.output
    assert Agent(hosts["well"]).ask() == REPLY
