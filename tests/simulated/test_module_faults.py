"""The public modules when the programs under them misbehave."""

import json
import re

import pytest

from tests.simulated.cases import CANARY, CASES, CONFINEMENT, NETWORK, prepare

WRITE = r" (add|create|set|update|enable) "
# Each module's main read, and the start of its true output.
READS = {
    "gateway": ("gateway list", '[{"name": "openshell", "endpo'),
    "workspace": ("workspace list", '[{"name": "default", '),
    "provider": ("provider list", "["),
    "inference": ("inference get", "Inference:\n\n  Workspace: default\n  Provider: lab\n"),
    "sandbox": ("sandbox list", '[{"name": "box"'),
    "policy": ("policy get", '{"version": 1, "policy": {"version": 1'),
}


@pytest.mark.parametrize("name", CASES)
def test_requirement_06_success_without_effect_fails_the_task(gateway, name):
    options = prepare(gateway, name)
    with gateway.fault("noop", WRITE):
        result = gateway.module(f"openshell_{name}", call_timeout=2 if name == "forward" else 60, **options)
    assert result["failed"]
    assert re.search("reading back|does not listen", result["msg"])


@pytest.mark.parametrize("change", [{"state": "absent"}, {"after": "docker.service"}])
def test_requirement_06_a_unit_that_was_not_stopped_fails_the_task(gateway, change):
    options = prepare(gateway, "forward")
    gateway.module("openshell_forward", **options)
    with gateway.fault("noop", "systemctl disable"):
        assert "reading back" in gateway.module("openshell_forward", **{**options, **change})["msg"]


def test_requirement_06_a_key_that_was_not_stored_fails_the_task(gateway):
    options = prepare(gateway, "provider")
    gateway.module("openshell_provider", **options)
    with gateway.fault("noop", WRITE):
        result = gateway.module("openshell_provider", **{**options, "credentials": {"OPENAI_API_KEY": "second-key"}})
    assert "reading back" in result["msg"]


@pytest.mark.parametrize("name", READS)
def test_requirement_07_nothing_is_written_after_an_unreadable_answer(gateway, name):
    options, (read, cut_off) = prepare(gateway, name), READS[name]
    for output in ("", cut_off, "Error: database is locked\n"):
        with gateway.fault("garbage", read, output=output):
            assert "Could not understand" in gateway.module(f"openshell_{name}", **options)["msg"]
    assert gateway.writes == []


def test_requirement_07_a_gateway_that_is_down_is_not_taken_for_empty(gateway):
    gateway.run("systemctl stop gateway.service")
    assert "does not answer" in gateway.module("openshell_sandbox", name="box", state="absent")["msg"]


def test_requirement_08_a_stalled_call_is_ended_and_named(gateway):
    with gateway.fault("hang", "workspace create"):
        message = gateway.module("openshell_workspace", name="research", call_timeout=3)["msg"]
    assert re.search(r"workspace create .* did not finish within 3 s", message)


def test_requirement_08_a_command_that_reads_its_input_to_the_end_returns(gateway):
    prepare(gateway, "policy")
    assert gateway.module("openshell_exec", sandbox="box", argv=["cat"])["rc"] == 0


@pytest.mark.parametrize("name", ["provider", "policy", "forward"])
def test_requirement_09_a_rerun_finishes_after_a_kill_at_each_write(gateway, name):
    """These are the modules that write more than once, or keep a record of their own."""
    module, options = f"openshell_{name}", prepare(gateway, name)
    if name == "policy":
        gateway.approve("kept.example.com", "box")
    gateway.clear_logs()
    gateway.save()
    gateway.module(module, **options)
    writes = [re.search(r"(provider|policy|rule|systemctl) \S+", line)[0] for line in gateway.writes]
    assert writes
    for number, write in enumerate(writes):
        gateway.restore()
        with gateway.fault("kill_after", write, nth=writes[: number + 1].count(write)):
            assert gateway.module(module, **options)["failed"]
        assert not gateway.module(module, **options)["failed"], write
        assert gateway.module(module, **options)["changed"] is False, write
        assert CASES[name].exists(gateway)
        assert name != "policy" or gateway.fetch("kept.example.com", "box") == "allowed", write


def test_requirement_14_a_key_that_the_cli_repeats_in_an_error_is_masked(gateway):
    with gateway.fault("fail", "provider create", output=f"Error: the gateway refuses {CANARY}"):
        result = gateway.module("openshell_provider", **prepare(gateway, "provider"))
    assert "the gateway refuses" in result["msg"]
    result.pop("_ansible_new_secrets", None)  # How ansible-core 2.22 tells the controller what to mask.
    assert CANARY not in json.dumps([result, gateway.calls])


def test_requirement_21_start_time_sections_are_respected(gateway):
    options = prepare(
        gateway, "policy", {**CONFINEMENT, **NETWORK, "network_policies": {"old": NETWORK["network_policies"]["docs"]}}
    )
    assert "/etc" in gateway.policy("box")["filesystem_policy"]["read_only"], "The sandbox adds paths as it starts."
    assert [gateway.module("openshell_policy", **options)["changed"] for _ in range(2)] == [True, False]
    assert gateway.policy("box")["process"] == CONFINEMENT["process"]
    whole = {**CONFINEMENT, **NETWORK}
    assert gateway.module("openshell_policy", sandbox="box", policy=whole)["changed"] is False
    gateway.clear_logs()
    other_user = {**whole, "process": {"run_as_user": "1234", "run_as_group": "1234"}}
    assert "Replace the sandbox" in gateway.module("openshell_policy", sandbox="box", policy=other_user)["msg"]
    assert gateway.writes == []


@pytest.mark.parametrize("name", ["a" * 20, "Agent", "1agent", "my--agent"])
def test_requirement_30_a_bad_name_fails_before_any_call(gateway, name):
    result = gateway.module("openshell_sandbox", **{**CASES["sandbox"].options, "name": name})
    assert name in result["msg"]
    assert gateway.calls == []
