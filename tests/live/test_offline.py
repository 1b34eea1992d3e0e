"""A bare host that can speak nothing but SSH is onboarded from a bundle."""

import re
import subprocess

import pytest

from tests.live.harness import REPLY, SANDBOX_IMAGE

MODEL_PORT = 8000


@pytest.fixture(scope="module")
def bundle(lab):
    connected, folder = lab.add_host("connected"), lab.folder / "bundle"
    made = lab.playbook("playbooks/bundle.yml", extra_vars={"nemoclaw_bundle": folder}).succeeded()
    lab.remove_host(connected)
    carried = folder.rename(lab.folder / "usb stick")
    digest = re.search(r"nemoclaw_bundle_digest\W+(sha256:\w+)", made.output)[1]
    lab.variables.update(nemoclaw_bundle=str(carried), nemoclaw_bundle_digest=digest, nemoclaw_image=SANDBOX_IMAGE)
    lab.variables["openshell_mirror"] = lab.serve(lambda _: (404, "text/plain", "The site is offline.")).url
    return carried


@pytest.fixture(scope="module")
def host(lab, bundle):
    """Its model is on its own loopback, which an SSH tunnel leads to the lab's endpoint."""
    host = lab.add_host("offline", "bare", openshell_grant_docker=True)
    host.run("ip rule add priority 1 ipproto tcp sport 22 lookup main")
    host.run(f"ip rule add priority 2 to {lab.subnet}.0/24 unreachable && ip route delete default")
    host.variables["nemoclaw_endpoint"] = f"http://127.0.0.1:{MODEL_PORT}/v1"
    forward = f"-NR127.0.0.1:{MODEL_PORT}:{lab.address}:{lab.endpoint.port}"
    with subprocess.Popen([*host.ssh_command(), forward], stdin=subprocess.DEVNULL) as tunnel:
        yield host
        tunnel.kill()


def test_a_damaged_bundle_is_refused_before_any_change(lab, bundle, host):
    package = next(bundle.glob("packages/*/*.deb"))
    content = package.read_bytes()
    package.write_bytes(content + b"\0")
    run = lab.onboard()
    package.write_bytes(content)
    assert f"{package} is missing or damaged" in run.failed().failure
    assert run.changed == []


def test_requirement_26_a_host_with_no_route_but_ssh_is_onboarded_with_no_download(lab, host):
    knock = f"import socket; socket.create_connection(('{lab.address}', {lab.packages.port}), 3)"
    assert "unreachable" in host.run(["python3", "-c", knock], check=False).stderr
    lab.packages.requests.clear()
    assert REPLY in lab.playbook("onboard.yml", timeout=2000).succeeded().output
    assert lab.packages.requests == []
    again = lab.onboard().succeeded()
    assert (again.changed, again.module_calls) == ([], 1)
