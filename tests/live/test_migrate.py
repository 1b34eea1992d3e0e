"""A real OpenClaw, run as its own user service on the host, is moved into a sandbox and back through the plugin."""

import json
from types import SimpleNamespace

import pytest

from tests.live import command_kit as kit
from tests.live.harness import ADMIN, Agent, wait_for

HOST_KEY = "host-key-0123456789"
OTHER_KEY = "sk-ant-api03-other-0123456789abcdef"
HOST_MODEL = "lab/host-model"
STATE = f"/home/{ADMIN}/.openclaw"
SANDBOXED = "/sandbox/.openclaw"
UNIT = "openclaw-gateway.service"
SKILL = "---\nname: seabirds\ndescription: Facts about seabirds\n---\nPelicans dive.\n"


def last_request(lab):
    return json.dumps(lab.endpoint.agent_calls[-1].body)


def service(host):
    return host.ssh(
        f"systemctl --user is-enabled {UNIT}; systemctl --user is-active {UNIT}", check=False
    ).stdout.split()


def say_on_host(host, openclaw, message):
    probe = "curl -sf http://127.0.0.1:18789/readyz"
    wait_for(lambda: host.run(probe, check=False).returncode == 0, "the host's OpenClaw", kit.PATIENCE, interval=2)
    openclaw("agent", "--agent", "main", "--message", message)


@pytest.fixture(scope="module")
def openclaw(lab, host):
    """With a conversation, two model keys, a skill, and things that must stay behind."""
    openclaw = kit.ready_to_migrate(lab, host, HOST_MODEL, HOST_KEY)
    openclaw("models", "auth", "paste-api-key", "--provider", "anthropic", stdin=f"{OTHER_KEY}\n")
    kit.install_plugin(host, ADMIN)
    files = {"skills/seabirds/SKILL.md": SKILL, "workspace/.env": f"KEY={HOST_KEY}\n"}
    for name, text in {
        **files,
        **dict.fromkeys(["workspace/edited", "workspace/both", "workspace/gone"], "host"),
    }.items():
        host.put(f"{STATE}/{name}", text, ADMIN)
    openclaw("gateway", "install")
    say_on_host(host, openclaw, "The first word is pelican.")
    return openclaw


@pytest.fixture(scope="module")
def nemoclaw(host, openclaw):
    return kit.on_host(host, "nemoclaw", user=ADMIN)


@pytest.fixture(scope="module")
def agent(host):
    return Agent(host, owner=ADMIN)


@pytest.fixture(scope="module")
def dry_run(host, nemoclaw):
    (report,) = nemoclaw.json("migrate", "--dry-run", "--set", "@lab.json")
    return SimpleNamespace(report=report, service=service(host), gateways=host.run("ls /opt/nemoclaw").stdout)


@pytest.fixture(scope="module")
def migrated(openclaw, dry_run):
    return openclaw.json("nemoclaw", "migrate", "--yes", "--set", "@lab.json")[0]


def test_a_dry_run_lists_what_stays_behind_and_changes_nothing(dry_run):
    assert "1 conversation(s)" in dry_run.report["carried"]
    assert f"{STATE}/workspace/.env: it holds a key or token" in dry_run.report["not_carried"]
    assert dry_run.service == ["enabled", "active"]
    assert not dry_run.gateways


def test_the_hosts_openclaw_is_stopped_and_in_a_private_snapshot(host, migrated):
    assert service(host) == ["disabled", "inactive"]
    assert host.run(["stat", "-c", "%a %U", migrated["snapshot"]]).stdout.split() == ["600", ADMIN]
    assert host.run(["tar", "-xOf", migrated["snapshot"], f"{STATE[1:]}/workspace/edited"]).stdout == "host"


def test_the_conversation_goes_on_in_the_sandbox_with_workspace_and_skills(lab, nemoclaw, migrated):
    lab.endpoint.call_tool("exec", command="echo in $PWD as $(id -un): $(cat edited)")
    assert f"in {SANDBOXED}/workspace as sandbox: host" in nemoclaw("ask", "The second word is heron.").stdout
    assert "The first word is pelican." in last_request(lab)
    assert f"{SANDBOXED}/skills/seabirds" in last_request(lab).replace("~/.openclaw", SANDBOXED)
    assert (lab.endpoint.agent_calls[-1].model, lab.endpoint.agent_calls[-1].key) == (HOST_MODEL, HOST_KEY)


def test_the_keys_are_in_the_gateway_and_not_in_the_sandbox(host, agent, migrated):
    assert sorted(one["type"] for one in agent.document("provider", "list")) == ["anthropic", "openai"]
    search = f"grep -rlF -e {HOST_KEY} -e {OTHER_KEY}"
    assert host.run(f"{search} {STATE}").stdout
    places = f"/var/lib/docker/volumes /home/{ADMIN}/.config/nemoclaw /home/{ADMIN}/.local/state/nemoclaw/last-run.log"
    assert not host.run(f"{search} {places}", check=False).stdout
    assert HOST_KEY not in json.dumps([agent.container, migrated])


def test_migrating_again_changes_nothing(host, migrated):
    play = "/opt/nemoclaw/.command/*/bin/ansible-playbook -i .config/nemoclaw/inventory.yml nemoclaw.fleet.migrate"
    assert "changed=0 " in host.ssh(f"LC_ALL=C.UTF-8 {play}", ADMIN).stdout.rpartition("PLAY RECAP")[2]


def test_eject_keeps_what_was_done_since_on_either_side(lab, host, openclaw, agent, migrated):
    agent.run(f"""cd {SANDBOXED}/workspace; rm gone; ln -s /etc/passwd link
        for name in edited both new /sandbox/outside; do printf sandbox >$name; done""")
    host.put(f"{STATE}/workspace/both", "host, later", ADMIN)
    (report,) = openclaw.json("nemoclaw", "eject", "--yes")
    found = host.run(f"cd {STATE}/workspace && grep -s '' edited both both.host new gone link .env", check=False).stdout
    assert found.splitlines() == [
        "edited:sandbox",
        "both:sandbox",
        "both.host:host, later",
        "new:sandbox",
        f".env:KEY={HOST_KEY}",
    ]
    assert "/sandbox/outside: outside the workspace" in report["left_in_the_sandbox"]
    assert host.run(["tar", "-xOf", report["sandbox_backup"], "sandbox/outside"]).stdout == "sandbox"
    assert agent.sandbox["phase"] == "Stopped"
    assert service(host) == ["enabled", "active"]
    lab.endpoint.reset()
    say_on_host(host, openclaw, "The third word is gannet.")
    assert all(word in last_request(lab) for word in ("pelican.", "heron.", "gannet."))
    assert lab.endpoint.agent_calls[-1].key == HOST_KEY
