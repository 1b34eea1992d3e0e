"""What inference and a remote blueprint take from a site's proxy."""

import pytest
import yaml

from ansible_collections.nemoclaw.fleet.plugins.module_utils.errors import FleetError
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.load import load_blueprint
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.company_spec import blueprint_access, is_exempt
from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.sandbox_spec import sandbox_environment
from tests.live.harness.cache import PROJECT

PROXY = "http://proxy.test:3128"
COMPANY = {"proxy": PROXY, "proxy_credentials": None, "no_proxy": [".corp.test"], "ca_file": None}


def inference_proxy(endpoint="https://models.test/v1", given=None, **company):
    inputs = {"inference_proxy": given, "no_proxy": [], "company": {**COMPANY, **company}}
    return sandbox_environment(inputs, {"endpoint": endpoint, "relay_port": None}).get("HTTPS_PROXY")


def test_inference_follows_the_sites_proxy_unless_told_otherwise():
    assert inference_proxy() == PROXY
    assert inference_proxy(given="http://open.test:8080/", proxy_credentials="it:canary") == "http://open.test:8080"
    assert inference_proxy(given="") is None
    assert inference_proxy("https://gpu.corp.test/v1", proxy_credentials="it:canary") is None


@pytest.mark.parametrize(
    "settings", [{"proxy_credentials": "it:canary"}, {"given": "http://it:canary@proxy.test:3128"}]
)
def test_no_proxy_password_reaches_the_agent(settings):
    with pytest.raises(FleetError, match="nemoclaw_inference_proxy") as refusal:
        inference_proxy(**settings)
    assert "canary" not in str(refusal.value)


@pytest.mark.parametrize(
    ("entry", "host", "exempt"),
    [
        ("corp.test", "gpu.corp.test", True),
        ("*.Corp.test", "gpu.corp.test", True),
        ("corp.test", "notcorp.test", False),
        ("gpu:8000", "gpu:8000", True),
        ("gpu:8000", "gpu:9000", False),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("10.0.0.0/8", "11.1.2.3", False),
        ("*", "any.test", True),
    ],
)
def test_exemptions(entry, host, exempt):
    assert is_exempt(f"https://{host}/v1", [entry]) is exempt


def test_a_remote_blueprint_uses_the_sites_proxy_and_its_login():
    def proxy(source):
        inputs = dict.fromkeys(["bundle", *(f"blueprint_{name}" for name in ("proxy", "cache", "ca_file", "token"))])
        company = {**COMPANY, "proxy_credentials": "it:p@ss"}
        return blueprint_access({**inputs, "blueprint": source, "company": company}, str).proxy

    assert proxy("https://blueprints.test/a.tar.gz") == "http://it:p%40ss@proxy.test:3128"
    assert proxy("git+https://git.corp.test/a.git@v1") is None


def test_the_example_site_pins_the_default_blueprint():
    pinned = yaml.safe_load((PROJECT / "examples/site/inventory/group_vars/all/main.yml").read_text())
    blueprint = load_blueprint(None, None)
    assert pinned["nemoclaw_blueprint_digest"] == blueprint.digest
    assert pinned["nemoclaw_blueprint"].endswith(f"-{blueprint.version}.tar.gz")
