"""The plugin in a real OpenClaw on the host. test_migrate.py has `migrate` and `eject`, through the plugin too."""

import json

import pytest

from tests.live import command_kit as kit
from tests.live.harness import ADMIN, KEY, MODEL, REPLY, Agent


@pytest.fixture(scope="module")
def openclaw(lab, host):
    kit.install_on_hosts(lab).succeeded()
    kit.install_openclaw(host)
    kit.install_plugin(host, ADMIN)
    return kit.on_host(host, "openclaw", user=ADMIN)


@pytest.fixture(scope="module")
def launched(lab, host, openclaw):
    kit.lab_settings(lab, host, f"/home/{ADMIN}/lab.json", ADMIN)
    flags = ["--inference", "compatible", "--endpoint", lab.endpoint.base_url, "--model", MODEL, "--set", "@lab.json"]
    return openclaw("nemoclaw", "launch", *flags, "--key-file", "-", stdin=f"{KEY}\r\n")


def test_openclaw_loads_it_and_it_adds_one_command_and_nothing_else(openclaw):
    found = json.loads(openclaw("plugins", "inspect", "nemoclaw", "--runtime", "--json").stdout)
    assert found["plugin"]["status"] == "loaded"
    assert found["cliCommands"] == ["nemoclaw"]
    assert not found["tools"] + found["commands"] + found["services"] + found["gatewayMethods"]


def test_a_failure_keeps_its_message_and_exit_code(openclaw):
    assert "nemoclaw onboard" in openclaw("nemoclaw", "status", rc=1).stderr


def test_launch_recommends_plain_openshell_and_gives_an_agent(lab, host, launched):
    assert "nemoclaw native" in launched.stderr
    assert REPLY in launched.stdout
    assert lab.endpoint.agent_calls[-1].key == KEY
    assert Agent(host, owner=ADMIN).sandbox["phase"] == "Ready"


def test_status(openclaw, launched):
    assert openclaw.json("nemoclaw", "status")["summary"]["health"] == {"healthy": 1}


def test_connect_and_logs(openclaw, launched):
    script = "id -un; echo written by connect >>/tmp/nemoclaw-start.log; exit 5"
    assert openclaw("nemoclaw", "connect", "sh", "-c", script, rc=5).stdout == "sandbox\n"
    assert "written by connect" in openclaw("nemoclaw", "logs", "-n", 20).stdout
