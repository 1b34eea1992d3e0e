# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_quarantine
short_description: Cut a host's agents off, or lift their quarantine
description:
  - The host's part of the playbook C(nemoclaw.fleet.quarantine). It records the quarantine, takes the agent's
    container off its network, and stops it. The files stay.
  - It needs no working gateway and waits for no other run.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.selection
options:
  reason:
    description: Why. It is kept on the host, and shown in the fleet report.
    type: str
    default: ""
  lift:
    description: The name of a sandbox to release. If it is given, nothing is quarantined.
    type: str
"""

EXAMPLES = r"""
- name: Cut off every agent on the host
  become: true
  nemoclaw.fleet.nemoclaw_quarantine:
    reason: Uploads to an unknown host

- name: Release one
  become: true
  nemoclaw.fleet.nemoclaw_quarantine:
    lift: openclaw
"""

RETURN = r"""
agents:
  description: For each agent, its C(state) afterwards, or an C(error).
  returned: always
  type: list
  elements: dict
passed_over:
  description: The host's other agents, as C(owner/workspace/name).
  returned: always
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent, recorded_agents
from ..module_utils.agent.owner import identity
from ..module_utils.agent.quarantine import impose, lift
from ..module_utils.agent.selection import SELECTION_OPTIONS, for_each, selected_agents, verdict
from ..module_utils.module import Result, run_module
from ..module_utils.names import check_name
from ..module_utils.resource import report


def manage(module: AnsibleModule) -> Result:
    params = module.params
    agents = selected_agents(params)
    if params["lift"] is not None:
        name = check_name(params["lift"], "the sandbox to lift")
        agents = [agent for agent in agents if agent.name == name]

    def work(agent: Agent) -> Result:
        if params["lift"]:
            return {**report(*lift(agent, module.check_mode)), "state": agent.spec["state"]}
        return {**report(*impose(agent, params["reason"], module.check_mode)), "state": "quarantined"}

    result = verdict(for_each(agents, work))
    others = [agent for agent in recorded_agents(params["state_dir"]) if agent not in agents]
    return {**result, "passed_over": ["/".join(identity(agent).values()) for agent in others]}


def main() -> None:
    run_module({**SELECTION_OPTIONS, "reason": {"type": "str", "default": ""}, "lift": {"type": "str"}}, manage)


if __name__ == "__main__":
    main()
