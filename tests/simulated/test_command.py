"""The command with -i, on a simulated fleet."""

import json

import pytest
from click.testing import CliRunner

from nemoclaw.main import main


@pytest.fixture
def nemoclaw(onboarded, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))

    def run(*arguments):
        onboarded.write_inventory()
        before = onboarded.inventory.read_bytes()
        done = CliRunner().invoke(main, [*arguments, "-i", str(onboarded.inventory)], catch_exceptions=False)
        assert onboarded.inventory.read_bytes() == before
        return done

    return run


def test_status_exits_with_3_for_a_host_that_does_not_answer(onboarded, nemoclaw):
    onboarded.host.switch_off()
    done = nemoclaw("status", "--json")
    assert done.exit_code == 3
    assert json.loads(done.stdout)["summary"]["health"] == {"unreachable": 1}


def test_a_preset_is_added_to_those_that_the_inventory_gives(onboarded, nemoclaw):
    onboarded.host.variables["nemoclaw_presets"] = "npm"
    done = nemoclaw("policy", "add", "pypi")
    assert done.exit_code == 0, done.output
    assert all(host in json.dumps(onboarded.host.policy()) for host in ("registry.npmjs.org", "pypi.org"))
    assert "next run undoes this" in done.stderr


def test_destroy_names_the_agents_and_does_nothing_unconfirmed(onboarded, nemoclaw):
    done = nemoclaw("destroy")
    assert done.exit_code == 1
    assert "openclaw on ws1" in done.stderr
    assert onboarded.host.document("sandbox", "list")


def test_a_change_of_model_does_not_carry_out_a_declared_removal(onboarded, nemoclaw):
    onboarded.variables["nemoclaw_state"] = "absent"
    done = nemoclaw("model", "lab/other")
    assert done.exit_code == 1
    assert "would remove the agent" in done.stderr
    assert onboarded.host.document("sandbox", "list")
