"""Each public module through its life: check mode, apply, again, drift and removal, with their diffs."""

import json
import socket

import pytest

from tests.simulated.cases import CASES, NETWORK, SANDBOX, prepare


def predicted_then_made(host, module, **options):
    """Check mode writes nothing and shows the same diff as the change, after which there is nothing to do."""
    before = host.contents()
    predicted = host.module(module, check_mode=True, **options)
    assert predicted.get("changed"), predicted
    assert host.contents() == before
    made = host.module(module, **options)
    assert made.get("changed"), made
    assert made["diff"] == predicted["diff"]
    host.clear_logs()
    again = host.module(module, **options)
    assert (again["failed"], again.get("changed"), again.get("diff"), host.writes) == (False, False, [], []), again
    return json.dumps(made["diff"])


@pytest.mark.parametrize("name", CASES)
def test_a_module_creates_repairs_and_removes(gateway, name):
    case, module = CASES[name], f"openshell_{name}"
    options = prepare(gateway, name)
    assert case.shows in predicted_then_made(gateway, module, **options)
    assert case.exists(gateway)
    case.drift(gateway)
    assert case.drift_shows in predicted_then_made(gateway, module, **options)
    predicted_then_made(gateway, module, **{**options, "state": "absent", **case.to_remove})
    assert not case.exists(gateway)


def test_exec_gives_the_commands_own_result_and_honours_creates(gateway):
    prepare(gateway, "policy")
    script = ["sh", "-c", 'cat; echo "$WORD" "$1"; exit 3', "sh", "$HOME ~"]
    failed = gateway.module("openshell_exec", sandbox="box", argv=script, stdin="in\n", env={"WORD": "a b"})
    assert (failed["failed"], failed["rc"], failed["stdout"]) == (True, 3, "in\na b $HOME ~")
    once = {"sandbox": "box", "argv": ["mkdir", "/sandbox/new"], "creates": "/sandbox/new"}
    runs = [gateway.module("openshell_exec", check_mode=check, **once) for check in (True, False, False)]
    assert [(run["failed"], run["changed"]) for run in runs] == [(False, True), (False, True), (False, False)]


def test_info_lists_sandboxes_past_the_end_of_a_page(gateway):
    prepare(gateway, "policy")
    with gateway.state() as state:
        sandboxes = state["workspaces"]["default"]["sandboxes"]
        sandboxes.update({f"box{number}": {**sandboxes["box"], "name": f"box{number}"} for number in range(1100)})
    found = gateway.module("openshell_info", sandbox="box")
    assert len({one["name"] for one in found["sandboxes"]}) == 1101
    assert (found["changed"], found["route"], found["policy"]) == (False, None, gateway.policy("box"))


@pytest.mark.parametrize("change", [{"state": "absent"}, {"memory": "1Gi"}])
def test_a_sandbox_is_not_deleted_without_leave(gateway, change):
    prepare(gateway, "policy")
    result = gateway.module("openshell_sandbox", name="box", **SANDBOX, **change)
    assert "discard_files" in result["msg"]
    assert gateway.writes == []


def test_what_is_in_use_is_not_removed(gateway):
    gateway.workspace = "research"
    gateway.openshell("workspace", "create", "--name", "research")
    prepare(gateway, "inference")
    gateway.openshell("inference", "set", "--provider", "lab", "--model", "a")
    gateway.clear_logs()
    assert "route" in gateway.module("openshell_provider", workspace="research", name="lab", state="absent")["msg"]
    assert "provider lab" in gateway.module("openshell_workspace", name="research", state="absent")["msg"]
    assert gateway.writes == []


def test_a_forward_does_not_take_anothers_port(gateway):
    options = prepare(gateway, "forward")
    with socket.create_server(("127.0.0.1", gateway.port)):
        assert "Something else listens" in gateway.module("openshell_forward", **options)["msg"]
    assert gateway.writes == []


@pytest.mark.parametrize("version", ["0.0.111", "0.0.116"])
def test_an_approval_outlives_a_change_of_policy_and_is_not_widened(host, version):
    host.start_gateway(version)
    options = prepare(host, "policy")
    host.approve("intranet.test", "box")
    assert host.module("openshell_policy", **options)["changed"]
    assert host.policy("box")["network_policies"].keys() == {*NETWORK["network_policies"], "allow_intranet_test_443"}
    assert host.fetch("intranet.test", "box") == "ssrf_denied"


def test_an_unsupported_gateway_is_refused_by_name(host):
    host.start_gateway("0.1.11")
    host.clear_logs()
    message = host.module("openshell_workspace", name="research")["msg"]
    assert "0.1.11" in message
    assert "0.0.116" in message
    assert host.writes == []


@pytest.mark.parametrize(
    ("module", "options"),
    [
        ("openshell_inference", {"provider": "", "model": "m"}),
        ("openshell_policy", {"sandbox": "box", "policy": {}}),
        ("openshell_gateway", {"endpoint": ""}),
    ],
)
def test_an_empty_variable_is_not_taken_for_a_removal(gateway, module, options):
    gateway.clear_logs()
    assert "is empty" in gateway.module(module, **options)["msg"]
    assert gateway.writes == []
