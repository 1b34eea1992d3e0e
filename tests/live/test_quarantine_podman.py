"""Under rootless Podman the log and the container's network belong to the owner, so both take another path."""

from tests.live.day_two import make_idle, operate
from tests.live.harness import OWNER, Agent
from tests.live.host_tools import load_sandbox_image, role


def test_audit_and_quarantine_under_podman(lab):
    host = lab.add_host("ws1", "bare", openshell_runtime="podman")
    role(lab).succeeded()
    load_sandbox_image(lab, host, OWNER, "podman")
    make_idle(host, "podman", OWNER)
    lab.onboard().succeeded()
    agent = Agent(host)
    agent.fetch("http://secret.lab.test/")

    operate(lab, "quarantine").succeeded()

    assert host.run("podman ps --quiet", OWNER).stdout == ""
    (contact,) = operate(lab, "audit", nemoclaw_destination="secret.lab.test").succeeded().report["contacts"]
    assert contact["verdict"] == "denied"
    assert agent.openshell("sandbox", "start", agent.name, check=False).returncode != 0
    assert host.run("pgrep --full '^/usr/local/bin/node'", check=False).returncode != 0

    operate(lab, "quarantine", nemoclaw_lift=agent.name).succeeded()

    agent.wait_until_ready()
