"""One workstation, from new to onboarded, and then run again in the ways that an administrator would."""

import json
from types import SimpleNamespace

import pytest

from tests.live.harness import KEY, MODEL, OWNER, REPLY, Agent

NEMOTRON = "nvidia/nemotron-3-super-120b-a12b"


@pytest.fixture(scope="module")
def first(lab, host):
    """A check of the new host, and then the run that onboards it."""
    before = Agent(host).snapshot()
    check = lab.onboard("--check", "--diff").succeeded()
    written = before ^ Agent(host).snapshot()
    calls_in_check = list(lab.endpoint.calls)
    run = lab.onboard("--diff").succeeded()
    return SimpleNamespace(
        check=check, written=written, calls_in_check=calls_in_check, run=run, calls=lab.endpoint.calls
    )


@pytest.fixture(scope="module")
def agent(host, first):
    return Agent(host)


@pytest.fixture
def put_back(lab, agent, endpoint):
    """For a test that leaves the host unlike the inventory."""
    yield
    endpoint.reset()
    lab.onboard().succeeded()


def test_the_playbook_ends_with_the_agents_reply(first):
    assert REPLY in first.run.output.rpartition("TASK [")[2]
    assert [(call.model, call.key) for call in first.calls if call.from_agent] == [(MODEL, KEY)]


def test_the_gateway_runs_as_the_owner_with_telemetry_off(host, agent):
    (pid,) = host.run(f"pgrep --uid {OWNER} --full bin/openshell-gateway").stdout.split()
    assert "OPENSHELL_TELEMETRY_ENABLED=false" in host.get(f"/proc/{pid}/environ").split("\0")


def test_the_dashboard_is_on_loopback_only(host, agent):
    assert "<html" in host.run("curl -sf http://127.0.0.1:18789/").stdout
    assert host.run(f"curl -s http://{host.address}:18789/", check=False).returncode == 7


def test_a_check_of_a_new_host_writes_nothing_and_names_what_the_run_changes(first):
    assert first.written == set()
    assert first.calls_in_check == []
    assert first.check.planned == first.run.performed != set()


def test_a_second_run_changes_nothing_in_one_module_call(lab, agent, endpoint):
    before = agent.snapshot()
    run = lab.onboard().succeeded()
    assert (run.recap["ws1"]["changed"], run.module_calls) == (0, 1)
    assert before ^ agent.snapshot() == set()
    assert endpoint.calls == []


def test_so_does_a_run_with_no_key(lab, agent):
    with lab.without("nemoclaw_api_key"):
        run = lab.onboard().succeeded()
    assert (run.recap["ws1"]["changed"], run.module_calls) == (0, 1)


def test_a_check_of_a_converged_host_writes_and_names_nothing(lab, agent):
    before = agent.snapshot()
    check = lab.onboard("--check", "--diff").succeeded()
    assert (check.planned, check.recap["ws1"]["changed"]) == (set(), 0)
    assert before ^ agent.snapshot() == set()


def test_a_check_of_a_drifted_host_writes_nothing_and_names_what_the_run_changes(lab, host, agent):
    agent.add_rule_by_hand("drift.lab.test", 443)
    agent.openshell("inference", "update", "--model", "by-hand", "--no-verify")
    host.run("systemctl stop 'openshell-forward*'")
    before = agent.snapshot()

    check = lab.onboard("--check", "--diff").succeeded()
    assert before ^ agent.snapshot() == set()
    assert "drift.lab.test" in check.output
    assert "by-hand" in check.output

    run = lab.onboard("--diff").succeeded()
    assert check.planned == run.performed >= {"policy", "route", "forward"}
    assert lab.onboard().succeeded().changed == []


@pytest.mark.parametrize("folder", ["/sandbox", "/sandbox/.openclaw", "/tmp"])
def test_the_agent_can_write_in(agent, folder):
    assert agent.run(f"echo kept >{folder}/probe && cat {folder}/probe").stdout == "kept\n"


# Anyone may write to /var/tmp and /dev/shm by their modes, so those two show that Landlock is in force.
@pytest.mark.parametrize(
    "path",
    [
        "/etc/x",
        "/usr/local/bin/x",
        "/var/log/x",
        "/var/tmp/x",
        "/dev/shm/x",
        "/etc/openclaw/x",
        "$OPENCLAW_CONFIG_PATH",
    ],
)
def test_the_agent_cannot_write(agent, path):
    refusal = agent.run(f"echo >>{path}", check=False).stderr
    assert "Permission denied" in refusal or "Read-only file system" in refusal


