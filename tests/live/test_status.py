"""Three hosts: one as declared, one that has drifted, and one that goes away. The tests run in order."""

import json

import pytest
import yaml

from tests.browser import browse
from tests.live.day_two import make_idle, operate, reported
from tests.live.harness import KEY, MODEL, OWNER, Agent

ODD_PATH = "/tmp/<img src=x onerror=alert(1)>{{ 6*7 }}\x1b[2J"


@pytest.fixture(scope="module")
def agents(lab):
    lab.variables.update(nemoclaw_status_cache=str(lab.folder / "status"), nemoclaw_presets=["pypi"])
    hosts = [lab.add_host("ws1"), lab.add_host("ws2"), lab.add_host("ws3", ansible_ssh_timeout=3)]
    for host in hosts:
        make_idle(host)
    lab.onboard().succeeded()
    return [Agent(host) for host in hosts]


def by_host(run):
    return {host["host"]: host["agents"][0] for host in run.succeeded().report["hosts"]}


def test_a_fresh_fleet_is_healthy_and_each_key_is_compared_by_digest(lab, agents, endpoint):
    lab.playbook("backup.yml", "--limit", "ws1").succeeded()
    agents[0].wait_until_ready()
    agents[1].host.variables["nemoclaw_api_key"] = "a-newer-key"

    run = reported(lab.playbook("status.yml", "-vvv"))

    del agents[1].host.variables["nemoclaw_api_key"]
    found = by_host(run)
    assert [one["key"] for one in found.values()] == ["current", "outdated", "current"]
    assert [bool(one["last_backup"]) for one in found.values()] == [True, False, False]
    for one in found.values():
        assert (one["health"], one["model"], one["presets"], one["drift"]) == ("healthy", MODEL, ["pypi"], [])
        assert one["openshell"] == lab.variables["openshell_version"]
    assert (run.module_calls, endpoint.calls) == (3, [])
    assert KEY not in run.output


def test_requirement_10_drift_and_an_unreachable_host_are_shown_and_nothing_is_written(lab, agents, tmp_path):
    clean, drifted, away = agents
    away.host.power_cut()
    site = lab.serve()
    drifted.approve(site.address, site.port)
    drifted.add_rule_by_hand("by-hand.lab.test", 443)
    drifted.run(f"cp /usr/bin/curl '{ODD_PATH}' && '{ODD_PATH}' -s http://odd.lab.test/")
    drifted.pending_rule("odd.lab.test", 80)
    image = drifted.host.variables["nemoclaw_image"]
    stray = ["sandbox", "create", "--name", "stray", "--from", image, "--detach", "--no-tty", "--", "sleep", "infinity"]
    drifted.host.run([drifted.executable, "-g", drifted.gateway, *stray], OWNER)
    before = [agent.snapshot() for agent in (clean, drifted)]
    page, data = tmp_path / "fleet.html", tmp_path / "fleet.json"

    run = operate(lab, "status", nemoclaw_html_file=page, nemoclaw_json_file=data)

    assert [agent.snapshot() ^ old for agent, old in zip((clean, drifted), before, strict=True)] == [set(), set()]
    found, gone = by_host(run), run.report["hosts"][2]
    assert (run.changed, json.loads(data.read_text())) == ([], run.report)
    assert found["ws1"]["attention"] == []
    (drift,) = found["ws2"]["drift"]
    assert any("by-hand.lab.test" in line for line in drift["found"])
    assert [one["destination"] for one in found["ws2"]["approvals"]] == [f"{site.address}:{site.port}"]
    assert found["ws2"]["unmanaged_sandboxes"] == ["default/stray"]
    assert (gone["reachable"], found["ws3"]["model"]) == (False, MODEL)
    assert gone["age_seconds"] > 0
    assert "unreachable (healthy" in run.output
    listed = operate(lab, "approvals", "--limit", "ws2").output
    assert r"{{ 6*7 }}\x1b[2J" in listed
    assert "\x1b" not in run.output + listed
    with browse(page) as shown:
        assert sorted(shown.column(0)) == ["ws1", "ws2", "ws3"]
        shown.press("need attention")
        assert sorted(shown.column(0)) == ["ws2", "ws3"]
        shown.open_details()
        assert r"/tmp/<img src=x onerror=alert(1)>{{ 6*7 }}\x1b[2J" in shown.text
        shown.assert_self_contained()


def test_a_global_policy_and_a_dead_gateway_are_reported_and_not_fatal(lab, agents):
    overridden, dead, _ = agents
    overridden.host.put("/tmp/global.yaml", yaml.safe_dump(overridden.policy), OWNER)
    overridden.openshell("policy", "set", "--global", "--yes", "--policy", "/tmp/global.yaml")
    dead.host.run(["systemctl", "stop", f"nemoclaw-gateway-{OWNER}.service"])

    run = operate(lab, "status", "--limit", "ws1,ws2", nemoclaw_query="hosts[].agents[?global_policy][].host")

    found = by_host(run)
    assert (found["ws1"]["global_policy"], found["ws1"]["model"], found["ws1"]["drift"]) == (True, MODEL, None)
    assert (found["ws2"]["health"], found["ws2"]["presets"]) == ("gateway down", ["pypi"])
    assert '[\n  "ws1"\n]' in run.output

    overridden.openshell("policy", "delete", "--global", "--yes")
    assert by_host(operate(lab, "status", "--limit", "ws1"))["ws1"]["global_policy"] is False
