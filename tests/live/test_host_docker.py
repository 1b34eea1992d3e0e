"""The role openshell alone, on a host that has Docker. The tests build on each other, in order."""

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from tests.live.harness import ADMIN, OWNER, wait_for
from tests.live.harness.cache import PROJECT
from tests.live.harness.servers import file_from
from tests.live.host_tools import Proxy, certificate, converge, gateway_run, role

DEFAULTS = yaml.safe_load((PROJECT / "roles/openshell/defaults/main.yml").read_text())
RELEASES = urlsplit(DEFAULTS["openshell_mirror"]).path
CREDENTIALS = "it-dept:p@ss/w%rd canary"


def release_server(lab, tls=False):
    """The mirror, under the path that the makers' releases have."""
    mirror = Path(lab.variables["openshell_mirror"])
    return lab.serve(lambda request: file_from(mirror, request.path.removeprefix(RELEASES)), tls=tls)


def test_requirement_28_29_preflight_lists_every_fault_before_any_download(lab, host, tmp_path):
    server = release_server(lab)
    host.run("systemd-run --unit holder --uid admin python3 -m http.server --bind 127.0.0.1 17670 && sleep 1")
    failure = (
        role(
            lab,
            openshell_user="newcomer",
            openshell_min_memory_mb=10**7,
            openshell_min_disk_mb=10**9,
            openshell_proxy="http://proxy.elsewhere.test:3128",
            openshell_proxy_sandboxes=False,
            openshell_mirror=server.url + RELEASES,
            openshell_cache_dir=tmp_path,
        )
        .failed()
        .failure
    )
    assert host.run("systemctl is-active holder && systemctl stop holder").stdout.strip() == "active"
    faults = dict(line[2:].split(": ", 1) for line in failure.splitlines() if line.startswith("- "))
    assert faults.keys() == {"memory", "disk", "ports", "dns", "access"}
    assert all(text.startswith("found ") and "; needed " in text for text in faults.values())
    assert "/var/lib/docker" in faults["disk"]
    assert "openshell_grant_docker" in faults["access"]
    assert server.requests == []
    assert host.run("getent passwd newcomer; ls -d /opt/nemoclaw /var/lib/nemoclaw", check=False).stdout == ""


def test_requirement_29_a_firewall_that_blocks_containers_is_found_and_left_alone(lab, host):
    host.run("iptables --append INPUT --in-interface nc-+ --jump REJECT")
    rules = host.run("iptables --list-rules INPUT").stdout
    for _ in range(2):
        failure = role(lab).failed().failure
        assert "firewall: found no connection" in failure
        assert "openshell_open_firewall" in failure
    assert host.run("iptables --list-rules INPUT").stdout == rules
    assert not host.path("/opt/nemoclaw").exists()
    host.run("iptables --flush INPUT")


def test_the_default_version_asks_for_the_releases_own_names_and_holds_them_to_the_pins(lab, host, tmp_path):
    server = lab.serve("not the release")
    with lab.without("openshell_version"), lab.without("openshell_checksums"):
        failure = role(lab, openshell_mirror=server.url + RELEASES, openshell_cache_dir=tmp_path).failed().failure
    asset = f"openshell-{os.uname().machine}-unknown-linux-musl.tar.gz"
    assert [request.path for request in server.requests] == [f"/NVIDIA/OpenShell/releases/download/v0.0.116/{asset}"]
    assert "is expected. Nothing was installed" in failure
    assert not host.path("/opt/nemoclaw").exists()


def test_requirement_26_two_hosts_cost_one_download_through_a_proxy_with_a_private_ca(lab, host, tmp_path):
    second, server, proxy = lab.add_host("ws2"), release_server(lab, tls=True), Proxy(lab, CREDENTIALS)
    second.run("iptables --append INPUT --in-interface nc-+ --jump REJECT")
    second.variables["openshell_open_firewall"] = True
    company = {
        "openshell_mirror": server.url + RELEASES,
        "openshell_cache_dir": tmp_path,
        "openshell_ca_file": lab.ca,
        "openshell_proxy": proxy.url,
        "openshell_proxy_credentials": CREDENTIALS,
    }
    assert "openshell_runtime to podman" in role(lab, **company).failed().failure
    company["openshell_proxy_sandboxes"] = False

    run = role(lab, "-vvv", "--diff", **company).succeeded()

    version = lab.variables["openshell_version"]
    expected = [f"{RELEASES}/v{version}/{name}" for name in lab.variables["openshell_checksums"]]
    assert sorted(request.path for request in server.requests) == sorted(expected)
    assert set(proxy.targets) == {f"{lab.address}:{server.port}"}
    assert "canary" not in run.output + "".join(run.ssh_commands)
    assert host.run("grep -rl canary /opt/nemoclaw /var/lib/nemoclaw /etc/systemd", OWNER, check=False).stdout == ""
    assert "--dport 17670 -j ACCEPT" in second.run("iptables --list-rules INPUT").stdout
    lab.remove_host(second)

    endpoint = lab.serve(lambda _: (200, "application/json", "{}"), tls=True)
    host.run(
        f"""~/.local/bin/openshell provider create --name p --type openai --credential OPENAI_API_KEY=k \
                --config OPENAI_BASE_URL={endpoint.url}/v1
            ~/.local/bin/openshell inference set --provider p --model m""",
        OWNER,
    )
    assert set(proxy.targets) == {f"{lab.address}:{server.port}", f"{lab.address}:{endpoint.port}"}
    assert converge(lab, **{**company, "openshell_proxy_credentials": "it-dept:another"}) == ["gateway"]
    assert converge(lab) == ["gateway"]


