"""onboard.yml as a whole."""

import json
import shutil
import textwrap

import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of
from tests.simulated.cases import CANARY
from tests.simulated.fleet import KEY
from tests.simulated.workstation import PROJECT


def steps_of(run):
    """The resources whose tasks changed something. Such a task is named `Resource: ...`."""
    return {name.rpartition(" : ")[2].partition(":")[0].lower() for name in run.changed}


def planned(run):
    return {step for task in run.tasks for step in task.result.get("steps", [])}


def test_a_first_run_ends_with_a_reply_and_a_second_needs_one_call_and_no_key(onboarded):
    assert "Hello from the simulated agent." in onboarded.first_run.output
    before = onboarded.host.contents()
    again = onboarded.onboard(nemoclaw_api_key=None).succeeded()
    assert (again.changed, again.module_calls, onboarded.host.model_calls) == ([], 1, [])
    assert onboarded.host.contents() == before


def test_a_check_of_a_new_host_writes_nothing_and_names_what_the_first_run_changes(fleet, host, onboarded_once):
    before = host.contents()
    check = fleet.onboard("--check", "--diff").succeeded()
    assert host.contents() == before
    assert planned(check) == steps_of(onboarded_once.first_run)


def test_drift_is_shown_then_put_back_and_an_approval_stays(onboarded):
    host = onboarded.host
    host.allow_by_hand("paste.example.com")
    host.approve("kept.example.com")
    before = host.contents()
    check = onboarded.onboard("--check", "--diff").succeeded()
    assert host.contents() == before
    assert any(line.startswith("-") and "paste.example.com" in line for line in check.output.splitlines())
    assert planned(check) == steps_of(onboarded.onboard().succeeded()) == {"policy"}
    assert [host.fetch(site) for site in ("paste.example.com", "kept.example.com")] == ["policy_denied", "allowed"]


def test_requirement_14_a_refused_key_stays_hidden_and_fails_until_it_is_mended(onboarded):
    host = onboarded.host
    host.script_model(key=KEY)
    runs = [onboarded.onboard("-vvv", "--diff", nemoclaw_api_key=CANARY).failed() for _ in range(2)]
    assert all("did not answer" in run.failure for run in runs)
    assert [call["key"] for call in host.model_calls] == [CANARY, CANARY]
    (record,) = host.folder.rglob("dashboard.json")
    logs = "".join(path.read_text() for path in (host.folder / "log").iterdir() if path.name != "model")
    for secret in (CANARY, KEY, json.loads(record.read_text())["token"]):
        assert secret not in logs + runs[0].output + runs[1].output
    # The stand-ins' state is the gateway's database.
    assert [name for name, content in host.contents().items() if CANARY in str(content)] == ["state.json"]
    assert steps_of(onboarded.onboard().succeeded()) == {"provider", "verify"}


def test_requirement_15_the_same_key_is_ok_and_a_new_one_is_used(onboarded):
    assert "provider" in steps_of(onboarded.first_run)
    assert onboarded.onboard(nemoclaw_api_key=KEY).succeeded().changed == []
    assert steps_of(onboarded.onboard(nemoclaw_api_key="simulated-key-b").succeeded()) == {"provider", "verify"}
    assert [call["key"] for call in onboarded.host.model_calls] == ["simulated-key-b"]


def test_requirement_06_an_empty_reply_is_no_proof(onboarded):
    onboarded.host.script_model(reply="")
    plan = {name: onboarded.plan[name] for name in ("host", "spec", "facts")}
    result = onboarded.host.module("nemoclaw_step", step="verify", **plan)
    assert "reply was empty" in result["msg"]
    assert planned(onboarded.onboard("--check").succeeded()) == {"verify"}


