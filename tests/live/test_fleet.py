"""Three bare hosts on a company's network, onboarded by one command. The tests build on each other, in order."""

import json
import re
import shutil
import tarfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of, read_folder
from tests.live import fleet_tools
from tests.live.harness import OWNER, REPLY, Agent, cache

PROXY_LOGIN = "it-dept:p@ss canary"
SMALL_IMAGE = """
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
USER root
ARG NPM_REGISTRY
RUN apt-get update --error-on=any && curl -sS "${NPM_REGISTRY}from-podman"
"""


@pytest.fixture(scope="module")
def company(lab):
    registry = fleet_tools.Registry(lab)
    yield SimpleNamespace(
        registry=registry,
        releases=lab.serve(Path(lab.variables["openshell_mirror"]), tls=True),
        npm=lab.serve(cache.npm_mirror(), tls=True),
        wiki=lab.serve("Hello from the wiki.", tls=True),
        proxy=fleet_tools.proxy(lab, PROXY_LOGIN),
        inference_proxy=fleet_tools.proxy(lab),
    )
    registry.stop()


@pytest.fixture(scope="module")
def run(lab, company):
    lab.variables.update(
        openshell_mirror=company.releases.url,
        openshell_cache_dir=str(lab.folder / "downloads"),
        openshell_ca_file=str(lab.ca),
        openshell_grant_docker=True,
        nemoclaw_start_timeout=900,  # three agents start side by side
        nemoclaw_turn_timeout=600,
        nemoclaw_image_archives=str(lab.folder / "archives"),
        nemoclaw_image_builder="ws2",
        nemoclaw_image_packages=["jq"],
        nemoclaw_image_registry_credentials=fleet_tools.REGISTRY_LOGIN,
        nemoclaw_image_build_args={
            "BASE_IMAGE": company.registry.add_base_image(),
            "NPM_REGISTRY": f"https://npm.lab.test:{company.npm.port}/",
        },
    )
    proxied = {"openshell_proxy": company.proxy.url, "openshell_proxy_credentials": PROXY_LOGIN}
    lab.add_host("ws1", "bare")
    lab.add_host("ws2", "bare", **proxied, openshell_proxy_sandboxes=False, nemoclaw_no_proxy=[lab.address])
    lab.add_host(
        "ws3",
        "bare",
        **proxied,
        openshell_runtime="podman",
        nemoclaw_inference_proxy=company.inference_proxy.url,
        nemoclaw_presets=[fleet_tools.preset_for(lab, "wiki", company.wiki.port)],
    )
    # With no canary, all three ask for the image at once.
    return lab.playbook("onboard.yml", "-v", extra_vars={"nemoclaw_canaries": 0}, timeout=3000).succeeded()


def how(run):
    return {task.host: task.result["how"] for task in run.tasks if "how" in task.result}


def test_one_command_gives_three_answering_agents_and_a_second_changes_nothing(lab, run):
    assert [task.result["reply"] for task in run.tasks if task.name.startswith("Verify:")] == [REPLY] * 3
    for host in lab.hosts.values():
        assert Agent(host).run("echo '[1, 2]' | jq add").stdout == "3\n"
    again = lab.onboard().succeeded()
    assert (again.changed, again.module_calls) == ([], 3)


def test_each_artifact_was_fetched_once_and_the_image_built_once(run, company):
    assert sorted(Counter(request.path for request in company.releases.requests).values()) == [1, 1, 1]
    assert sum("/openclaw/-/" in request.path for request in company.npm.requests) == 1
    ways = [task.result["how"] for task in run.tasks if "how" in task.result]
    assert (ways.count("built"), how(run)["ws1"], how(run)["ws3"]) == (1, "loaded", "loaded")


def test_requirement_26_downloads_the_build_a_preset_and_inference_use_their_proxies(lab, run, company):
    assert Agent(lab.hosts["ws3"]).fetch(f"https://wiki.lab.test:{company.wiki.port}/") == "Hello from the wiki."
    ports = {int(target.rpartition(":")[2]) for target in company.proxy.targets}
    assert ports == {company.releases.port, lab.packages.port, company.npm.port, company.wiki.port}
    assert set(company.inference_proxy.targets) == {f"{lab.address}:{lab.endpoint.port}"}


def descriptions(archive):
    """All the JSON in an image's archive: its settings and its history."""
    with tarfile.open(archive, "r|gz") as tar:
        small = [tar.extractfile(member).read() for member in tar if member.isfile() and member.size < 100_000]
    return b"".join(content for content in small if content.startswith(b"{")).decode()


def test_no_password_is_in_the_output_or_the_image(lab, run):
    described = descriptions(*(lab.folder / "archives").glob("*.tar.gz"))
    assert "npm ci" in described
    assert "canary" not in described
    assert not re.search("(ss|20|registry).?canary", run.output)
    assert (
        lab.hosts["ws2"]
        .run("find /etc/docker/certs.d /root/.docker -name '*.crt' -o -name '*.json'", check=False)
        .stdout
        == ""
    )


def test_a_job_pushes_the_image_and_hosts_that_lost_it_pull_it_by_digest(lab, run, company):
    lab.variables["nemoclaw_image_registry"] = f"{company.registry.name}/nemoclaw"
    job = lab.playbook("playbooks/image.yml").succeeded()
    assert how(job) == {"ws2": "present"}
    digest = re.search(r"/nemoclaw@(sha256:\w+)", job.output)[1]

    name = json.loads(next((lab.folder / "archives").glob("*.json")).read_text())["image"]
    lab.hosts["ws1"].run(f"docker rmi --force {name}")
    lab.hosts["ws3"].run(f"podman untag {name}", OWNER)
    assert how(lab.onboard().succeeded()) == {"ws1": "pulled", "ws3": "pulled"}
    assert f"GET /v2/nemoclaw/manifests/{digest}" in company.registry.log


def test_podman_builds_and_pushes_through_the_proxy_and_keeps_no_password(lab, run, company, tmp_path):
    blueprint = shutil.copytree(cache.PROJECT / "blueprints/default", tmp_path / "small")
    (blueprint / "image/Containerfile").write_text(SMALL_IMAGE)
    name = json.loads(next((lab.folder / "archives").glob("*.json")).read_text())["image"]
    variables = {
        "nemoclaw_hosts": "ws3",
        "nemoclaw_blueprint": blueprint,
        "nemoclaw_blueprint_digest": digest_of(read_folder(blueprint)),
        "nemoclaw_image_packages": [],
        "nemoclaw_image_registry": f"{company.registry.name}/small",
        "nemoclaw_image_build_args": {**lab.variables["nemoclaw_image_build_args"], "BASE_IMAGE": name},
    }
    company.proxy.targets.clear()
    job = lab.playbook("playbooks/image.yml", extra_vars=variables).succeeded()
    assert company.npm.requests[-1].path == "/from-podman"
    assert f"npm.lab.test:{company.npm.port}" in company.proxy.targets
    assert re.search(r"/small@sha256:\w{64}", job.output)
    described = lab.hosts["ws3"].run("podman image inspect $(podman images --quiet)", OWNER).stdout
    assert "from-podman" in described
    assert "canary" not in described
