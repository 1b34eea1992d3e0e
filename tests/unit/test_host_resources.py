"""The host's layout, preflight, settings and release, in a folder of the test's own."""

import hashlib
import io
import os
import socket
import tarfile
import tomllib

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.account import Account
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.host import layout, packaged, packages, preflight, units
from ansible_collections.nemoclaw.fleet.plugins.module_utils.host.layout import Host
from ansible_collections.nemoclaw.fleet.plugins.module_utils.host.release import PROGRAMS, Release
from ansible_collections.nemoclaw.fleet.plugins.module_utils.host.system import Platform
from tests.unit.host_inputs import CHECKS, spec_for


@pytest.fixture
def host_for(tmp_path, monkeypatch):
    """Hosts whose owner has no account yet, and on which only the programs in `tmp_path` are found."""
    monkeypatch.setenv("PATH", str(tmp_path))
    for module in (preflight, packages):
        monkeypatch.setattr(module, "find_program", lambda name: (tmp_path / name).exists() and str(tmp_path / name))

    def make(**inputs):
        folders = {f"{name}_dir": str(tmp_path / name) for name in ("install", "unit", "state")}
        spec = spec_for(**{"user": "no-such-owner", **folders, **inputs})
        return Host(spec, layout.layout(spec))

    return make


def faults(host, *checks, ports=()):
    host.spec["skip_checks"] = [check for check in CHECKS if check not in checks]
    try:
        preflight.preflight(host, {"release", "gateway"}, ports, [])
    except FleetError as error:
        return str(error)
    return ""


def test_root_cannot_be_the_owner(host_for):
    with pytest.raises(FleetError, match="Set openshell_user"):
        host_for(user="root")


def test_requirement_27_owners_share_nothing_and_keep_their_ports(host_for):
    first = host_for(user="no-such-ann")
    first.remember()
    second = host_for(user="no-such-bob")
    second.remember()
    own = ("port", "cli", "gateway_unit", "namespace", "network", "bridge")
    assert all(first.layout[name] != second.layout[name] for name in own)
    assert host_for(user="no-such-ann").layout == first.layout
    assert len(host_for(user="x" * 32).layout["bridge"]) <= 15  # Linux's limit for an interface's name


def test_requirement_27_a_taken_port_is_found_by_binding(host_for):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        assert f"port {port} in use; needed it free for the gateway" in faults(host_for(port=port), "ports")
        assert f"port {port} in use; needed it free for the agent" in faults(host_for(), "ports", ports=[port])
    assert faults(host_for(port=port), "ports") == ""


@pytest.mark.parametrize("change", [{"runtime": "podman"}, {"port": 18000}])
def test_a_change_that_would_lose_the_sandboxes_is_refused(host_for, tmp_path, monkeypatch, change):
    monkeypatch.setattr(layout, "find_account", lambda name: Account(name, 4242, 4242, str(tmp_path)))
    host_for().remember()
    host_for(**change)
    database = tmp_path / packaged.GATEWAY_DATABASE
    database.parent.mkdir(parents=True)
    database.touch()
    with pytest.raises(FleetError, match="sandboxes would be lost"):
        host_for(**change)


def test_requirement_28_low_figures_fail_with_found_and_needed(host_for):
    said = faults(host_for(min_memory_mb=10**8, min_disk_mb=10**10), "memory", "disk")
    assert "MB of swap; needed 100000000 MB" in said
    assert "MB free for /var/lib/docker; needed 10000000000 MB" in said


def test_requirement_23_a_host_without_landlock_is_refused(host_for, monkeypatch):
    monkeypatch.setattr(preflight, "landlock_abi", lambda: -1)
    assert "without Landlock" in faults(host_for(), "landlock")


@pytest.mark.parametrize(
    ("program", "says", "check", "fault"),
    [
        ("docker", "20.10.24", "runtime", "needed docker 26.1 or later"),
        ("docker", "28.0.1", "runtime", ""),
        ("docker", "podman version 5.4.2", "runtime", "Set openshell_runtime to podman"),
        ("podman", "podman version 4.9.3", "runtime", "needed podman 5.0 or later"),
        ("ufw", "Default: deny (incoming), allow (outgoing)", "firewall", "openshell_open_firewall"),
        ("ufw", "Status: inactive", "firewall", ""),
    ],
)
def test_requirement_29_each_fault_has_its_remedy(host_for, tmp_path, monkeypatch, program, says, check, fault):
    monkeypatch.setattr(preflight, "_has_systemd", bool)
    (tmp_path / program).write_text(f"#!/bin/sh\necho '{says}'\n")
    (tmp_path / program).chmod(0o755)
    said = faults(host_for(runtime="podman" if program == "podman" else "docker"), check)
    assert fault in said
    assert bool(said) == bool(fault)


