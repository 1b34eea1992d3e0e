"""Onboarding that is refused, interrupted, or ends with an agent that does not answer."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of, read_folder
from tests.live.harness import REPLY, Agent, wait_for
from tests.live.harness.cache import PROJECT

LOOPBACK_RULE = """
preset: {name: faulty, description: A rule that cannot work}
network_policies:
  local_api:
    endpoints: [{host: 127.0.0.1, port: 8000}]
    binaries: [{path: /usr/bin/curl}]
"""


@pytest.fixture(scope="module")
def untouched(host):
    return Agent(host).snapshot()


@pytest.fixture
def refused(lab, host, untouched, endpoint):
    """Runs the playbook, which must fail without a change, and returns its message."""

    def run(**variables):
        run = lab.onboard(**variables).failed()
        assert run.changed == []
        assert untouched ^ Agent(host).snapshot() == set()
        assert endpoint.calls == []
        return run.failure

    return run


@pytest.fixture
def blueprint(tmp_path):
    return shutil.copytree(PROJECT / "blueprints/default", tmp_path / "blueprint")


def pinned(blueprint):
    return {"nemoclaw_blueprint": blueprint, "nemoclaw_blueprint_digest": digest_of(read_folder(blueprint))}


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("digest", "cause"),
    [("sha256:" + "0" * 64, "does not match"), ("", "blank"), ("sha256:abc", "64 hexadecimal"), (None, "missing")],
)
def test_requirement_24_a_bad_digest_stops_the_run(refused, blueprint, digest, cause):
    variables = {} if digest is None else {"nemoclaw_blueprint_digest": digest}
    message = refused(nemoclaw_blueprint=blueprint, **variables)
    assert cause in message
    assert "nemoclaw blueprint" in message


def test_requirement_24_one_altered_byte_stops_the_run(refused, blueprint):
    variables = pinned(blueprint)
    edit(blueprint / "policies/openclaw-sandbox.yaml", "- /usr", "- /usa")
    assert "does not match" in refused(**variables)


def test_requirement_24_an_extra_preset_stops_the_run(refused, blueprint):
    variables = pinned(blueprint)
    shutil.copy(blueprint / "policies/presets/npm.yaml", blueprint / "policies/presets/extra.yaml")
    assert "does not match" in refused(**variables)


def test_a_version_out_of_the_blueprints_bounds_stops_the_run(lab, refused, blueprint):
    edit(blueprint / "blueprint.yaml", "min_openshell_version: 0.0.111", "min_openshell_version: 0.0.116")
    message = refused(**pinned(blueprint), openshell_version="0.0.111")
    assert "0.0.111" in message
    assert "0.0.116" in message


def test_a_missing_key_stops_the_run(lab, refused):
    with lab.without("nemoclaw_api_key"):
        assert "nemoclaw_api_key" in refused()


def test_an_unknown_profile_stops_the_run(refused):
    message = refused(nemoclaw_profile="compatibel")
    assert "compatibel" in message
    assert "compatible" in message


@pytest.mark.parametrize("name", ["a" * 20, "OpenClaw", "1agent", "open--claw"])
def test_requirement_30_a_bad_name_stops_the_run(refused, name):
    message = refused(nemoclaw_sandbox_name=name)
    assert name in message
    assert "at most 19" in message


def test_requirement_22_a_rule_that_cannot_work_stops_the_run(refused, tmp_path):
    (tmp_path / "faulty.yaml").write_text(LOOPBACK_RULE)
    message = refused(nemoclaw_presets=[tmp_path / "faulty.yaml"])
    assert "faulty.yaml" in message
    assert "local_api" in message


def test_an_invalid_baseline_stops_the_run(refused, blueprint):
    edit(blueprint / "policies/openclaw-sandbox.yaml", "hard_requirement", "hard")
    message = refused(**pinned(blueprint))
    assert "openclaw-sandbox.yaml" in message
    assert "hard_requirement" in message


@pytest.fixture
def new_host(lab, endpoint):
    host = lab.add_host("ws2")
    yield host
    lab.remove_host(host)


def test_limits_reach_the_create_call_and_a_refused_create_can_be_run_again(lab, new_host):
    """With no cgroup controllers, Docker refuses a CPU limit."""
    trace = new_host.trace_logins()
    assert "NanoCPUs" in lab.onboard("--limit=ws2", nemoclaw_cpu="1500m", nemoclaw_memory="3Gi").failed().failure
    (create,) = (line for line in trace.read_text().splitlines() if '"sandbox", "create"' in line)
    assert '"--cpu=1500m"' in create
    assert '"--memory=3Gi"' in create
    assert REPLY in lab.onboard("--limit=ws2").succeeded().output


def test_an_agent_that_does_not_answer_fails_every_run_until_it_does(lab, new_host, endpoint):
    endpoint.status, endpoint.agent_only = 404, True
    for _ in range(2):
        assert "model was not found" in lab.onboard("--limit=ws2").failed().failure
    assert len(endpoint.agent_calls) >= 2

    endpoint.reset()
    endpoint.reply = ""
    for _ in range(2):
        lab.onboard("--limit=ws2").failed()
    assert len(endpoint.agent_calls) >= 2
    assert lab.onboard("--limit=ws2", "--check").succeeded().planned == {"verify"}

    endpoint.reset()
    assert REPLY in lab.onboard("--limit=ws2").succeeded().output
    assert lab.onboard("--limit=ws2").succeeded().changed == []


def test_requirement_09_a_rerun_finishes_the_job_after_an_abort_at_each_write(lab, new_host):
    aborted_at = []
    while (run := lab.onboard("--limit=ws2", env={"LAB_DIE_AFTER_A_CHANGE_BUT": "\n".join(aborted_at)})).rc == -9:
        aborted_at.append(run.changed[-1])
    run.succeeded()
    assert len(aborted_at) >= 8, aborted_at
    assert lab.onboard("--limit=ws2").succeeded().changed == []
    assert Agent(new_host).ask() == REPLY


def test_requirement_09_a_power_cut_in_the_middle_of_a_step_leaves_no_lock(lab, new_host, endpoint):
    endpoint.delay, endpoint.agent_only = 30, True
    with ThreadPoolExecutor() as pool:
        run = pool.submit(lab.onboard, "--limit=ws2")
        wait_for(lambda: endpoint.agent_calls or run.done(), "the agent's first turn", timeout=600)
        new_host.power_cut()
    assert endpoint.agent_calls, run.result().output
    run.result().failed()

    endpoint.reset()
    new_host.boot()
    assert REPLY in lab.onboard("--limit=ws2").succeeded().output
    assert lab.onboard("--limit=ws2").succeeded().changed == []
