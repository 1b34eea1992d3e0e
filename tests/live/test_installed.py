"""The collection as people get it: from the tarball, from a git URL, and under ansible-pull, away from the checkout."""

import os
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.archives import pack
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import read_folder
from tests.live import fleet_tools
from tests.live.harness import KEY, REPLY, Agent, cache
from tests.live.harness.servers import file_from
from tests.live.harness.shell import sh

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]


def ansible(home, *argv):
    """With a home of its own, and none of the settings that lead to this clone."""
    environment = {"HOME": str(home), "LC_ALL": "C.UTF-8", "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    return sh(*argv, cwd=home, env={**environment, "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false"}).stdout


def commit(folder):
    for command in (["init"], ["add", "--all"], ["commit", "--message", "All"]):
        sh(*GIT, "-C", folder, *command)


@pytest.fixture(scope="module")
def repository(lab):
    """The working tree, as a repository of its own."""
    listed = sh("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=cache.PROJECT).stdout
    (folder := lab.folder / "repository").mkdir()
    sh("cp", "-a", "--parents", *listed.split("\0")[:-1], folder, cwd=cache.PROJECT)
    commit(folder)
    return folder


@pytest.fixture(scope="module")
def tarball(lab, repository):
    ansible(lab.folder, "ansible-galaxy", "collection", "build", repository, "--output-path", lab.folder)
    return next(lab.folder.glob("nemoclaw-fleet-*.tar.gz"))


@pytest.fixture
def host(lab):
    host = lab.add_host("laptop-01")
    yield host
    lab.remove_host(host)


@pytest.mark.parametrize("source", ["tarball", "repository"])
def test_the_installed_collection_onboards_a_host(lab, host, source, request, tmp_path):
    path = request.getfixturevalue(source)
    ansible(tmp_path, "ansible-galaxy", "collection", "install", path if path.is_file() else f"git+file://{path}")
    assert REPLY in ansible(tmp_path, "ansible-playbook", "-i", lab.inventory, "nemoclaw.fleet.onboard")


def test_ansible_pull_onboards_a_laptop_from_the_example_site(lab, host, tarball, tmp_path):
    site = shutil.copytree(cache.PROJECT / "examples/site", tmp_path / "site")
    (site / "nemoclaw-blueprint-1.0.0.tar.gz").write_bytes(pack(read_folder(cache.PROJECT / "blueprints/default")))
    (vault := site / "inventory/group_vars/all/vault.yml").write_text(f"vault_nemoclaw_api_key: {KEY}\n")
    (tmp_path / "password").write_text("sesame\n")
    ansible(tmp_path, "ansible-vault", "encrypt", "--vault-password-file", "password", vault)
    ours = {name: value for name, value in lab.variables.items() if not name.startswith("ansible_")}
    del ours["nemoclaw_api_key"]
    ours.update(host.variables, openshell_mirror=lab.serve(Path(ours["openshell_mirror"])).url)
    (site / "inventory/host_vars").mkdir()
    (site / "inventory/host_vars/laptop-01.yml").write_text(yaml.safe_dump(ours))
    commit(site)

    folder = fleet_tools.debian_packages(cache.HOST_SUITE, "ansible-core git python3-requests")
    packages = lab.serve(lambda request: file_from(folder, unquote(request.path)))
    host.put("/etc/apt/sources.list", f"deb [trusted=yes] {packages.url} ./\n")
    host.run("apt-get update && apt-get install --yes --no-install-recommends ansible-core git python3-requests")
    host.run("rm /etc/sudoers.d/admin")
    host.put("/root/collection.tar.gz", tarball)
    host.run("ansible-galaxy collection install /root/collection.tar.gz")
    shutil.copytree(site, host.path("/srv/site"))
    host.put("/etc/nemoclaw-pull/environment", "SITE=file:///srv/site\n")
    host.put("/etc/nemoclaw-pull/vault-password", "sesame\n", mode="600")
    host.run("cp /srv/site/systemd/* /etc/systemd/system && systemctl enable nemoclaw-pull.timer")

    def pull():
        done = host.run("systemctl start nemoclaw-pull", check=False, timeout=900)
        return done.returncode, host.run("journalctl --unit nemoclaw-pull --invocation 0 --output cat").stdout

    status, log = pull()
    assert status == 0, log[-6000:]
    assert Agent(host).ask() == REPLY
    assert lab.endpoint.agent_calls[-1].key == KEY
    status, log = pull()
    assert (status, "changed=0" in log.rpartition("laptop-01  ")[2]) == (0, True), log[-6000:]
    host.run("hostname stranger")
    status, log = pull()
    assert (status, "no hosts to target" in " ".join(log.split())) == (1, True), log[-6000:]
