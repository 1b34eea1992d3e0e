# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_verify
short_description: Prove that an agent answers
description:
  - Waits for OpenClaw, checks that the sandbox refuses a write that only Landlock can refuse, and has one real turn in
    a conversation of its own. An empty reply is a failure.
  - A passed turn is recorded with the sandbox, config, key, route and OpenShell version that it rested on.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common.agent
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: full
  diff_mode:
    description: Shows what changed, or would change.
    support: none
  idempotent:
    description: A second run with the same options changes nothing.
    support: none
    details: Each call is a turn. The plan decides when one is due.
"""

EXAMPLES = r"""
- name: Ask the agent whether it is ready
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_verify:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
"""

RETURN = r"""
reply:
  description: What the agent said, with control characters escaped.
  returned: success, outside check mode
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.turn import printable
from ..module_utils.agent.verification import verify
from ..module_utils.module import AGENT_OPTIONS, Result, run_module


def prove(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    if module.check_mode:
        return {"changed": True}
    with agent.cli.lock():
        return {"changed": True, "reply": printable(verify(agent))[:500]}


def main() -> None:
    run_module(AGENT_OPTIONS, prove)


if __name__ == "__main__":
    main()
