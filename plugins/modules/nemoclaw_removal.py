# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_removal
short_description: Back agents up, then remove them and their keys
description:
  - Takes a verified backup, then removes the agent's sandbox, volumes, units and records. Its keys, route, workspace
    and gateway go too, where nothing else uses them.
  - Backups, the traffic log, a quarantine, images, the container runtime and the owner's account stay.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.selection
  - nemoclaw.fleet.backups
"""

EXAMPLES = r"""
- name: Remove one owner's agents
  become: true
  nemoclaw.fleet.nemoclaw_removal:
    user: alice
"""

RETURN = r"""
agents:
  description: For each agent its C(user), C(workspace) and C(name), the C(backups) that hold its files, and what was
    C(kept) because something else uses it. One that failed has an C(error).
  returned: always
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.backup_settings import with_backup_dir
from ..module_utils.agent.removal import Removal
from ..module_utils.agent.selection import SELECTION_OPTIONS, for_each, selected_agents, verdict
from ..module_utils.module import Result, converge, run_module
from ..module_utils.systemd import units_lock


def manage(module: AnsibleModule) -> Result:
    def work(agent: Agent) -> Result:
        removal = Removal(with_backup_dir(agent, module.params["backup_dir"]))
        return converge(module, removal, units_lock(agent.host["unit_dir"]), lambda _: removal.outcome)

    return verdict(for_each(selected_agents(module.params), work))


def main() -> None:
    run_module({**SELECTION_OPTIONS, "backup_dir": {"type": "str"}}, manage)


if __name__ == "__main__":
    main()
