"""The example site, set up as its README says and fetched by ansible-pull."""

import shutil

import yaml

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.archives import pack
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from tests.live.harness.cache import PROJECT
from tests.live.harness.playbook import environment
from tests.live.harness.shell import sh


def test_ansible_pull_plans_a_laptop_with_the_vaults_key_and_the_pinned_blueprint(fleet, host):
    site = shutil.copytree(PROJECT / "examples/site", fleet.folder / "site")
    (site / "nemoclaw-blueprint-1.0.0.tar.gz").write_bytes(pack(load_blueprint(None, None).files))
    (vault := site / "inventory/group_vars/all/vault.yml").write_text("vault_nemoclaw_api_key: key-canary\n")
    (password := fleet.folder / "password").write_text("sesame\n")
    ours = {**fleet.variables, **host.variables, "ansible_connection": "ssh"}
    del ours["nemoclaw_api_key"]
    (site / "inventory/host_vars").mkdir()
    (site / "inventory/host_vars/laptop-01.yml").write_text(yaml.safe_dump(ours))
    env = {name: value for name, value in environment(fleet).items() if name != "ANSIBLE_INVENTORY"}
    sh("ansible-vault", "encrypt", "--vault-password-file", password, vault, env=env)
    for command in (["init"], ["add", "--all"], ["commit", "--message", "All"]):
        sh("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", site, *command)

    pull = ["ansible-pull", "--url", f"file://{site}", "--directory", fleet.folder / "checkout", "--limit", "laptop-01"]
    output = sh(*pull, "--vault-password-file", password, "--check", "--diff", "local.yml", env=env, cwd="/").stdout
    assert "changed: [laptop-01]" in output
    assert "provider (create)" in output
    assert "key-canary" not in output