def test_requirement_28_a_converged_host_costs_one_call_and_needs_no_room(lab, host):
    run = role(lab, openshell_min_memory_mb=10**7, openshell_min_disk_mb=10**9).succeeded()
    assert (run.changed, run.module_calls) == ([], 1)
    pid = host.run(f"systemctl show --value --property MainPID nemoclaw-gateway-{OWNER}").stdout.strip()
    assert "OPENSHELL_TELEMETRY_ENABLED=false" in host.get(f"/proc/{pid}/environ").split("\0")
    assert host.run(f"stat --format %U /proc/{pid}").stdout.strip() == OWNER


def test_requirement_12_a_new_setting_keeps_the_certificates(lab, host):
    before = certificate(host)
    lab.variables["openshell_driver_settings"] = {"sandbox_pids_limit": 0, "image_pull_policy": "Never"}
    assert converge(lab, openshell_min_disk_mb=10**9) == ["gateway"]
    assert certificate(host) == before


def test_a_setting_that_the_gateway_refuses_fails_until_it_is_taken_back(lab, host):
    for _ in range(2):
        assert "no_such_key" in role(lab, openshell_driver_settings={"no_such_key": 1}).failed().failure
    assert converge(lab) == ["gateway"]


@pytest.mark.parametrize(
    ("damage", "steps"),
    [
        ("systemctl stop docker.socket docker", ["daemon", "gateway"]),
        (f"echo x >>/opt/nemoclaw/{OWNER}/bin/openshell", ["release", "gateway"]),
        (f"sed -i s/false/true/ /opt/nemoclaw/{OWNER}/gateway.env", ["gateway"]),
        (f"rm -r /home/{OWNER}/.config/openshell", ["registration"]),
        (f"rm -r /home/{OWNER}/.local/state/openshell/tls", ["certificates", "registration", "gateway"]),
        (f"docker network rm nemoclaw-{OWNER}", ["network", "gateway"]),
        (f"nft delete table inet nemoclaw-gateway-{OWNER}", ["ports"]),
        (f"touch /opt/nemoclaw/{OWNER}/bin/*", []),
    ],
)
def test_drift_is_named_and_repaired(lab, host, damage, steps):
    host.run(damage)
    assert converge(lab) == steps
    assert json.loads(host.run("~/.local/bin/openshell status -o json", OWNER).stdout)["status"] == "connected"


def test_the_ports_stay_closed_whatever_happens_to_the_hosts_firewall(lab, host):
    before = gateway_run(host)
    for action in ("start", "reload", "restart", "stop"):
        host.run(f"systemctl {action} nftables")
        wait_for(lambda: f"nemoclaw-gateway-{OWNER}" in host.run("nft list tables").stdout, f"our table after {action}")
    assert gateway_run(host) == before
    host.run("systemctl restart docker")  # The flushes took Docker's own rules too.


def test_requirement_29_dockers_other_settings_survive_an_edit(lab, host):
    host.put("/etc/docker/daemon.json", '{"log-opts": {"max-size": "5m"}, "labels": ["site=x"]}')
    assert "as they were" in role(lab, openshell_docker_settings={"no-such": 1}).failed().failure
    assert converge(lab, openshell_docker_settings={"log-opts": {"max-file": "3"}}) == ["daemon", "gateway"]
    expected = {"log-opts": {"max-size": "5m", "max-file": "3"}, "labels": ["site=x"]}
    assert json.loads(host.get("/etc/docker/daemon.json")) == expected


def test_requirement_27_a_second_owner_leaves_the_first_alone(lab, host):
    before = certificate(host), gateway_run(host)
    assert f"kept for the gateway of {OWNER}" in role(lab, openshell_user=ADMIN, openshell_port=17670).failed().failure
    with lab.without("openshell_user"):
        assert "access" in converge(lab)
    # Over the SSH connection that was open before the account joined the group.
    lab.tasks([{"ansible.builtin.command": "docker ps"}], user=ADMIN).succeeded()
    assert "17671" in host.run("~/.local/bin/openshell status -o json", ADMIN).stdout
    assert certificate(host, ADMIN) != before[0]
    assert (certificate(host), gateway_run(host)) == before
    assert converge(lab) == []