@pytest.mark.parametrize(
    ("distribution", "release", "runtime", "outcome"),
    [
        ("debian", "13", "docker", "docker-cli"),
        ("debian", "", "podman", "catatonit"),
        ("ubuntu", "24.04", "docker", "docker.io"),
        ("fedora", "42", "docker", "moby-engine"),
        ("debian", "12", "docker", "needed debian 13 or later"),
        ("ubuntu", "24.04", "podman", "needed ubuntu 25.04 or later"),
        ("arch", "", "docker", "yourself"),
    ],
)
def test_packages_are_installed_only_where_new_enough(host_for, monkeypatch, distribution, release, runtime, outcome):
    monkeypatch.setattr(Platform, "read", lambda: Platform(distribution, release, "x86_64"))
    assert outcome in (faults(host_for(runtime=runtime), "platform") or packages.packages_for([runtime]))


def test_settings_stay_data_in_gateway_toml(host_for):
    settings = {"default_image": 'a"\n[openshell.gateway]\ndisable_tls = true # é😀\\', "uidmap": ["0:0:1"], "n": 0}
    config = tomllib.loads(units.gateway_config(host_for(driver_settings=settings)))["openshell"]
    assert settings.items() <= config["drivers"]["docker"].items()
    assert config["gateway"].keys() == {"bind_address", "compute_drivers", "log_level"}
    assert config["gateway"]["bind_address"] == "127.0.0.1:17670"


def test_an_adopted_gateways_unit_runs_nothing_as_root(host_for):
    host = host_for()
    assert "=+" in units.gateway_unit(host)
    host.layout["adopted"] = True
    assert "+" not in units.gateway_unit(host)


def test_requirement_12_an_adopted_gateway_keeps_its_names_and_expiring_tokens_are_flagged():
    config = """
        # bind_address = "127.0.0.1:1"
        bind_address='127.0.0.1:8080'\r
        compute_drivers = [
          "docker",
        ]
        network_name = "theirs" # a comment
        ttl_secs = 3600
    """
    names = packaged.Packaged(config, "").names(spec_for())
    assert (names["port"], names["network"], names["namespace"]) == (8080, "theirs", "default")
    assert "expire after 3600 s" in names["warnings"][0]
    assert packaged.Packaged(config, "OPENSHELL_SERVER_PORT=9090\n").names(spec_for())["port"] == 9090
    assert packaged.Packaged(config.replace("3600", "0"), "").names(spec_for())["warnings"] == []


@pytest.fixture
def release_for(host_for, tmp_path):
    def make(version, gateway_says=None, member="{}"):
        checksums = {}
        for program in PROGRAMS:
            said = gateway_says if gateway_says and program == "openshell-gateway" else version
            script = f"#!/bin/sh\necho {program} {said}\n".encode()
            archive = tmp_path / f"{program}-{os.uname().machine}-unknown-linux-gnu.tar.gz"
            with tarfile.open(archive, "w:gz") as tar:
                entry = tarfile.TarInfo(member.format(program))
                entry.size = len(script)
                tar.addfile(entry, io.BytesIO(script))
            checksums[archive.name] = hashlib.sha256(archive.read_bytes()).hexdigest()
        return Release(host_for(version=version, checksums=checksums), tmp_path)

    return make


def test_requirement_25_a_mismatched_set_is_never_installed(release_for):
    old = release_for("0.0.111")
    assert old.converge()[0].action == "create"
    with pytest.raises(FleetError, match=r"says 'openshell-gateway 0\.0\.111', not 0\.0\.112"):
        release_for("0.0.112", gateway_says="0.0.111").converge()
    assert old.plan() is None


def test_a_program_altered_without_changing_its_size_or_time_is_put_back(release_for):
    release = release_for("0.0.111")
    release.converge()
    cli = release.host.bin_dir / "openshell"
    status, content = cli.stat(), cli.read_bytes()
    cli.write_bytes(content.upper())
    os.utime(cli, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert release.converge()[0].before["altered"] == ["openshell"]
    assert cli.read_bytes() == content


def test_an_archives_paths_are_not_followed(release_for, tmp_path):
    release = release_for("0.0.111", member="../../../{}")
    release.converge()
    assert list(tmp_path.rglob("openshell-gateway")) == [release.host.bin_dir / "openshell-gateway"]


def test_an_adopted_gateway_stays_on_its_runtime_when_podman_arrives(monkeypatch):
    monkeypatch.setattr(packaged, "_driver_in_use", lambda: "podman")
    with pytest.raises(FleetError, match="openshell_runtime to podman"):
        packaged.Packaged("", "").names(spec_for())
    assert packaged.Packaged("", "").names(spec_for(), settled=True)["network"] == "openshell-docker"


def test_a_gateway_with_its_database_elsewhere_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert not packaged.state_is_elsewhere()
    (tmp_path / ".config/openshell").mkdir(parents=True)
    (tmp_path / ".config/openshell/gateway.env").write_text("OPENSHELL_DB_URL=sqlite:/srv/gateway.db\n")
    assert packaged.state_is_elsewhere()
