# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_system
short_description: Converge one of an agent's resources that belong to root
description:
  - The record is what was declared for the agent. The quarantine cuts it off.
  - The relay lets its sandbox reach a model server on the host's
    loopback. Upkeep is its timer.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.agent
options:
  resource:
    description: The resource.
    type: str
    choices: [record, quarantine, relay, upkeep]
    required: true
"""

EXAMPLES = r"""
- name: Record the agent's spec
  become: true
  nemoclaw.fleet.nemoclaw_system:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
    resource: record
"""

RETURN = ""

from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.declaration import Declaration
from ..module_utils.agent.quarantine import Quarantine
from ..module_utils.agent.relay import relay_for
from ..module_utils.agent.upkeep_units import Upkeep
from ..module_utils.module import AGENT_OPTIONS, Result, converge, run_module
from ..module_utils.resource import Resource

RESOURCES: dict[str, Callable[[Agent], Resource[Any]]] = {
    "record": Declaration,
    "quarantine": Quarantine,
    "relay": relay_for,
    "upkeep": Upkeep,
}


def manage(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    return converge(module, RESOURCES[module.params["resource"]](agent))


def main() -> None:
    run_module({**AGENT_OPTIONS, "resource": {"type": "str", "choices": list(RESOURCES), "required": True}}, manage)


if __name__ == "__main__":
    main()
