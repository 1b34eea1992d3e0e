# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_volume
short_description: Converge an agent's volumes, or the files in them
description:
  - V(volumes) makes the volumes. V(config) writes OpenClaw's configuration and its dashboard token. V(trust) writes the
    certificate authorities.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.agent
options:
  resource:
    description: The resource.
    type: str
    choices: [volumes, config, trust]
    required: true
"""

EXAMPLES = r"""
- name: Write the agent's config
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_volume:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
    resource: config
"""

RETURN = ""

from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.config import Config
from ..module_utils.agent.trust import Trust
from ..module_utils.agent.volumes import Volumes
from ..module_utils.module import AGENT_OPTIONS, Result, converge, run_module
from ..module_utils.resource import Resource
from ..module_utils.resources.sandbox import find_sandbox

RESOURCES: dict[str, Callable[..., Resource[Any]]] = {"volumes": Volumes, "config": Config, "trust": Trust}


def manage(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    sandbox = find_sandbox(agent.cli, agent.name)
    container = agent.runtime.container(sandbox) if sandbox else None
    return converge(module, RESOURCES[module.params["resource"]](agent, container), agent.cli.lock())


def main() -> None:
    run_module({**AGENT_OPTIONS, "resource": {"type": "str", "choices": list(RESOURCES), "required": True}}, manage)


if __name__ == "__main__":
    main()
