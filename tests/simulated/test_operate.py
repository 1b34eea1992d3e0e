"""Approvals, quarantine, audit and status, on a simulated host."""

import json

import pytest

SITE = "docs.example.com"


@pytest.fixture
def host(onboarded):
    return onboarded.host


@pytest.fixture
def call(onboarded):
    def call(module, **args):
        state_dir = onboarded.plan["host"]["state_dir"]
        return onboarded.host.module(f"nemoclaw_{module}", as_user="root", state_dir=state_dir, **args)

    return call


def declare(onboarded, **approvals):
    spec = onboarded.plan["spec"]
    spec = {**spec, "approvals": {**spec["approvals"], **approvals}}
    result = onboarded.host.module(
        "nemoclaw_step", as_user="root", step="record", host=onboarded.plan["host"], spec=spec, facts={}
    )
    assert result["changed"]


def outcomes(result):
    return [decision["outcome"] for decision in result["agents"][0]["decisions"]]


def test_requirement_10_the_report_shows_drift_and_an_unreachable_host_and_writes_nothing(onboarded, host, tmp_path):
    host.allow_by_hand(SITE)
    onboarded.add_host("away").switch_off()
    before = host.contents()
    files = {"nemoclaw_json_file": str(tmp_path / "fleet.json"), "nemoclaw_status_cache": str(tmp_path / "cache")}

    run = onboarded.playbook("status.yml", extra_vars=files).succeeded()

    hosts = {one["host"]: one for one in json.loads((tmp_path / "fleet.json").read_text())["hosts"]}
    (agent,) = hosts["ws1"]["agents"]
    assert SITE in agent["drift"][0]["found"][0]
    assert (agent["health"], agent["problems"], hosts["away"]["reachable"]) == ("healthy", [], False)
    assert (host.contents(), run.changed) == (before, [])


def test_a_managed_approval_is_recorded_and_can_be_revoked(onboarded, host, call):
    declare(onboarded, mode="managed")
    host.fetch(SITE)
    assert call("approvals", approve=[f"{SITE}:443"], check_mode=True)["changed"]
    assert "policy_denied" in host.fetch(SITE)

    approved = call("approvals", approve=[f"{SITE}:443"])
    assert (outcomes(approved), approved["agents"][0]["requests"][0]["ending"]) == (["approved"], False)
    assert "allowed" in host.fetch(SITE)
    assert not call("approvals", approve=[f"{SITE}:443"])["changed"]

    assert outcomes(call("approvals", revoke=[SITE])) == ["revoked"]
    assert "policy_denied" in host.fetch(SITE)


def test_a_never_allowed_host_is_not_approved(onboarded, host, call):
    declare(onboarded, never_allow=["**.example.com"])
    host.fetch(SITE)

    assert outcomes(call("approvals", approve=[f"{SITE}:443"])) == ["refused"]
    assert "policy_denied" in host.fetch(SITE)


def test_an_approval_that_did_not_take_is_a_failure(host, call):
    host.fetch(SITE)
    with host.fault("noop", match="rule approve"):
        assert "reading back" in call("approvals", approve=[f"{SITE}:443"])["msg"]


def test_a_quarantine_needs_no_gateway_and_ends_only_when_lifted(host, call):
    with host.fault("fail", match="sandbox stop"):
        assert call("quarantine")["agents"][0]["state"] == "quarantined"
    with host.state() as state:
        (container,) = state["docker"]["containers"].values()
    assert (container["running"], container["networks"]) == (False, ["none"])
    assert not call("quarantine")["changed"]
    assert call("quarantine", lift="other")["agents"] == []
    assert call("status")["agents"][0]["health"] == "quarantined"
    host.run(["docker", "network", "connect", "bridge", container["id"]])
    assert call("status")["agents"][0]["health"] == "quarantine broken"


def test_a_lift_starts_the_same_sandbox(host, call):
    (before,) = host.document("sandbox", "list")
    call("quarantine")

    assert call("quarantine", lift="openclaw")["changed"]

    (after,) = host.document("sandbox", "list")
    assert (after["id"], after["phase"]) == (before["id"], "Ready")


def test_a_container_that_will_not_stop_is_a_failure(host, call):
    with host.fault("noop", match=r"\bstop\b"):
        assert "'running': True" in call("quarantine")["msg"]


def test_the_playbook_approves_and_exports_and_fails_for_a_host_that_is_away(onboarded, host, tmp_path):
    host.fetch(SITE)
    onboarded.add_host("away").switch_off()
    preset = tmp_path / "docs.yaml"

    run = onboarded.playbook(
        "approvals.yml", "-e", f"nemoclaw_approve={SITE}:443 nemoclaw_export={SITE} nemoclaw_export_file={preset}"
    ).failed()

    assert (run.recap["ws1"]["failures"], run.recap["away"]["failures"]) == (0, 1)
    assert "allowed" in host.fetch(SITE)
    assert f"host: {SITE}" in preset.read_text()


def test_a_whole_fleet_is_not_taken_unless_it_is_named(onboarded):
    onboarded.add_host("ws2")
    runs = [onboarded.playbook("restore.yml"), onboarded.playbook("remove.yml", "--limit", "")]
    onboarded.variables["nemoclaw_hosts"] = "ws2"
    for run in (*runs, onboarded.playbook("remove.yml")):
        assert "nemoclaw_hosts=all" in run.failed().failure
    assert onboarded.host.calls == []
    assert onboarded.playbook("remove.yml", "--check", "-e", "nemoclaw_hosts=all").succeeded().changed


def test_onboarding_does_not_remove_a_whole_fleet_unless_it_is_named(onboarded):
    second = onboarded.add_host("ws2")
    assert "nemoclaw_hosts=all" in onboarded.onboard(nemoclaw_state="Absent").failed().failure
    assert onboarded.onboard("--check", nemoclaw_state="absent").succeeded().changed

    second.switch_off()
    site = onboarded.folder / "site.yml"
    site.write_text("- {import_playbook: nemoclaw.fleet.onboard, vars: {nemoclaw_state: absent}}")
    assert "nemoclaw_hosts=all" in onboarded.playbook(site).failed().failure
    assert onboarded.host.writes == []


@pytest.mark.parametrize(
    ("declared", "given"),
    [({"nemoclaw_state": "absent"}, {}), ({}, {"nemoclaw_state": "absent", "nemoclaw_hosts": "all"})],
)
def test_onboarding_removes_what_is_declared_for_one_host_or_named_for_all(onboarded, declared, given):
    onboarded.add_host("away").switch_off()
    onboarded.host.variables.update(declared)
    assert onboarded.onboard(**given).recap["ws1"]["changed"]
