"""One build serves the fleet: through an archive, a registry or a bundle."""

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.bundle import seal

IMAGE_STEP = [
    {"ansible.builtin.import_role": {"name": "nemoclaw.fleet.nemoclaw", "tasks_from": step}}
    for step in ("plan", "image")
]
REGISTRY = "registry.example.com/nemoclaw"


def images(host):
    with host.state() as state:
        return state["docker"]["images"]


def verbs(host):
    calls = [line.split()[1] for line in host.calls if line.startswith("docker ")]
    return [verb for verb in calls if verb in ("build", "save", "load", "push", "pull")]


def test_hosts_that_ask_at_once_share_one_build_and_the_proxys_password_is_in_no_command(fleet):
    hosts = [fleet.add_host(f"ws{number}") for number in (1, 2)]
    fleet.variables.update(
        openshell_proxy="http://proxy.example.com:3128",
        openshell_proxy_credentials="it:canary",
        openshell_proxy_sandboxes=False,
        nemoclaw_inference_proxy="",
    )
    run = fleet.tasks(IMAGE_STEP, "-vvv", user="root").succeeded()
    assert sorted(map(verbs, hosts)) == [["build", "save"], ["load"]]
    assert images(hosts[0]) == images(hosts[1])
    calls = "\n".join(hosts[0].calls + hosts[1].calls)
    assert "--build-arg=https_proxy " in calls
    assert "canary" not in calls + run.output


def test_the_builder_pushes_and_a_host_pulls_by_digest(fleet):
    host, builder = fleet.add_host("ws1"), fleet.add_host("builder")
    fleet.variables.update(nemoclaw_image_builder="builder", nemoclaw_image_registry=REGISTRY)
    fleet.tasks(IMAGE_STEP, "--limit", "ws1", user="root").succeeded()
    assert (verbs(builder), verbs(host)) == (["build", "push"], ["pull"])
    assert f"docker pull {REGISTRY}@{next(iter(images(builder)))}" in host.calls

    job = fleet.playbook("playbooks/image.yml").succeeded()
    assert f"{REGISTRY}@{next(iter(images(builder)))}" in job.output
    assert (job.changed, verbs(builder), verbs(host)) == ([], ["build", "push", "push"], ["pull"])


def test_a_builder_that_is_off_or_unknown_is_named(fleet):
    fleet.add_host("ws1", nemoclaw_image_builder="laptop")
    fleet.add_host("ws2", nemoclaw_image_builder="typo")
    fleet.add_host("laptop").switch_off()
    failure = fleet.tasks(IMAGE_STEP, "--limit", "ws*", user="root").failed().failure
    assert "The builder laptop could not supply" in failure
    assert "'typo', which is not in the inventory" in failure


def test_a_bundle_carries_the_built_image(fleet):
    connected, offline = fleet.add_host("connected"), fleet.add_host("offline")
    fleet.variables["nemoclaw_bundle"] = str(fleet.folder / "bundle")
    filling = [IMAGE_STEP[0], {"nemoclaw.fleet.nemoclaw_image": {"purpose": "bundle"}}]
    fleet.tasks(filling, "--limit", "connected", user="root").succeeded()
    fleet.variables["nemoclaw_bundle_digest"], _ = seal(fleet.folder / "bundle")

    assert "does not hold OpenShell" in fleet.onboard(nemoclaw_hosts="offline").failed().failure
    assert offline.writes == []
    fleet.tasks(IMAGE_STEP, "--limit", "offline", user="root").succeeded()
    assert (verbs(offline), images(offline)) == (["load"], images(connected))
