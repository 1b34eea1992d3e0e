# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_restore
short_description: Put a backup's files back into an agent
description:
  - Verifies the backup, backs up what is there now, and gives the agent a new sandbox that holds the backup's files.
    Then it checks that the agent answers.
  - A quarantined agent is not started. Its state is put back at once, and its other files at the lift.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.selection
  - nemoclaw.fleet.backups
options:
  backup:
    description: The name of one of the agent's backups on the host, or V(latest).
    type: str
  src:
    description: A backup's C(.tar.gz) on the controller, with its C(.json) beside it. It may come from any host.
    type: str
  upload:
    description: Set by the action plugin.
    type: path
"""

EXAMPLES = r"""
- name: Go back to the newest backup
  become: true
  nemoclaw.fleet.nemoclaw_restore:
    backup: latest
"""

RETURN = r"""
agents:
  description: For each agent its C(user), C(workspace) and C(name), the backup that was C(restored), the
    C(safety_backup) of what it replaced, and the agent's C(state) and C(reply). One that failed has an C(error).
  returned: always
  type: list
  elements: dict
"""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.backup_settings import offer_backup_folder, with_backup_dir
from ..module_utils.agent.backup_transfer import take_in
from ..module_utils.agent.owner import as_owner
from ..module_utils.agent.restore import LATEST, answer_after_restore, choose_backup, restore
from ..module_utils.agent.selection import SELECTION_OPTIONS, for_each, selected_agents, verdict
from ..module_utils.agent.upkeep_jobs import reconnect_dashboard
from ..module_utils.errors import FleetError
from ..module_utils.module import Result, run_module
from ..module_utils.resource import Change, report


def manage(module: AnsibleModule) -> Result:
    params = module.params
    if bool(params["backup"]) == bool(params["src"]):
        raise FleetError(
            "Say which backup to restore, in one way: nemoclaw_restore=latest, nemoclaw_restore=NAME, or "
            "nemoclaw_restore_file=FILE on the controller. `backup.yml -e nemoclaw_backup_list=true` lists the names."
        )
    if not (agents := selected_agents(params)):
        raise FleetError("No onboarded agent matches on this host. Run onboard.yml to make one, then restore into it.")
    if len(agents) > 1 and params["backup"] != LATEST:
        raise FleetError(
            f"This host has the agents {', '.join(agent.key for agent in agents)}. "
            "Choose one with openshell_user, nemoclaw_workspace or nemoclaw_sandbox_name."
        )
    return verdict(for_each(agents, lambda agent: restore_one(module, with_backup_dir(agent, params["backup_dir"]))))


def restore_one(module: AnsibleModule, agent: Agent) -> Result:
    params = module.params
    backup = params["src"] or as_owner(agent, lambda: str(choose_backup(agent, params["backup"])))
    result = report(Change("files", "restore", [f"the files of {agent.key}"], [f"those in {backup}"]))
    if module.check_mode:
        return result
    offer_backup_folder(agent)
    path = take_in(agent, Path(params["upload"])) if params["src"] else Path(backup)
    result.update(as_owner(agent, lambda: restore(agent, path)))
    reconnect_dashboard(agent)
    if not result.pop("whole"):
        module.warn(f"{backup} was taken when the container was gone, so it holds only /sandbox/.openclaw.")
    try:
        return {**result, "reply": as_owner(agent, lambda: answer_after_restore(agent))}
    except FleetError as error:
        return {**result, "error": f"The files are restored; what was there is in {result['safety_backup']}. {error}"}


def main() -> None:
    options = {name: {"type": "str"} for name in ("backup_dir", "backup", "src")}
    run_module({**SELECTION_OPTIONS, **options, "upload": {"type": "path"}}, manage)


if __name__ == "__main__":
    main()
