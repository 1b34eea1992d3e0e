import json

import jsonschema
import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.model import ModelSettings, Profile
from scripts.schemas import FOLDER, schema_files
from tests.unit.blueprint.samples import MANIFEST, PRESET, blueprint_with


def with_manifest(text):
    return blueprint_with({"blueprint.yaml": text})


def test_profiles_and_model_settings_of_the_bundled_blueprint():
    bundled = load_blueprint(None, None)
    default = bundled.profile("default")
    assert (default.provider_type, default.credential_env) == ("nvidia", "NVIDIA_API_KEY")
    assert bundled.profile("compatible") == Profile(
        "compatible", "openai", credential_env="COMPATIBLE_API_KEY", timeout_secs=180
    )
    assert bundled.model_settings(default.model) == ModelSettings(
        tool_search=False, extra_body={"chat_template_kwargs": {"force_nonempty_content": True}}
    )
    assert bundled.model_settings("unknown") == ModelSettings()
    with pytest.raises(FleetError, match="one of: default, ncp, nim-local, vllm, ollama, compatible, openai"):
        bundled.profile("defualt")


@pytest.mark.parametrize("version", ["0.0.111", "0.0.112-dev.7+g2f7fb6559", "0.0.116", "0.0.110", "0.0.117-dev.1"])
def test_openshell_outside_the_bounds_needs_the_override(version):
    blueprint = blueprint_with()
    blueprint.check_versions(version, override=True)
    if version in ("0.0.110", "0.0.117-dev.1"):
        with pytest.raises(FleetError, match=rf"0.0.111 to 0.0.116, not {version}.*nemoclaw_ignore_version_bounds"):
            blueprint.check_versions(version, override=False)
    else:
        blueprint.check_versions(version, override=False)


def test_the_lockfiles_openclaw_is_held_to_the_bounds():
    lockfile = json.dumps({"packages": {"node_modules/openclaw": {"version": "2026.9.6"}}})
    manifest = MANIFEST + "min_openclaw_version: 2026.10.1"
    with pytest.raises(FleetError, match=r"OpenClaw 2026.10.1 or newer, not 2026.9.6"):
        blueprint_with({"blueprint.yaml": manifest, "image/package-lock.json": lockfile}).check_versions(
            "0.0.116", False
        )


def test_requirement_24_an_image_must_be_pinned():
    pinned = "registry.example.com/agent@sha256:" + "a" * 64
    assert with_manifest(f"{MANIFEST}  sandbox: {{image: '{pinned}'}}").image == pinned
    assert blueprint_with().image is None
    with pytest.raises(FleetError, match=r"blueprint.yaml:9: the image 'agent:latest' is not pinned"):
        _ = with_manifest(f"{MANIFEST}  sandbox: {{image: 'agent:latest'}}").image


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("format: 1", "format: 2", ":1: format"),
        ("1.2.0", "1.10", ":2: version: '1.10' is not a version"),
        ("min_openshell_version", "min_openshel_version", ":3: .* Did you mean `min_openshell_version`"),
        ("0.0.116", "latest", ":4: max_openshell_version"),
        ("https://", "https://me:secret@", ":8: .*endpoint: is not a plain URL"),
        ("model: small", "credential_env: nvapi-secret", ":8: .* never the key itself"),
        ("model: small", "credential_env: AWS_SECRET_ACCESS_KEY", ":8: .* ends in _API_KEY"),
        ("components:", "components:\n  sandbox: {name: My_Agent}", ":6: components.sandbox.name"),
    ],
)
def test_a_faulty_manifest_is_refused_at_its_line(old, new, expected):
    with pytest.raises(FleetError, match=f"site/blueprint.yaml{expected}") as refusal:
        with_manifest(MANIFEST.replace(old, new))
    assert "secret" not in str(refusal.value)


def test_the_schemas_are_current():
    assert all(path.read_text() == text for path, text in schema_files().items()), "Run `python -m scripts.schemas`."


def test_the_schemas_accept_the_bundled_files_and_catch_a_typo():
    validators = {
        name: jsonschema.Draft7Validator(json.loads((FOLDER / f"{name}.schema.json").read_text()))
        for name in ("blueprint", "policy", "preset")
    }
    bundled = load_blueprint(None, None)
    kinds = {"blueprint.yaml": "blueprint", bundled.baseline_path: "policy"}
    for path, kind in (kinds | dict.fromkeys(bundled.preset_paths.values(), "preset")).items():
        validators[kind].validate(yaml.safe_load(bundled.files[path]))
    assert not validators["preset"].is_valid(yaml.safe_load(PRESET.replace(": enforce", ": enforced")))
