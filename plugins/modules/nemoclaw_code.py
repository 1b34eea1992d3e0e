# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_code
short_description: Install the collection's host code
description:
  - Keeps a compiled copy of the code that the modules share, owned by root. Upkeep runs it between playbook runs, and
    M(nemoclaw.fleet.nemoclaw_plan) and M(nemoclaw.fleet.nemoclaw_step) use it when it is the controller's version.
  - This is a step of the role C(nemoclaw.fleet.nemoclaw), which is the supported way to use it.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  state_dir:
    description: Root's folder for the collection's state.
    type: path
    required: true
  fingerprint:
    description: Set by the action plugin.
    type: str
  sources:
    description: Set by the action plugin.
    type: dict
"""

EXAMPLES = r"""
- name: Install the host code
  become: true
  nemoclaw.fleet.nemoclaw_code:
    state_dir: /var/lib/nemoclaw
"""

RETURN = ""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.code import Code
from ..module_utils.module import Result, converge, run_module
from ..module_utils.records import locked


def install(module: AnsibleModule) -> Result:
    params = module.params
    code = Code(params["state_dir"], params["fingerprint"], params["sources"])
    return converge(module, code, locked(Path(params["state_dir"], "code.lock")))


def main() -> None:
    options = {
        "state_dir": {"type": "path", "required": True},
        "fingerprint": {"type": "str"},
        "sources": {"type": "dict"},
    }
    run_module(options, install, no_log=True)


if __name__ == "__main__":
    main()
