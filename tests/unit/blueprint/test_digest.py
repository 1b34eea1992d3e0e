import hashlib
import random

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import bundled_digest, load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.render import render_policy
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.sources import BUNDLED
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of, read_folder
from tests.unit.blueprint.samples import DIGEST, FILES, PRESET, write_files


def test_the_role_pins_the_bundled_blueprint():
    assert digest_of(read_folder(BUNDLED)) == bundled_digest(), "Run `python -m scripts.pin_blueprint`."


def test_the_digest_is_the_documented_listing():
    one, two = (hashlib.sha256(content).hexdigest() for content in (b"1", b"2"))
    listing = f"nemoclaw-blueprint-digest 1\n{one}  a.txt\n{two}  a/b\n"
    assert digest_of({"a/b": b"2", "a.txt": b"1"}) == f"sha256:{hashlib.sha256(listing.encode()).hexdigest()}"


def test_any_change_of_a_name_or_a_byte_changes_the_digest():
    rng = random.Random(3)
    for _ in range(200):
        name, other = rng.sample(list(FILES), 2)
        rest, content = {key: value for key, value in FILES.items() if key != name}, FILES[name]
        at, letter = rng.randrange(len(content)), rng.randrange(len(name))
        flipped = content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]
        for changed in (
            rest,
            {**rest, name: flipped},
            {**rest, name[:letter] + "_" + name[letter + 1 :]: content},
            {**rest, name.upper(): content},
            {**rest, name: FILES[other], other: content},
            {**rest, name: content[:at], other: content[at:] + FILES[other]},
            {**FILES, name + "~": b""},
        ):
            assert digest_of(changed) != DIGEST


@pytest.mark.parametrize("digest", [None, "", "  ", "sha256:", DIGEST[7:], DIGEST[:-1], "sha256:" + "0" * 64])
def test_requirement_24_a_blank_malformed_or_wrong_digest_is_refused(folder, digest):
    with pytest.raises(FleetError, match="nemoclaw blueprint"):
        load_blueprint(str(folder), digest)


@pytest.mark.parametrize("digest", ["", DIGEST])
def test_requirement_24_the_bundled_blueprint_is_verified_too(digest):
    with pytest.raises(FleetError, match="bundled blueprint"):
        load_blueprint(None, digest)


@pytest.mark.parametrize("change", [{"image/Containerfile": b"FROM scratcH\n"}, {"policies/presets/x.yaml": b""}])
def test_requirement_24_one_altered_byte_or_an_extra_preset_is_refused(folder, change):
    write_files(folder, change)
    with pytest.raises(FleetError, match=f"does not match its digest. Pinned: {DIGEST}"):
        load_blueprint(str(folder), DIGEST)


def test_converted_line_ends_are_refused_and_named(folder):
    write_files(folder, {name: content.replace(b"\n", b"\r\n") for name, content in FILES.items()})
    with pytest.raises(FleetError, match="Only its line ends differ"):
        load_blueprint(str(folder), DIGEST)


def test_litter_is_neither_counted_nor_used(folder):
    write_files(folder, {".git/HEAD": b"x", "image/.DS_Store": b"x", "policies/presets/._wiki.yaml": b"x"})
    assert load_blueprint(str(folder), f" {DIGEST.upper()}\n").files == FILES


def test_what_is_applied_is_what_was_verified(folder):
    blueprint = load_blueprint(str(folder), DIGEST)
    write_files(folder, {"policies/presets/wiki.yaml": PRESET.replace("wiki.example", "other.example").encode()})
    [endpoint] = render_policy(blueprint, ["wiki"]).policy["network_policies"]["wiki"]["endpoints"]
    assert endpoint["host"] == "wiki.example.com"
