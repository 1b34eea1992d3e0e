"""Backups and restores under faults. OpenClaw is a stand-in here; the runtime and OpenShell are real."""

import pytest

from tests.live.harness import OWNER, SANDBOX_IMAGE, Agent, wait_for
from tests.live.host_tools import load_sandbox_image
from tests.live.life_tools import (
    BACKUPS,
    LIGHT,
    LIGHT_IMAGE,
    backups,
    derive_image,
    files,
    killed_at,
    light_agent,
    outcome,
    planted,
    play,
)


@pytest.fixture(scope="module")
def agent(lab):
    return light_agent(lab)


def frozen(agent):
    return "T" in agent.host.run("ps --no-headers -o state --user 20999").stdout


def test_a_planted_link_leads_neither_a_backup_nor_a_restore_outside(lab, agent):
    host = agent.host
    host.put("/srv/bait/canary", "only on the host", user="root")
    agent.run("mkdir /sandbox/d /sandbox/.openclaw/d && echo mine | tee /sandbox/d/f /sandbox/.openclaw/d/f")
    agent.run("ln -s /srv/bait /sandbox/host; ln -s /etc/openshell /sandbox/.openclaw/keys")
    backup = outcome(play(lab, "backup").succeeded())["backup"]
    assert not [
        name for name in host.run(["tar", "-tf", backup]).stdout.split() if "/host/" in name or "/keys/" in name
    ]
    agent.run("cd /sandbox; rm -r d .openclaw/d; ln -s /var/log d; ln -s /srv/bait .openclaw/d; echo x >own/tool")

    play(lab, "restore", nemoclaw_restore="latest").succeeded()

    assert agent.run("cat /sandbox/d/f /sandbox/.openclaw/d/f; ! ls /var/log/f").stdout == "mine\nmine\n"
    assert (host.run("ls /srv/bait").stdout, files(agent)) == ("canary\n", agent.planted)


def test_a_full_disk_fails_by_name_and_the_agent_goes_on(lab, agent):
    before, kept = agent.sandbox["id"], backups(agent.host)
    agent.host.run(["mkdir", "-p", BACKUPS], OWNER)
    agent.host.run(f"mount -t tmpfs -o size=1m,uid={OWNER} none {BACKUPS}")
    try:
        for run in (play(lab, "backup"), lab.onboard(nemoclaw_replace="always"), play(lab, "remove")):
            assert "No space left on device" in run.failed().failure
            assert BACKUPS in run.failure
        assert agent.host.run(f"ls -A {BACKUPS}").stdout == ""
    finally:
        agent.host.run(f"umount {BACKUPS}")
    assert (agent.sandbox["id"], files(agent), backups(agent.host)) == (before, agent.planted, kept)
    assert not frozen(agent)


def test_requirement_01_a_folder_that_docker_cannot_read_is_named_and_nothing_is_deleted(lab, agent):
    """Root reads any folder whatever its mode, but nothing that lies deeper than the longest path."""
    before, kept = agent.sandbox["id"], backups(agent.host)
    agent.run(
        "cd /sandbox/.openclaw; mkdir deep; cd deep; for _ in {1..30}; do mkdir {1..1}$(printf %0200d); cd 1*; done"
    )
    try:
        assert "/sandbox/.openclaw/deep/" in lab.onboard(nemoclaw_replace="always").failed().failure
    finally:
        agent.run("rm -rf /sandbox/.openclaw/deep")
    assert (agent.sandbox["id"], files(agent), backups(agent.host)) == (before, agent.planted, kept)


def test_a_damaged_archive_fails_by_name_and_nothing_is_deleted(lab, agent):
    before, backup = agent.sandbox["id"], outcome(play(lab, "backup").succeeded())["backup"]
    agent.host.run(f"echo damage | dd of={backup} bs=1 seek=100000 conv=notrunc")

    assert f"{backup} is damaged" in play(lab, "restore", nemoclaw_restore="latest").failed().failure

    assert (agent.sandbox["id"], files(agent)) == (before, agent.planted)


def test_an_agent_wakes_by_itself_when_its_backup_is_killed(lab, agent):
    with killed_at(agent.host, "tar --numeric-owner"):
        play(lab, "backup").failed()
    wait_for(lambda: not frozen(agent), "the agent to wake")
    assert agent.sandbox["phase"] == "Ready"


def test_a_quarantine_holds_through_a_backup_and_a_restore(lab, agent):
    play(lab, "quarantine").succeeded()
    since = agent.host.run("date +%s").stdout.strip()

    play(lab, "backup").succeeded()
    play(lab, "restore", nemoclaw_restore="latest").succeeded()

    starts = "--filter event=start --filter label=openshell.ai/sandbox-name"
    assert agent.host.run(f"docker events --since {since} --until $(date +%s) {starts}").stdout == ""
    play(lab, "quarantine", nemoclaw_lift=agent.name).succeeded()
    assert files(agent) == agent.planted


def test_the_state_volume_is_backed_up_when_the_sandbox_is_gone(lab, agent):
    agent.openshell("sandbox", "delete", agent.name)
    wait_for(lambda: not agent.host.run("docker ps --all --quiet").stdout, "the container to go")
    backup = outcome(play(lab, "backup", nemoclaw_backup_dir="/srv/backups").succeeded())["backup"]
    assert backup.startswith(f"/srv/backups/{OWNER}/")
    assert "sandbox/.openclaw/own/big\n" in agent.host.run(["tar", "-tf", backup]).stdout


def test_rootless_podman_backs_up_restores_repairs_and_removes(lab):
    for other in list(lab.hosts.values()):
        lab.remove_host(other)
    host = lab.add_host("podman", "bare", openshell_runtime="podman")
    lab.tasks([{"ansible.builtin.import_role": {"name": "nemoclaw.fleet.openshell"}}], user="admin").succeeded()
    load_sandbox_image(lab, host, OWNER, "podman")
    host.variables["nemoclaw_image"] = LIGHT_IMAGE
    derive_image(host, LIGHT_IMAGE, LIGHT, SANDBOX_IMAGE, "podman")
    lab.onboard().succeeded()
    agent = planted(Agent(host))

    play(lab, "backup").succeeded()
    agent.run("echo later | tee /sandbox/top.txt /sandbox/.openclaw/own/new")
    play(lab, "restore", nemoclaw_restore="latest").succeeded()
    assert files(agent) == agent.planted

    host.ssh("podman kill --all", OWNER)
    wait_for(lambda: agent.sandbox["phase"] == "Error", "the gateway to notice")
    lab.onboard().succeeded()
    assert files(agent) == agent.planted

    assert outcome(play(lab, "remove").succeeded())["kept"] == []
    assert host.ssh("podman volume ls --quiet; podman ps --all --quiet", OWNER).stdout == ""
