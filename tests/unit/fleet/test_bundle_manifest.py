"""A bundle is used only as it was sealed."""

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.module_utils.records import write_atomically
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.archives import pack
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.bundle import Bundle, blueprint_archive, seal
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.company_spec import blueprint_access
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.spec import open_blueprint

PACKAGE = "packages/debian-13-x86_64/acl.deb"


@pytest.fixture
def digest(tmp_path):
    (tmp_path / PACKAGE).parent.mkdir(parents=True)
    (tmp_path / PACKAGE).write_text("acl")
    return seal(tmp_path)[0]


def test_a_copy_that_gathered_clutter_is_the_same_bundle(tmp_path, digest):
    (tmp_path / "packages/.DS_Store").touch()
    Bundle.open(tmp_path, f" {digest.upper()}\n").verify()
    assert seal(tmp_path) == (digest, False)


@pytest.mark.parametrize("pinned", [None, "", "sha256:", "sha256:" + "0" * 64])
def test_requirement_24_a_bundle_needs_its_own_digest(tmp_path, digest, pinned):
    with pytest.raises(FleetError, match="digest"):
        Bundle.open(tmp_path, pinned)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda package: package.write_text("ACL"), "missing or damaged"),
        (lambda package: package.unlink(), "missing or damaged"),
        (lambda package: package.with_name("extra.deb").touch(), "was added"),
    ],
)
def test_an_altered_missing_or_added_file_is_named(tmp_path, digest, spoil, cause):
    spoil(tmp_path / PACKAGE)
    with pytest.raises(FleetError, match=rf"\.deb (is )?{cause}"):
        Bundle.open(tmp_path, digest).verify()


def test_a_remote_blueprint_is_taken_from_the_bundle(tmp_path):
    blueprint = load_blueprint(None, None)
    inputs = dict.fromkeys(f"blueprint_{name}" for name in ("proxy", "cache", "ca_file", "token"))
    inputs.update(bundle=str(tmp_path), company={"proxy": None, "ca_file": None}, blueprint_digest=blueprint.digest)
    inputs["blueprint"] = f"git+file://{tmp_path}/out-of-reach.git@v1"
    assert not blueprint_access(inputs, str).cache.is_relative_to(tmp_path)
    write_atomically(blueprint_archive(tmp_path, blueprint.digest), pack(blueprint.files))
    assert open_blueprint(inputs, str).files == blueprint.files
