"""A host with no sandbox image builds it, here from a blueprint that comes over HTTPS."""

import shutil

from ansible_collections.nemoclaw.fleet.plugins.plugin_utils.blueprint.tree import digest_of, read_folder
from tests.live.harness import REPLY, Agent
from tests.live.harness.cache import PROJECT


def test_the_image_is_built_once(lab, tmp_path):
    host = lab.add_host(variant="docker")
    shutil.make_archive(tmp_path / "blueprint", "gztar", PROJECT / "blueprints/default")
    lab.variables["nemoclaw_blueprint"] = f"{lab.serve(tmp_path, tls=True).url}/blueprint.tar.gz"
    lab.variables["nemoclaw_blueprint_digest"] = digest_of(read_folder(PROJECT / "blueprints/default"))
    lab.variables["nemoclaw_image_build_args"]["EXTRA_PACKAGES"] = "jq"
    env = {"REQUESTS_CA_BUNDLE": str(lab.ca)}

    assert REPLY in lab.onboard(env=env).succeeded().output
    agent = Agent(host)
    assert agent.container["Config"]["Image"].startswith(("localhost/nemoclaw-sandbox:", "sha256:"))
    assert agent.run("echo '[1, 2]' | jq add").stdout == "3\n"

    again = lab.onboard(env=env).succeeded()
    assert (again.changed, again.module_calls) == ([], 1)
