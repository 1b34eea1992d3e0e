# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_status
short_description: Report on a host's agents
description:
  - The host's part of the playbook C(nemoclaw.fleet.status). It changes nothing and calls no model.
  - A gateway that is down, or a global policy, is reported and is no failure.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.selection
options:
  key_digest:
    description: The SHA-256 of the API key that the agents should have. By default, that of the variable
      C(nemoclaw_api_key), if it is set. The key itself never leaves the controller.
    type: str
"""

EXAMPLES = r"""
- name: Read the agents' state
  become: true
  nemoclaw.fleet.nemoclaw_status:
  register: found
"""

RETURN = r"""
agents:
  description: For each agent, the fields that the guide to the fleet report lists.
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.selection import SELECTION_OPTIONS, selected_agents
from ..module_utils.agent.status import agent_status
from ..module_utils.module import Result, run_module


def read(module: AnsibleModule) -> Result:
    agents = selected_agents(module.params)
    return {"changed": False, "agents": [agent_status(agent, module.params["key_digest"]) for agent in agents]}


def main() -> None:
    run_module({**SELECTION_OPTIONS, "key_digest": {"type": "str", "no_log": True}}, read)


if __name__ == "__main__":
    main()
