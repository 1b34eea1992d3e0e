"""A bare host behind a proxy gets rootless Podman and a new owner. The tests build on each other, in order."""

import uuid

import pytest
import yaml

from tests.live.harness import Agent
from tests.live.host_tools import (
    Proxy,
    assert_comes_back,
    builds,
    converge,
    load_sandbox_image,
    ports_that_answer,
)

OWNER = "pat"
MARKER = uuid.uuid4().hex
CREDENTIALS = "it-dept:p@ss canary"


@pytest.fixture(scope="module")
def proxy(lab):
    return Proxy(lab, CREDENTIALS)


@pytest.fixture(scope="module")
def site(lab):
    return lab.serve("Hello from the company.", tls=True)


@pytest.fixture(scope="module")
def agent(lab, proxy, site):
    host = lab.add_host("ws1", "bare")
    lab.variables.update(
        builds()[0],
        openshell_user=OWNER,
        openshell_runtime="podman",
        openshell_proxy=proxy.url,
        openshell_proxy_credentials=CREDENTIALS,
        nemoclaw_no_proxy=[lab.address],
        openshell_ca_file=str(lab.ca),
    )
    assert converge(lab)[:4] == ["account", "packages", "access", "podman"]
    load_sandbox_image(lab, host, OWNER, "podman")
    rule = {"endpoints": [{"host": "wiki.lab.test", "port": site.port}], "binaries": [{"path": "/usr/bin/curl"}]}
    preset = lab.folder / "wiki.yaml"
    preset.write_text(yaml.safe_dump({"preset": {"name": "wiki"}, "network_policies": {"wiki": rule}}))
    lab.variables["nemoclaw_presets"] = [str(preset)]
    lab.onboard().succeeded()
    agent = Agent(host, owner=OWNER)
    agent.run(f"echo {MARKER} >/sandbox/marker && sync")
    return agent


def test_the_owner_gets_no_power_over_the_host_and_a_second_run_is_quiet(lab, agent):
    assert agent.host.run("id --name --groups", OWNER).stdout.split() == [OWNER]
    run = lab.onboard().succeeded()
    assert (run.changed, run.module_calls) == ([], 1)


def test_requirement_26_packages_and_a_presets_traffic_pass_through_the_proxy(lab, agent, proxy, site):
    assert agent.fetch(f"https://wiki.lab.test:{site.port}/") == "Hello from the company."
    assert {f"{lab.address}:{lab.packages.port}", f"{lab.address}:{site.port}"} <= set(proxy.targets)
    assert all(target.startswith(f"{lab.address}:") for target in proxy.targets)


def test_the_agent_cannot_read_the_proxys_password(agent):
    search = "env; cat /proc/*/environ /proc/*/cmdline; grep -rs canary /etc /run /sandbox /tmp /var/log"
    seen = agent.run(search, check=False).stdout
    assert "HOME=" in seen
    assert "p@ss" not in seen
    assert "p%40ss" not in seen


def test_the_published_port_does_not_answer_another_host_and_the_owners_own_does(lab, agent):
    host, neighbour = agent.host, lab.add_host("neighbour", "bare")
    try:
        assert "rootlessport" in host.run("ss -ltnp").stdout
        host.run(f"systemd-run --unit own --uid {OWNER} python3 -m http.server --directory /srv 40000 && sleep 1")
        assert ports_that_answer(host, neighbour) == {22, 40000}
        host.run(f"systemctl stop own; systemctl kill --kill-whom main --signal KILL nemoclaw-podman-{OWNER}; sleep 4")
        assert_comes_back(agent, MARKER)
        assert ports_that_answer(host, neighbour) == {22}
    finally:
        lab.remove_host(neighbour)


def power_cut(host):
    host.power_cut()
    host.boot()


EVENTS = {
    "reboot": lambda host: host.reboot(),
    "power cut": power_cut,
    "start with no default route": lambda host: host.run(
        f"ip route delete default && systemctl restart nemoclaw-gateway-{OWNER}"
    ),
    "logout": lambda host: host.ssh("true", OWNER),
    "podman restart": lambda host: host.run(f"systemctl restart nemoclaw-podman-{OWNER}"),
    "gateway crash": lambda host: host.run(f"systemctl kill --kill-whom main --signal KILL nemoclaw-gateway-{OWNER}"),
}


@pytest.mark.parametrize("event", EVENTS)
def test_requirement_11_the_agent_comes_back_by_itself(agent, event):
    EVENTS[event](agent.host)
    agent.host.run("sleep 3")
    assert_comes_back(agent, MARKER)


def test_requirement_25_an_upgrade_reaches_the_sandboxs_supervisor(lab, agent):
    new = builds()[1]
    lab.onboard(**new).succeeded()
    asked = "podman exec --latest --user 0 /proc/1/exe --version"
    assert new["openshell_version"] in agent.host.run(asked, OWNER).stdout
    assert_comes_back(agent, MARKER)
