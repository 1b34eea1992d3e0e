"""The order and the stops of a rollout: the real playbook, over a plan and steps that only succeed or fail."""

import json
import shutil

import pytest
import yaml

from tests.live.harness.cache import PROJECT

PLAN = """
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        if task_vars.get("off"):
            self._low_level_execute_command("true", sudoable=False)
        return dict(task_vars["plan"])
"""
APPLY = [{"name": "Step", "ansible.builtin.assert": {"that": "not broken | default(false)", "msg": "It is broken."}}]
CONVERGED = {
    "steps": [],
    "host_steps": [],
    "agent_steps": [],
    "summary": {},
    "facts": {},
    "spec": {"state": "running", "image": {"bundled": False}},
}


@pytest.fixture
def roll_out(fleet):
    collection = fleet.folder / "collections/ansible_collections/nemoclaw/fleet"
    shutil.copytree(PROJECT / "playbooks", collection / "playbooks")
    shutil.copytree(PROJECT / "plugins", collection / "plugins")
    shutil.copytree(PROJECT / "roles", collection / "roles")
    (collection / "plugins/action/nemoclaw_plan.py").write_text(PLAN)
    (collection / "roles/nemoclaw/tasks/apply.yml").write_text(yaml.safe_dump(APPLY))
    for name, status in {"there": 0, "away": 255}.items():
        (fleet.folder / name).write_text(f"#!/bin/sh\nexit {status}\n")
        (fleet.folder / name).chmod(0o755)
    away = {"ansible_ssh_executable": str(fleet.folder / "away")}
    kinds = {"good": {}, "broken": {"broken": True}, "same": {"plan": CONVERGED}, "off": {"off": True, **away}}
    kinds.update({"leaving": away, "127.0.0.": {}})

    def run(names, times=1, **variables):
        shared = {"plan": {**CONVERGED, "steps": ["route"]}, "ansible_ssh_executable": str(fleet.folder / "there")}
        hosts = {name: dict(kinds[name.rstrip("0123456789")]) for name in names.split()}
        inventory = fleet.folder / "hosts.yml"
        inventory.write_text(yaml.safe_dump({"all": {"vars": shared, "hosts": hosts}}, sort_keys=False))
        env = {"ANSIBLE_COLLECTIONS_PATH": str(fleet.folder / "collections"), "ANSIBLE_INVENTORY": str(inventory)}
        (site := fleet.folder / "site.yml").write_text("- import_playbook: nemoclaw.fleet.onboard\n" * times)
        done = fleet.playbook(site, extra_vars=variables, env=env)
        done.stepped = [task.host for task in done.tasks if task.name == "Step"]
        done.summarised = {task.host for task in done.tasks if (task.name, task.status) == ("Summary", "ok")}
        *_, stats = (task.result["ansible_stats"] for task in done.tasks if task.name == "Sum up")
        done.outcome = json.loads(json.dumps(stats["data"]["nemoclaw"]))
        return done

    return run


def test_requirement_25_a_failed_canary_stops_the_rest(roll_out):
    run = roll_out("off1 same1 leaving1 broken1 good1 good2").failed()
    assert (run.stepped, run.summarised) == (["broken1"], {"same1"})
    assert run.outcome == {
        "format": 1,
        "check_mode": False,
        "changed": [],
        "unchanged": ["same1"],
        "unreachable": ["off1", "leaving1"],
        "held_back": ["good1", "good2"],
        "failed": {"broken1": "It is broken."},
    }
    assert "failed: broken1; unreachable: off1, leaving1; held back: good1, good2" in " ".join(run.output.split())
    assert "Held back, and as it was, because the rollout failed on broken1" in run.failure


def test_laptops_that_are_off_stop_nothing_and_the_builder_leads(roll_out):
    run = roll_out("off1 good1 leaving1 good2 good3", nemoclaw_batches=1, nemoclaw_image_builder="good3").failed()
    assert run.stepped == ["good3", "good1", "good2"]
    assert run.outcome["unreachable"] == ["off1", "leaving1"]


def test_a_batch_is_finished_and_then_too_many_failures_stop_the_next(roll_out):
    run = roll_out("good1 broken1 good2 broken2 good3 good4", nemoclaw_batches="[2,2]", nemoclaw_max_fail_percentage=35)
    assert run.failed().outcome["changed"] == ["good1", "good2", "good3"]
    assert run.outcome["held_back"] == ["good4"]


def test_the_inventory_may_name_the_controller_by_its_address(roll_out):
    assert roll_out("127.0.0.1 good1").succeeded().stepped == ["127.0.0.1", "good1"]


def test_a_playbook_may_roll_out_twice(roll_out):
    assert roll_out("good1 good2", times=2).succeeded().stepped == ["good1", "good2"] * 2
