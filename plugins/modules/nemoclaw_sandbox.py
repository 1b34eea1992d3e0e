# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_sandbox
short_description: Converge an agent's sandbox without losing its files
description:
  - Creates, starts or stops the sandbox. One in Error is rebuilt as it was made. One whose fixed settings differ is
    replaced only if the spec allows it.
  - Before a sandbox is deleted, it is stopped and a verified backup is taken. If its successor does not answer, the old
    one comes back. A journal lets any later run finish the job.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.agent
options:
  outdated:
    description: The id of a sandbox to replace even though nothing about it differs.
    type: str
"""

EXAMPLES = r"""
- name: Run the agent's sandbox
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_sandbox:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.lifecycle import AgentSandbox
from ..module_utils.module import AGENT_OPTIONS, Result, converge, run_module


def manage(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    sandbox = AgentSandbox(agent, module.params["outdated"])
    return converge(module, sandbox, agent.cli.lock(), lambda _: {"warnings": sandbox.warnings})


def main() -> None:
    run_module({**AGENT_OPTIONS, "outdated": {"type": "str"}}, manage)


if __name__ == "__main__":
    main()
