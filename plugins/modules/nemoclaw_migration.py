# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_migration
short_description: Take one step in moving a host's OpenClaw into a sandbox, or back out
description:
  - The playbooks C(migrate.yml) and C(eject.yml) call it. Run it with C(become); it acts as the owner.
  - No key of the host's install leaves the host, or is in a result.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  step:
    description:
      - V(survey) lists what would be carried and what would not, and writes nothing.
      - V(keys) stores the model keys in the gateway.
      - V(park) stops the host's OpenClaw and takes a verified snapshot of it.
      - V(carry) puts conversations, workspace and skills into the sandbox, and leaves it stopped.
      - V(eject) stops the sandbox, and gives the host's OpenClaw what was done there.
    type: str
    choices: [survey, keys, park, carry, eject]
    required: true
  host:
    description: The host's spec. Set by the action plugin, from the roles' variables.
    type: dict
  agent:
    description: The agent's spec. Set by the action plugin.
    type: dict
  source:
    description: OpenClaw's state folder. C(~) is the owner's home.
    type: str
    default: ~/.openclaw
  overwrite:
    description: Let one side's conversations replace the other's, after a backup.
    type: bool
    default: false
  survey:
    description: What V(survey) returned, for V(keys) and V(park).
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Move the owner's OpenClaw into a sandbox
  ansible.builtin.import_role:
    name: nemoclaw.fleet.nemoclaw
    tasks_from: migrate
"""

RETURN = r"""
report:
  description: What is carried and what is not, and where the snapshot is.
  returned: for V(survey), V(carry) and V(eject)
  type: dict
migrated:
  description: Whether the files are in the sandbox already.
  returned: for V(survey)
  type: bool
inference:
  description: The C(profile), C(endpoint) and C(model) of the host's OpenClaw. Empty if the agent has its own.
  returned: for V(survey)
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent, recorded_agents
from ..module_utils.agent.owner import as_owner
from ..module_utils.host.layout import layout
from ..module_utils.migration.move_in import Migration
from ..module_utils.migration.move_out import eject
from ..module_utils.module import Result, run_module


def take_step(module: AnsibleModule) -> Result:
    params = module.params
    host, spec, step, survey = layout(params["host"]), params["agent"], params["step"], params["survey"]
    agent = Agent(host, spec)
    if step == "eject":
        recorded = recorded_agents(host["state_dir"], host["user"], spec["workspace"], spec["name"])
        return eject(recorded[0] if recorded else agent, params["overwrite"], module.check_mode)
    migration = Migration(agent, params["source"])
    if step == "survey":
        found = as_owner(agent, lambda: migration.survey(params["overwrite"]))
        return {**found, "changed": module.check_mode and not found["migrated"]}
    if module.check_mode:
        return {"changed": True}
    if step == "keys":
        return {"changed": as_owner(agent, lambda: migration.store_keys(survey["providers"]))}
    if step == "park":
        as_owner(agent, lambda: migration.park(survey["inference"], survey["report"]))
        return {"changed": True}
    return {"changed": True, "report": as_owner(agent, migration.carry)}


def main() -> None:
    options = {
        "step": {"type": "str", "choices": ["survey", "keys", "park", "carry", "eject"], "required": True},
        "host": {"type": "dict"},
        "agent": {"type": "dict"},
        "source": {"type": "str", "default": "~/.openclaw"},
        "overwrite": {"type": "bool", "default": False},
        "survey": {"type": "dict", "default": {}},
    }
    run_module(options, take_step)


if __name__ == "__main__":
    main()
