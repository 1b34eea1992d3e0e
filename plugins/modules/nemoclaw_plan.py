# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_plan
short_description: List what differs on a workstation, in one read-only call
description:
  - Verifies and resolves the blueprint on the controller, reads the host's live state, and returns one change per
    resource that differs. Check mode, the diff and the choice of which steps run all come from that list.
  - It takes the variables of the roles C(nemoclaw.fleet.openshell) and C(nemoclaw.fleet.nemoclaw), with their defaults.
  - Run it with C(become). It reads the owner's things with the owner's rights.
  - It reports C(changed) only in check mode. In a real run the steps do.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  scope:
    description: Whether to plan OpenShell's installation (V(host)), the V(agent), or both.
    type: str
    choices: [workstation, host, agent]
    default: workstation
  request:
    description: Set by the action plugin.
    type: json
"""

EXAMPLES = r"""
- name: Plan a workstation, with the roles' variables
  ansible.builtin.import_role:
    name: nemoclaw.fleet.nemoclaw
    tasks_from: plan
"""

RETURN = r"""
steps:
  description: The resources that differ, in the order in which they are changed.
  returned: success
  type: list
  elements: str
  sample: [record, route, verify]
host_steps:
  description: The steps that belong to the role C(nemoclaw.fleet.openshell).
  returned: success
  type: list
  elements: str
agent_steps:
  description: The steps that belong to the role C(nemoclaw.fleet.nemoclaw).
  returned: success
  type: list
  elements: str
changes:
  description: Each difference, with its C(resource), C(action), C(before) and C(after).
  returned: success
  type: list
  elements: dict
host:
  description: The host's owner, paths and names.
  returned: success
  type: dict
spec:
  description: The blueprint, resolved with the host's variables. It holds no secret.
  returned: unless O(scope=host)
  type: dict
summary:
  description: What runs on the host and how to reach it.
  returned: unless O(scope=host)
  type: dict
"""

import json

from ..module_utils.module import run_module
from ..module_utils.workstation import plan_workstation


def main() -> None:
    options = {"request": {"type": "json", "no_log": True}}
    run_module(options, lambda module: plan_workstation(**json.loads(module.params["request"])))


if __name__ == "__main__":
    main()
