# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_revocation
short_description: Revoke the API keys stored for an agent, or lift the revocation
description:
  - Revoking removes the workspace's route and every provider that the role stored there, and records that, so that no
    key from the controller's environment is stored again.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.agent
options:
  revoked:
    description: Whether the keys are to be revoked.
    type: bool
    required: true
"""

EXAMPLES = r"""
- name: Revoke the agent's keys
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_revocation:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
    revoked: true
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.key import Revocation
from ..module_utils.module import AGENT_OPTIONS, Result, converge, run_module


def manage(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    return converge(module, Revocation(agent, module.params["revoked"]), agent.cli.lock())


def main() -> None:
    run_module({**AGENT_OPTIONS, "revoked": {"type": "bool", "required": True}}, manage)


if __name__ == "__main__":
    main()
