"""What decides an image's name, and what its build is given."""

import hashlib
from types import SimpleNamespace

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.agent.registry_access import registry_of
from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.image_shelf import Shelf
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.image_spec import (
    check_keeps_no_proxy,
    resolve_image,
    trusting,
)

BLUEPRINT = load_blueprint(None, None)
BASE_DIGEST = BLUEPRINT.image_files["Containerfile"].decode().partition("@sha256:")[2][:64]
PINNED = f"registry.example.com/agent@sha256:{'ab' * 32}"


def image(**inputs):
    nothing = {"image": None, "image_build_args": {}, "image_packages": [], "image_registry": None, "bundle": None}
    return resolve_image(BLUEPRINT, {**nothing, **inputs})


@pytest.mark.parametrize(
    "inputs",
    [
        {"image_build_args": {"http_proxy": "http://proxy:3128", "NO_PROXY": "x", "NPM_REGISTRY": "https://npm.test"}},
        {"image_build_args": {"BASE_IMAGE": f"mirror.example.com/node@sha256:{BASE_DIGEST}", "EXTRA_PACKAGES": ""}},
        {"image_registry": "https://registry.example.com:5000/team/agents/"},
    ],
)
def test_where_things_come_from_is_no_part_of_the_image(inputs):
    assert image(**inputs) == image()


def test_what_goes_into_the_image_is():
    variants = [{}, {"image_packages": ["jq"]}, {"image_build_args": {"BASE_IMAGE": PINNED}}]
    assert len({image(**inputs)["reference"] for inputs in variants}) == len(variants)
    assert image(image_packages=["jq", "g++", "jq"]) == image(image_packages=["g++ jq"])


def test_a_bundle_renames_only_an_image_that_is_known_by_its_digest():
    assert image(bundle="b")["reference"] == image()["reference"]
    assert image(bundle="b", image="agent:1")["reference"] == "agent:1"
    assert image(bundle="b", image=PINNED)["reference"] == f"localhost/nemoclaw-sandbox:{'ab' * 10}"


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"image_build_args": {"https_proxy": "it:canary@proxy:3128"}}, "holds a login"),
        ({"image_build_args": {"NPM_REGISTRY": "https://it:canary@npm.test"}}, "holds a login"),
        ({"image_packages": ["jq;reboot"]}, "List Debian packages"),
        ({"image_packages": ["curl-"]}, "List Debian packages"),  # apt would remove it
        ({"image_packages": ["jq"], "image": PINNED}, "cannot be added"),
        ({"image_registry": "team/agents"}, "registry's host"),  # it would be pushed to Docker Hub
        ({"image_registry": "it:canary@registry.test/agents"}, "registry's host"),
        ({"image": "--privileged"}, "NAME@sha256"),
    ],
)
def test_bad_input_is_refused_with_its_cause(inputs, cause):
    with pytest.raises(FleetError, match=cause) as refusal:
        image(**inputs)
    assert "canary" not in str(refusal.value)


def test_every_stage_of_a_build_trusts_the_ca():
    steps = b"FROM --platform=linux/amd64 a AS one\r\nRUN python3 <<END\nfrom x import y\nEND\nfrom one\nRUN true\n"
    files = trusting({"Containerfile": steps}, "PEM")
    assert files["Containerfile"].count(b"\nCOPY nemoclaw-build ") == 2
    assert b"from x import y\nEND" in files["Containerfile"]


def test_registries_are_told_from_accounts():
    names = ["node:24", "team/agent", "localhost/a", "r.test:5000/a/b"]
    assert [registry_of(name) for name in names] == ["docker.io", "docker.io", "localhost", "r.test:5000"]


def test_an_archive_is_kept_only_if_whole_and_only_for_its_architecture(tmp_path):
    shelf, checksum = Shelf(tmp_path, "agent:1", "x86_64"), hashlib.sha256(b"image").hexdigest()
    with pytest.raises(FleetError, match="damaged"):
        shelf.store(lambda draft: draft.write_bytes(b"ima"), checksum, "desk")
    assert list(tmp_path.iterdir()) == []
    shelf.store(lambda draft: draft.write_bytes(b"image"), checksum, "desk")
    assert shelf.find()["sha256"] == checksum
    assert (bool(shelf.find("desk")), shelf.find("trusted")) == (True, {})
    assert Shelf(tmp_path, "agent:1", "aarch64").find() == {}
    shelf.archive.write_bytes(b"other")
    assert shelf.find() == {}


@pytest.mark.parametrize("line", [b"ARG https_proxy", b"ENV A=1 \\\n  PROXY=${HTTP_PROXY}"])
def test_a_containerfile_that_would_keep_the_proxys_password_is_refused(line):
    check_keeps_no_proxy(BLUEPRINT)
    with pytest.raises(FleetError, match="password"):
        check_keeps_no_proxy(SimpleNamespace(label="ours", image_files={"Containerfile": b"FROM a\n" + line}))
