"""Follows docs/blueprints.md, word for word, from `init` to a pinned blueprint on a host."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.live.harness import Agent

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/blueprints.md").read_text().partition("## Sources")[0]
TEMPLATE = "{{ 6 * 7 }}"


def blocks(language):
    return [textwrap.dedent(block) for block in re.findall(rf"```{language}\n(.*?) *```", GUIDE, re.DOTALL)]


def type_in(lab, *lines):
    """Run lines of shell in the inventory's folder. Returns the last line printed."""
    script = "\n".join([f'nemoclaw() {{ {sys.executable} -m nemoclaw "$@"; }}', *lines])
    environment = {**os.environ, "PYTHONPATH": f"{ROOT}/cli:{ROOT}/collections"}
    return subprocess.check_output(["bash", "-ec", script], cwd=lab.folder, env=environment, text=True).splitlines()[-1]


def pin(lab, digest, version):
    [variables] = blocks("yaml")
    (lab.folder / "group_vars").mkdir(exist_ok=True)
    (lab.folder / "group_vars/all.yml").write_text(variables.replace("sha256:HEX", digest).replace("0.1.0", version))


@pytest.fixture(scope="module")
def first_release(lab, host):
    *steps, _apply = blocks("sh")
    digest = type_in(lab, *steps)
    pin(lab, digest, "0.1.0")
    return digest, lab.playbook("onboard.yml", "--diff").succeeded()


def test_the_guide_ends_with_a_pinned_blueprint_on_the_host(host, first_release):
    digest, run = first_release
    assert f"0.1.0 ({digest})" in run.output
    assert Agent(host).destinations == {("wiki.example.com", 443)}


@pytest.mark.usefixtures("first_release")
def test_text_in_a_blueprint_stays_text(lab, host):
    digest = type_in(
        lab,
        "sed -i 's/^version: .*/version: 0.2.0/' acme/blueprint.yaml",
        f"""echo '    name: "{TEMPLATE}"' >>acme/policies/presets/wiki.yaml""",
        "nemoclaw blueprint pack acme",
    )
    pin(lab, digest, "0.2.0")
    lab.playbook("onboard.yml", "--diff").succeeded()
    assert Agent(host).policy["network_policies"]["wiki"]["name"] == TEMPLATE
