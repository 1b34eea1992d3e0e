"""From the role's variables to a spec."""

import json
from pathlib import Path

import pytest

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.role_inputs import NEMOCLAW
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.spec import resolve
from tests.unit.host_inputs import spec_for

NO_COMPANY = {"proxy": None, "proxy_credentials": None, "no_proxy": [], "ca_file": None}


def resolved(**given):
    inputs = NEMOCLAW.typed({f"nemoclaw_{name}": value for name, value in given.items()})
    return resolve({**inputs, "company": NO_COMPANY}, spec_for(), str)


def test_the_default_is_nemotron_super_with_its_two_settings_and_no_network():
    spec = resolved().spec
    assert spec["route"]["model"] == "nvidia/nemotron-3-super-120b-a12b"
    assert spec["config"]["tools"]["toolSearch"] is False
    assert '"force_nonempty_content": true' in json.dumps(spec["config"])
    assert "network_policies" not in spec["policy"]


def test_text_from_the_command_line_gives_the_same_spec_as_yaml():
    as_text = resolved(presets="pypi, npm,", context_window="65536", upkeep="no", model=" a/b ")
    assert as_text.spec == resolved(presets=["npm", "pypi"], context_window=65536, upkeep=False, model="a/b").spec


def test_a_spec_holds_no_secret():
    found = resolved(api_key="canary-key\n", telegram_token="1:canary", telegram_senders=[7])
    assert found.keys == {"given": "canary-key", "telegram": "1:canary"}
    assert "canary" not in json.dumps(found.spec)


def test_a_custom_endpoint_inherits_neither_the_vendors_variable_nor_its_provider(monkeypatch):
    monkeypatch.setenv("NVIDIA_API_KEY", "vendor-key")
    vendor, custom = resolved(), resolved(endpoint="https://models.example.com/v1")
    assert (vendor.keys, custom.keys) == ({"environment": "vendor-key"}, {})
    assert vendor.spec["provider"]["name"] != custom.spec["provider"]["name"]
    assert resolved(endpoint="https://integrate.api.nvidia.com/v1/").spec == vendor.spec


@pytest.mark.parametrize("profile", ["openai", "anthropic", "gemini", "openrouter", "nim-local", "vllm", "ollama"])
def test_a_profile_needs_no_other_variable(profile):
    spec = resolved(profile=profile).spec
    api = spec["config"]["models"]["providers"]["inference"]["api"]
    assert api == ("anthropic-messages" if profile == "anthropic" else "openai-completions")
    assert spec["provider"]["relay_port"] == {"vllm": 8000, "ollama": 11434}.get(profile)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"profile": "compatible"}, "Set nemoclaw_model"),
        ({"endpoint": "models.example.com/v1"}, "must be a plain URL"),
        ({"endpoint": "https://me:canary@models.example.com"}, "no password"),
        ({"endpoint": "http://[bad"}, "must be a plain URL"),
        ({"api_key": "Bearer canary"}, "holds a space"),
        ({"memory": "4"}, "not a memory limit"),
        ({"state": "paused"}, "running, stopped"),
        ({"approval_lifetime": "8 hours"}, "not a lifetime"),
        ({"openclaw_settings": {"gateway": {"bind": "lan"}}}, "gateway.bind is set by the role"),
        ({"telegram_token": "1:canary"}, "nemoclaw_telegram_senders must list"),
        ({"telegram_senders": ["*"]}, "nemoclaw_telegram_senders must list"),
        ({"telegram_senders": [7], "never_allow": ["*.telegram.org"]}, "forbids"),
        ({"host_folders": ["/srv/docs"]}, "enable_bind_mounts"),
        ({"files": [{"src": __file__, "dest": "../../../etc/x"}]}, "outside /sandbox"),
        ({"skills": [str(Path(__file__).parent)]}, "no SKILL.md"),
    ],
)
def test_bad_input_is_refused_by_name_and_quotes_no_secret(given, message):
    with pytest.raises(FleetError, match=message) as refusal:
        resolved(**given)
    assert "canary" not in str(refusal.value)
