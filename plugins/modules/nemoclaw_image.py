# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_image
short_description: Get an agent's image onto its host
description:
  - Builds the blueprint's image, or pulls one that is pinned by digest. A built image is named after a hash of its
    inputs, so the same inputs are no change.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.agent
options:
  inputs:
    description: The role's variables, from which the action plugin opens the blueprint again.
    type: dict
  files:
    description: The build's files, in Base64. Set by the action plugin.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Build the image
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_image:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
    inputs: "{{ __nemoclaw_inputs }}"
"""

RETURN = ""

import base64

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.image import Image
from ..module_utils.module import AGENT_OPTIONS, Result, converge, run_module


def manage(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    files = {name: base64.b64decode(content) for name, content in module.params["files"].items()}
    return converge(module, Image(agent.runtime, agent.spec["image"], files))


def main() -> None:
    run_module({**AGENT_OPTIONS, "inputs": {"type": "dict"}, "files": {"type": "dict", "default": {}}}, manage)


if __name__ == "__main__":
    main()
