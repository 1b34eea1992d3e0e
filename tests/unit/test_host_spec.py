"""The variables of the role openshell, as the controller checks them."""

import json
import ssl
from pathlib import Path

import pytest
import requests

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.host.release import assets
from tests.unit.host_inputs import spec_for

PROXY = {"proxy": "http://proxy.test:3128", "runtime": "podman"}
SUM = "ab" * 32


def test_the_default_version_is_pinned_on_both_architectures():
    spec = spec_for()
    assert assets(spec, "x86_64")["openshell-sandbox"] == "openshell-sandbox-x86_64-unknown-linux-musl.tar.gz"
    assert assets(spec, "aarch64").keys() == {"openshell", "openshell-gateway"}
    assert "@sha256:" in spec["supervisor_image"]


def test_a_given_checksum_replaces_the_pin_for_that_program():
    name = "openshell-sandbox-x86_64-unknown-linux-gnu.tar.gz"
    assert assets(spec_for(checksums={name: SUM}), "x86_64")["openshell-sandbox"] == name


def test_requirement_25_every_part_needs_a_checksum():
    spec = spec_for(version="0.0.111", checksums={"openshell-x86_64-unknown-linux-musl.tar.gz": SUM})
    with pytest.raises(FleetError, match=r"openshell-gateway-x86_64.*openshell-sandbox-x86_64"):
        assets(spec, "x86_64")


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"version": "0.0.110"}, "0.0.111 to 0.0.116"),
        ({"version": "0.1.11"}, "no inference routes"),
        ({"version": "0.0.117-dev.1"}, "not supported"),
        ({"version": "latest"}, "not an OpenShell version"),
        ({"version": "0.0.112-dev.7"}, "Set openshell_checksums"),
        ({"checksums": {"a.tar.gz": ""}}, "Give its SHA-256"),
        ({"checksums": {"a.tar.gz": None}}, "Give its SHA-256"),
        ({"user": "a b"}, "cannot be the owner"),
        ({"user": "../x"}, "cannot be the owner"),
        ({"runtime": "lxc"}, "one of: docker, podman"),
        ({"port": 80}, "1024 to 65535"),
        ({"grant_docker": "maybe"}, "openshell_grant_docker.*not a valid boolean"),
        ({"install_dir": "opt"}, "absolute path"),
        ({"skip_checks": ["access"]}, "openshell_skip_checks must be one or more of"),
        ({"supervisor_image": "registry.test/supervisor:latest"}, "A tag can move"),
        ({"driver_settings": {"network_name": "x"}}, "sets network_name itself"),
        ({"driver_settings": {"a]\n[b": 1}}, "cannot hold"),
        ({"ca_file": "/no/such/file"}, "CA file /no/such/file"),
        ({"proxy": "http://proxy.test:3128"}, "openshell_runtime to podman"),
        ({**PROXY, "proxy": "proxy.test"}, "http://HOST:PORT"),
        ({**PROXY, "no_proxy": ['a"b']}, "openshell_no_proxy"),
        ({**PROXY, "proxy": "http://me:canary@proxy.test:3128"}, "openshell_proxy_credentials"),
        ({**PROXY, "proxy_credentials": "canary"}, "user:password"),
        ({"docker_settings": {"proxies": {"https-proxy": "http://me:canary@proxy.test"}}}, "holds a password"),
    ],
)
def test_bad_input_is_refused_with_the_next_step(inputs, message):
    with pytest.raises(FleetError, match=message) as refusal:
        spec_for(**inputs)
    assert "canary" not in str(refusal.value)


def test_values_as_people_type_them_mean_the_same():
    typed = spec_for(
        version=" v0.0.116",
        runtime="Podman",
        port="18000",
        grant_docker="no",
        checksums={"a.tar.gz": f"sha256:{SUM.upper()}\n"},
        install_dir="/opt/nemoclaw/",
        proxy="http://proxy.test:3128/",
        no_proxy="a.test, b.test,",
    )
    assert typed == spec_for(**PROXY, port=18000, checksums={"a.tar.gz": SUM}, no_proxy=["a.test", "b.test"])


def test_requirement_26_the_spec_notices_a_new_password_without_holding_it():
    first, second = (spec_for(**PROXY, proxy_credentials=f"me:canary{n}") for n in (1, 2))
    assert first != second
    assert "canary" not in json.dumps(first)
    assert {"localhost", "127.0.0.1", "host.openshell.internal"} <= set(first["no_proxy"])


def test_only_certificates_leave_the_controller(tmp_path):
    bundle = Path(requests.utils.DEFAULT_CA_BUNDLE_PATH).read_text()
    pem = bundle[bundle.index(ssl.PEM_HEADER) : bundle.index(ssl.PEM_FOOTER)] + ssl.PEM_FOOTER + "\n"
    key = "-----BEGIN PRIVATE KEY-----\ncanary\n-----END PRIVATE KEY-----\n"
    (tmp_path / "ca.pem").write_text(f"\ufeff{key}{pem}", newline="\r\n")
    assert spec_for(ca_file=str(tmp_path / "ca.pem"))["ca"] == pem
