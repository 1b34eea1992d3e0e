# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_installed_plan
short_description: Make a plan with the code that is installed on the host
description:
  - The action plugin of M(nemoclaw.fleet.nemoclaw_plan) tries this first. It reads the same live state with the same
    code, but nothing has to be packed, sent and compiled. Use that module, not this one.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  folder:
    description: Where M(nemoclaw.fleet.nemoclaw_code) put the controller's version of the code.
    type: path
    required: true
  request:
    description: The options of M(nemoclaw.fleet.nemoclaw_plan).
    type: json
    required: true
"""

EXAMPLES = r"""
- name: Plan a workstation, with the roles' variables
  ansible.builtin.import_role:
    name: nemoclaw.fleet.nemoclaw
    tasks_from: plan
"""

RETURN = r"""
installed:
  description: Whether the host has that code. If so, the rest is what M(nemoclaw.fleet.nemoclaw_plan) returns.
  returned: success
  type: bool
"""

import importlib
import json
import os
import sys

from ansible.module_utils.basic import AnsibleModule


def main() -> None:
    options = {
        "folder": {"type": "path", "required": True},
        "request": {"type": "json", "required": True, "no_log": True},
    }
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    if not os.path.isdir(module.params["folder"]):
        module.exit_json(installed=False)
    sys.path.insert(0, module.params["folder"])
    plan = importlib.import_module("nemoclaw_host.workstation").plan_workstation
    answer = importlib.import_module("nemoclaw_host.module").answer
    answer(module, lambda _: {"installed": True, **plan(**json.loads(module.params["request"]))})


if __name__ == "__main__":
    main()
