import os

import pytest
import yaml
from click.testing import CliRunner

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from nemoclaw.commands.blueprint import blueprint
from nemoclaw.commands.policy_render import render
from tests.unit.blueprint.samples import DIGEST, FILES, MANIFEST, PRESET, write_files


@pytest.fixture(autouse=True)
def _work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).stdout


def test_from_init_to_a_pinned_archive(tmp_path):
    run(blueprint, "init", "mine")
    (tmp_path / "mine/policies/presets/wiki.yaml").write_text(PRESET)
    assert "Blueprint 0.1.0 can be used" in run(blueprint, "check", "mine")
    digest = run(blueprint, "pack", "mine").strip()
    assert run(blueprint, "digest", "mine") == f"{digest}\n"
    policy = yaml.safe_load(run(render, "--blueprint", "mine-0.1.0.tar.gz", "--digest", digest, "--preset", "wiki"))
    assert list(policy["network_policies"]) == ["wiki"]
    with pytest.raises(FleetError, match="missing or blank"):
        run(render, "--blueprint", "mine")


def test_init_overwrites_nothing(folder):
    with pytest.raises(FleetError, match="not empty"):
        run(blueprint, "init", folder)
    assert run(blueprint, "digest", folder) == f"{DIGEST}\n"


def test_pack_depends_only_on_names_and_bytes(folder, tmp_path):
    twin = write_files(tmp_path / "twin", dict(reversed(FILES.items())))
    os.utime(twin / "blueprint.yaml", (1, 1))
    (twin / "image/Containerfile").chmod(0o700)
    run(blueprint, "pack", folder)
    run(blueprint, "pack", twin)
    archive = (tmp_path / "site-1.2.0.tar.gz").read_bytes()
    assert archive == (tmp_path / "twin-1.2.0.tar.gz").read_bytes()
    assert archive[4:8] == bytes(4)  # gzip's time stamp


def test_pack_neither_replaces_a_release_nor_writes_into_the_blueprint(folder):
    run(blueprint, "pack", folder)
    (folder / "extra").write_text("x")
    with pytest.raises(FleetError, match="exists, with other content"):
        run(blueprint, "pack", folder)
    with pytest.raises(FleetError, match="inside the blueprint"):
        run(blueprint, "pack", folder, "--output", folder / "out.tar.gz")


def test_check_lists_the_faults_of_all_presets_once_each(folder):
    write_files(folder, {f"policies/presets/{name}.yaml": PRESET.replace("443", "x").encode() for name in "ab"})
    with pytest.raises(FleetError) as refusal:
        run(blueprint, "check", "site")
    assert [problem.split(": ")[0] for problem in refusal.value.problems] == [
        "site/policies/presets/a.yaml:7",
        "site/policies/presets/b.yaml:7",
    ]


def test_diff_reads_as_access_gained_and_lost_and_flags_an_unchanged_version(folder, tmp_path):
    new = write_files(tmp_path / "new", {**FILES, "policies/presets/wiki.yaml": PRESET.replace("GET", "PUT").encode()})
    with pytest.raises(FleetError, match=r"version is still 1\.2\.0"):
        run(blueprint, "diff", folder, new)
    (new / "blueprint.yaml").write_text(MANIFEST.replace("1.2.0", "1.3.0").replace("small", "large"))
    assert run(blueprint, "diff", folder, new).splitlines()[3:] == [
        "Access with the preset wiki",
        "- network: /usr/bin/curl may send GET /pages/** to wiki.example.com:443 (allow_encoded_slash=true)",
        "+ network: /usr/bin/curl may send PUT /pages/** to wiki.example.com:443 (allow_encoded_slash=true)",
        "",
        "Settings",
        '- inference.profiles.default.model: "small"',
        '+ inference.profiles.default.model: "large"',
        "",
        "Files",
        "~ blueprint.yaml",
        "~ policies/presets/wiki.yaml",
    ]
    assert run(blueprint, "diff", folder, folder).endswith("Nothing changes.\n")
