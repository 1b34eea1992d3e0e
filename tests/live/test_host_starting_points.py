"""Hosts that start with nothing, with no network, or with a gateway from OpenShell's packages."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.live.harness import ADMIN, OWNER, SANDBOX_IMAGE, Agent, wait_for
from tests.live.host_tools import builds, certificate, converge, role

# As OpenShell's packages run it: a user unit that makes its certificates and reads the owner's settings.
USER_UNIT = """
[Service]
EnvironmentFile=-%E/openshell/gateway.env
ExecStartPre=openshell-gateway generate-certs --output-dir %S/openshell/tls --server-san host.openshell.internal
ExecStart=/usr/bin/openshell-gateway
[Install]
WantedBy=default.target
"""
OWNERS_CONFIG = """
[openshell]
version = 1
[openshell.gateway]
bind_address = "127.0.0.1:18080"  # moved by its owner
[openshell.drivers.docker]
sandbox_pids_limit = 0
"""


@pytest.fixture(autouse=True)
def no_hosts_left(lab):
    yield
    for host in list(lab.hosts.values()):
        lab.remove_host(host)


def status(host, user):
    return json.loads(host.run("~/.local/bin/openshell status -o json", user).stdout)["status"]


def test_a_bare_host_gets_docker_and_an_owner(lab):
    host = lab.add_host("ws1", "bare", openshell_user="dana")
    assert "openshell_grant_docker" in role(lab).failed().failure
    assert converge(lab, openshell_grant_docker=True)[:4] == ["account", "packages", "daemon", "access"]
    assert status(host, "dana") == "connected"


def test_requirement_26_a_host_with_no_network_installs_from_a_bundle(lab, tmp_path):
    connected = lab.add_host("connected", "bare")
    assert role(lab, entry="bundle", openshell_bundle_dir=tmp_path).succeeded().changed
    assert role(lab, entry="bundle", openshell_bundle_dir=tmp_path).succeeded().changed == []
    assert connected.run("command -v docker", check=False).stdout == ""
    lab.remove_host(connected)
    host = lab.add_host("offline", "bare", openshell_user=ADMIN)
    lab.packages.requests.clear()

    assert "packages" in converge(lab, openshell_mirror=tmp_path)

    assert lab.packages.requests == []
    assert status(host, ADMIN) == "connected"


def unpack(lab, build, folder):
    for archive in Path(lab.variables["openshell_mirror"], f"v{build['openshell_version']}").glob("*.tar.gz"):
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
    return folder


def test_a_supervisor_without_an_archive_comes_from_an_image(lab, tmp_path):
    host, build = lab.add_host(), builds()[0]
    host.put("/var/tmp/openshell-sandbox", unpack(lab, build, tmp_path) / "openshell-sandbox", mode="755")
    image = host.run("tar -C /var/tmp -c openshell-sandbox | docker import -").stdout.strip()
    checksums = {name: value for name, value in build["openshell_checksums"].items() if "sandbox" not in name}
    converge(lab, **{**build, "openshell_checksums": checksums}, openshell_supervisor_image=image)
    host.run(f"cmp /var/tmp/openshell-sandbox /opt/nemoclaw/{OWNER}/bin/openshell-sandbox")
    assert host.run("docker ps --all --quiet").stdout == ""


def test_a_packaged_gateway_is_adopted_with_its_keys_routes_and_sandboxes(lab, tmp_path):
    host = lab.add_host()
    for program in unpack(lab, builds()[0], tmp_path).iterdir():
        host.put(f"/usr/bin/{program.name}", program, mode="755")
    host.put("/usr/lib/systemd/user/openshell-gateway.service", USER_UNIT)
    host.put(f"/home/{OWNER}/.config/openshell/gateway.toml", OWNERS_CONFIG, OWNER)
    host.run(f"loginctl enable-linger {OWNER}")
    host.ssh(
        f"""set -e; exec </dev/null
        systemctl --user enable --now openshell-gateway
        openshell gateway add https://127.0.0.1:18080 --name openshell --local
        until openshell status -o json | grep -q '"connected"'; do sleep 1; done
        openshell provider create --name theirs --type openai --credential OPENAI_API_KEY=their-key \
            --config OPENAI_BASE_URL={lab.endpoint.base_url}
        openshell inference set --provider theirs --model their-model
        openshell sandbox create --name theirs --from {SANDBOX_IMAGE} --detach --no-tty -- sleep infinity
        openshell sandbox exec -n theirs --no-tty -- sh -c 'echo kept >/sandbox/note'""",
        OWNER,
    )
    theirs = Agent(host, "theirs", "default")
    theirs.cli = ["/usr/bin/openshell", "-g", "openshell"]

    def belongings():
        return certificate(host), theirs.document("provider", "list"), theirs.openshell("inference", "get").stdout

    before, sandbox = belongings(), theirs.sandbox["id"]
    assert "openshell_runtime to docker" in role(lab, openshell_runtime="podman").failed().failure

    assert converge(lab) == ["release", "adoption", "registration", "gateway"]
    lab.onboard().succeeded()
    host.run("systemctl restart docker")
    host.reboot()

    wait_for(lambda: theirs.run("cat /sandbox/note", check=False).stdout.strip() == "kept", "their sandbox")
    assert (belongings(), theirs.sandbox["id"]) == (before, sandbox)
    lab.endpoint.reset()
    theirs.run("""curl -s https://inference.local/v1/chat/completions --json '{"messages": []}'""")
    assert ("their-key", "their-model") in [(call.key, call.model) for call in lab.endpoint.calls]
    assert host.get(f"/home/{OWNER}/.config/openshell/gateway.toml") == OWNERS_CONFIG
    assert converge(lab) == []
