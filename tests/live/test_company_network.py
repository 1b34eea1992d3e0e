"""A Docker host behind a proxy, with a private CA. Builds and Podman behind one are in test_fleet.py."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of, read_folder
from tests.live import fleet_tools
from tests.live.harness import REPLY, Agent, cache
from tests.live.harness.shell import sh


@pytest.fixture(scope="module")
def company(lab, host):
    shutil.make_archive(lab.folder / "site/blueprint", "gztar", cache.PROJECT / "blueprints/default")
    company = SimpleNamespace(
        proxy=fleet_tools.proxy(lab),
        releases=lab.serve(Path(lab.variables["openshell_mirror"]), tls=True),
        blueprints=lab.serve(lab.folder / "site", tls=True),
        model=lab.serve(lab.endpoint.answer, tls=True),
        wiki=lab.serve("Hello from the wiki.", tls=True),
    )
    # A PEM file often holds the key as well.
    (lab.folder / "company.pem").write_text(lab.ca.read_text() + (lab.folder / "ca.key").read_text())
    lab.variables.update(
        openshell_proxy=company.proxy.url,
        openshell_proxy_sandboxes=False,
        openshell_ca_file=str(lab.folder / "company.pem"),
        openshell_mirror=company.releases.url,
        openshell_cache_dir=str(lab.folder / "downloads"),
        nemoclaw_blueprint=f"{company.blueprints.url}/blueprint.tar.gz",
        nemoclaw_blueprint_digest=digest_of(read_folder(cache.PROJECT / "blueprints/default")),
        nemoclaw_blueprint_cache=str(lab.folder / "blueprints"),
        nemoclaw_endpoint=f"https://model.lab.test:{company.model.port}/v1",
        nemoclaw_presets=[fleet_tools.preset_for(lab, "wiki", company.wiki.port)],
    )
    assert REPLY in lab.onboard().succeeded().output
    return company


def test_requirement_26_the_proxy_sees_downloads_and_inference_and_no_loopback_probe(lab, company):
    assert set(company.proxy.targets) == {
        f"{lab.address}:{company.blueprints.port}",
        f"{lab.address}:{company.releases.port}",
        f"model.lab.test:{company.model.port}",
    }
    again = lab.onboard().succeeded()
    assert (again.changed, again.module_calls) == ([], 1)


def test_the_agent_reaches_a_server_that_has_a_private_ca(host, company):
    agent = Agent(host)
    assert agent.fetch(f"https://wiki.lab.test:{company.wiki.port}/") == "Hello from the wiki."
    trusted = agent.run("cat /etc/ssl/certs/ca-certificates.crt").stdout
    assert trusted.count("BEGIN CERTIFICATE") > 100
    assert "PRIVATE KEY" not in trusted


def test_the_proxy_is_no_way_round_the_policy(lab, host, company):
    unlisted = lab.serve("Not for the agent.")
    assert "policy_denied" in Agent(host).fetch(f"http://other.lab.test:{unlisted.port}/")
    assert unlisted.requests == []


def test_a_proxy_password_is_refused_for_inference_before_any_change(lab, company):
    run = lab.onboard(openshell_proxy_credentials="it:p@ss-canary").failed()
    assert "nemoclaw_inference_proxy" in run.failure
    assert (run.changed, "ss-canary" in run.output) == ([], False)


def test_another_ca_takes_effect_in_the_same_sandbox(lab, host, company):
    agent, other = Agent(host), lab.folder / "other.pem"
    before = agent.sandbox["id"]
    sh("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=Other", "-keyout", "-", "-out", other)
    lab.onboard(nemoclaw_ca_file=other, nemoclaw_endpoint=lab.endpoint.base_url).succeeded()
    assert agent.sandbox["id"] == before
    company.wiki.requests.clear()
    agent.fetch(f"https://wiki.lab.test:{company.wiki.port}/")
    assert company.wiki.requests == []
