import subprocess

from tests.live.harness.cache import PROJECT
from tests.live.harness.playbook import environment


def test_both_roles_converge_are_idempotent_and_verify(lab, host):
    env = {**environment(lab), "NEMOCLAW_TEST_INVENTORY": str(lab.inventory)}
    command = ["molecule", "test", "--scenario-name", "live"]
    done = subprocess.run(command, cwd=PROJECT, env=env, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(lab.endpoint.agent_calls) >= 2, "The role's turn and Molecule's own must both reach the model."