def test_the_agent_cannot_read_the_gateways_client_key(host, agent):
    key = host.run(["docker", "exec", agent.container["Id"], "find", "/etc/openshell", "-name", "tls.key"]).stdout
    assert key
    assert "Permission denied" in agent.run(f"cat {key}", check=False).stderr


def test_requirement_16_another_model_reaches_the_endpoint_from_the_same_process(lab, agent, endpoint, put_back):
    process = agent.process
    lab.onboard(nemoclaw_model="lab/model-b", nemoclaw_context_window=65536).succeeded()
    assert {call.model for call in endpoint.agent_calls} == {"lab/model-b"}

    endpoint.reset()
    assert agent.ask() == REPLY
    assert [call.model for call in endpoint.calls] == ["lab/model-b"]
    assert "Model: lab/model-b" in agent.openshell("inference", "get").stdout
    models = json.loads(agent.run("openclaw gateway call models.list --json").stdout)["models"]
    assert [model["contextWindow"] for model in models] == [65536]
    assert agent.process == process


def test_nemotron_3_super_gets_its_two_settings(lab, agent, endpoint, put_back):
    agent.ask()
    lab.onboard(nemoclaw_model=NEMOTRON).succeeded()
    other, nemotron = (call.body for call in endpoint.agent_calls)
    assert "chat_template_kwargs" not in other
    assert "tool_search" in [tool["function"]["name"] for tool in other["tools"]]
    assert nemotron["chat_template_kwargs"] == {"force_nonempty_content": True}
    assert "tool_search" not in [tool["function"]["name"] for tool in nemotron["tools"]]


def test_requirement_15_keys_a_a_b_give_changed_ok_changed(lab, agent, endpoint, put_back):
    assert lab.onboard(nemoclaw_api_key="rotated-key-a").succeeded().changed
    assert not lab.onboard(nemoclaw_api_key="rotated-key-a").succeeded().changed
    endpoint.reset()
    assert lab.onboard(nemoclaw_api_key="rotated-key-b").succeeded().changed
    agent.ask()
    assert {call.key for call in endpoint.calls} == {"rotated-key-b"}


def test_a_mistyped_key_fails_until_it_is_put_right(lab, agent, endpoint):
    endpoint.key = KEY
    assert "401" in lab.onboard(nemoclaw_api_key="mistyped-key").failed().failure
    assert "401" in lab.onboard(nemoclaw_api_key="mistyped-key").failed().failure
    lab.onboard().succeeded()
    assert agent.ask() == REPLY


def test_so_does_one_that_only_the_agents_turn_shows_up(lab, agent, endpoint):
    endpoint.key, endpoint.agent_only = KEY, True
    assert "401" in lab.onboard(nemoclaw_api_key="mistyped-key").failed().failure
    with lab.without("nemoclaw_api_key"):
        assert "401" in lab.onboard().failed().failure
    assert REPLY in lab.onboard().succeeded().output


@pytest.mark.parametrize("change", [{"nemoclaw_memory": "3Gi"}, {"nemoclaw_image": "localhost/lab-node:24"}], ids=str)
def test_a_change_that_needs_a_new_sandbox_is_refused(lab, agent, change):
    before = agent.sandbox["id"], agent.process
    assert "replace" in lab.onboard(**change).failed().failure.lower()
    assert (agent.sandbox["id"], agent.process) == before
    assert lab.onboard().succeeded().performed <= {"record"}


def test_an_idle_agent_has_no_job_that_would_call_the_model(agent):
    listing = agent.run("""openclaw gateway call cron.list --params '{"includeDisabled": true}' --json""").stdout
    assert {job["enabled"] for job in json.loads(listing)["jobs"]} == {False}


def test_the_start_script_brings_a_killed_openclaw_back(agent, endpoint):
    started, pid = agent.process
    agent.run(f"kill -KILL {pid}")
    agent.wait_until_ready()
    assert agent.ask() == REPLY
    assert agent.process[0] == started
    assert agent.process[1] != pid