def test_bad_input_stops_a_host_before_any_change(fleet, tmp_path):
    """One host for each mistake, so that one run tries them all."""
    copy, altered = (shutil.copytree(PROJECT / "blueprints/default", tmp_path / name) for name in ("copy", "altered"))
    (digest,) = yaml.safe_load((PROJECT / "roles/nemoclaw/vars/main/bundled.yml").read_text()).values()
    baseline = altered / "policies/openclaw-sandbox.yaml"
    baseline.write_text(baseline.read_text().replace("/usr", "/usR"))
    bounded = shutil.copytree(copy, tmp_path / "bounded")
    manifest = bounded / "blueprint.yaml"
    manifest.write_text(
        manifest.read_text().replace("max_openshell_version: 0.0.116", "max_openshell_version: 0.0.115")
    )
    files = {str(path.relative_to(bounded)): path.read_bytes() for path in bounded.rglob("*") if path.is_file()}
    rule = {"endpoints": [{"host": "a.example.com", "port": 443, "protocol": "rest"}], "binaries": [{"path": "/bin/a"}]}
    (preset := tmp_path / "broken.yaml").write_text(yaml.safe_dump({"network_policies": {"broken": rule}}))

    def blueprint(folder, digest):
        return {"nemoclaw_blueprint": str(folder), "nemoclaw_blueprint_digest": digest}

    mistakes = {
        "wrong-digest": (blueprint(copy, "sha256:" + "0" * 64), "does not match"),
        "blank-digest": (blueprint(copy, " "), "nemoclaw_blueprint_digest"),
        "no-digest": (blueprint(copy, None), "nemoclaw_blueprint_digest"),
        "altered-byte": (blueprint(altered, digest), digest),
        "out-of-bounds": (blueprint(bounded, digest_of(files)), "0.0.115"),
        "no-key": ({"nemoclaw_api_key": None}, "NVIDIA_API_KEY"),
        "unknown-profile": ({"nemoclaw_profile": "olama"}, "ollama"),
        "bad-name": ({"nemoclaw_sandbox_name": "My--Agent"}, "My--Agent"),
        "invalid-policy": ({"nemoclaw_presets": [str(preset)]}, "broken.yaml"),
        "root-owner": ({"openshell_user": "root"}, "openshell_user"),
    }
    before = {name: fleet.add_host(name, **variables).contents() for name, (variables, _) in mistakes.items()}
    messages = {task.host: task.result["msg"] for task in fleet.onboard().failed().tasks if task.status == "failed"}
    for name, (_, named) in mistakes.items():
        assert named in messages[name]
        assert fleet.hosts[name].contents() == before[name], name


def test_variables_may_be_encrypted_omitted_or_loosely_typed(onboarded, tmp_path):
    (password := tmp_path / "password").write_text("open sesame")
    vault = VaultLib([("default", VaultSecret(b"open sesame"))])
    encrypted = textwrap.indent(vault.encrypt("simulated-key-b").decode(), "  ")
    (variables := tmp_path / "variables.yml").write_text(
        f"nemoclaw_api_key: !vault |\n{encrypted}"
        "nemoclaw_workspace: '{{ not_set | default(omit) }}'\n"
        "nemoclaw_turn_timeout: '{{ nemoclaw_start_timeout }}'\n"
        "openshell_runtime: ' Docker'\n"
    )
    onboarded.host.run("systemctl stop nemoclaw-gateway-owner")
    onboarded.onboard("--vault-password-file", password, "-e", f"@{variables}").succeeded()
    assert [call["key"] for call in onboarded.host.model_calls] == ["simulated-key-b"]


def test_a_step_that_is_killed_after_its_work_is_not_reported_as_ok(onboarded):
    onboarded.host.allow_by_hand("paste.example.com")
    with onboarded.host.fault("kill_after", "policy set"):
        assert "broke off" in onboarded.onboard().failed().failure


def test_a_pattern_that_matches_no_host_fails_with_instructions(fleet, host):
    assert "-i FILE" in fleet.onboard(nemoclaw_hosts="nobody").failed().failure


def test_a_quarantined_agents_key_can_be_revoked(onboarded):
    onboarded.onboard(nemoclaw_state="quarantined", nemoclaw_revoke_key=True).succeeded()
    assert onboarded.host.document("provider", "list") == []


def test_a_users_file_may_have_the_name_of_a_task_file(onboarded, tmp_path):
    rule = {"endpoints": [{"host": "wiki.example.com", "port": 443}], "binaries": [{"path": "/usr/bin/curl"}]}
    (tmp_path / "steps.yml").write_text(yaml.safe_dump({"network_policies": {"wiki": rule}}))
    (site := tmp_path / "site.yml").write_text(
        "- hosts: all\n  gather_facts: false\n  roles: [nemoclaw.fleet.nemoclaw]"
    )
    onboarded.playbook(site, extra_vars={"nemoclaw_presets": ["steps.yml"]}).succeeded()
    assert "wiki.example.com" in json.dumps(onboarded.host.policy())


def test_no_helper_container_has_a_log_that_could_keep_the_dashboards_token(fleet, host):
    fleet.onboard().succeeded()
    on_volumes = [call for call in host.calls if call.startswith("docker run") and " -v " in call]
    assert on_volumes
    assert all("--log-driver none" in call for call in on_volumes)
