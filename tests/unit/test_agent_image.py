"""The sandbox image's inputs, and the config that OpenClaw gets."""

import json
import re
from pathlib import Path

import pytest

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.openclaw_config import PORT, agent_config

IMAGE = Path(__file__).parents[2] / "blueprints/default/image"


def config(**changes):
    settings = {"context_window": 65536, "max_tokens": 2048, "reasoning": False, "tool_search": True, "extra_body": {}}
    return agent_config(**{"api": "openai-completions", **settings, **changes})


@pytest.mark.parametrize(
    ("api", "url"),
    [("openai-completions", "https://inference.local/v1"), ("anthropic-messages", "https://inference.local")],
)
def test_the_only_provider_is_the_route_and_has_no_key_to_lock_out(api, url):
    (provider,) = config(api=api)["models"]["providers"].values()
    assert (provider["api"], provider["baseUrl"]) == (api, url)
    assert "apiKey" not in provider


def test_a_models_settings_are_given_only_when_asked_for():
    assert "toolSearch" not in config()["tools"]
    special = config(tool_search=False, extra_body={"top_k": 1})
    defaults = special["agents"]["defaults"]
    assert special["tools"]["toolSearch"] is False
    assert defaults["models"][defaults["model"]["primary"]] == {"params": {"extra_body": {"top_k": 1}}}


def test_the_start_script_and_the_config_agree_on_the_port():
    assert f"--port {PORT} " in (IMAGE / "nemoclaw-start").read_text()


def test_a_shell_in_the_sandbox_gets_the_same_variables_as_openclaw():
    in_env = re.findall(r"^(?:ENV|   ) (?!OPENSHELL_)([A-Z_]+=\S+)", (IMAGE / "Containerfile").read_text(), re.M)
    assert in_env == re.findall(r"^export (\S+)", (IMAGE / "profile.sh").read_text(), re.M) != []


def test_every_npm_package_is_pinned_by_hash_and_comes_from_the_public_registry():
    packages = json.loads((IMAGE / "package-lock.json").read_text())["packages"]
    assert packages.pop("")["dependencies"] == json.loads((IMAGE / "package.json").read_text())["dependencies"]
    fetched = [package for package in packages.values() if not package.get("inBundle")]
    assert {(package["resolved"].split("/")[2], package["integrity"][:7]) for package in fetched} == {
        ("registry.npmjs.org", "sha512-")
    }
