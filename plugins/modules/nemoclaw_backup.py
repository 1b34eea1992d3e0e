# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_backup
short_description: Take a verified backup of each agent's files
description:
  - Archives all of C(/sandbox), compares the archive with a listing of the source, and prunes older manual backups.
  - A running agent is paused while its files are read. A stopped, dead or quarantined one is never started.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.selection
  - nemoclaw.fleet.backups
options:
  dest:
    description: A folder on the controller. Each backup is also copied to C(DEST/HOST/OWNER/WORKSPACE/NAME) in it.
    type: str
  list_only:
    description: Take no backup, and only say which there are.
    type: bool
    default: false
  spool:
    description: Set by the action plugin.
    type: path
"""

EXAMPLES = r"""
- name: Back up every agent, and keep a copy on the controller
  become: true
  nemoclaw.fleet.nemoclaw_backup:
    dest: /srv/agent-backups
"""

RETURN = r"""
agents:
  description: For each agent its C(user), C(workspace) and C(name), the new C(backup), its C(copy) on the controller,
    and the names of all its C(backups) on the host. One that failed has an C(error).
  returned: always
  type: list
  elements: dict
"""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.backup import back_up_in_place
from ..module_utils.agent.backup_settings import offer_backup_folder, with_backup_dir
from ..module_utils.agent.backup_store import list_backups
from ..module_utils.agent.backup_transfer import hand_out
from ..module_utils.agent.owner import as_owner
from ..module_utils.agent.selection import SELECTION_OPTIONS, for_each, selected_agents, verdict
from ..module_utils.errors import FleetError
from ..module_utils.module import Result, run_module
from ..module_utils.resource import Change, report


def manage(module: AnsibleModule) -> Result:
    params = module.params
    if not (agents := selected_agents(params)):
        raise FleetError(
            "No onboarded agent matches on this host, so nothing was backed up. Check openshell_user, "
            "nemoclaw_workspace and nemoclaw_sandbox_name, or leave the host out."
        )

    def work(recorded: Agent) -> Result:
        agent = with_backup_dir(recorded, params["backup_dir"])
        result = {} if params["list_only"] else report(Change("backup", "create", None, [f"a backup of {agent.key}"]))
        if result and not module.check_mode:
            offer_backup_folder(agent)
            result["backup"] = as_owner(agent, lambda: str(back_up_in_place(agent, "manual")))
            if params["spool"]:
                result["spooled"] = hand_out(agent, Path(result["backup"]), Path(params["spool"])).name
        return {**result, "backups": as_owner(agent, lambda: [one["name"] for one in list_backups(agent)])}

    return verdict(for_each(agents, work))


def main() -> None:
    options = {
        "backup_dir": {"type": "str"},
        "dest": {"type": "str"},
        "list_only": {"type": "bool", "default": False},
        "spool": {"type": "path"},
    }
    run_module({**SELECTION_OPTIONS, **options}, manage)


if __name__ == "__main__":
    main()
