# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_command
short_description: Install the nemoclaw command for all of a host's users
description:
  - Installs it in a virtual environment of its own, and switches to that only once the command runs.
  - The host needs Python 3.11 or newer. Run it with C(become).
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  source:
    description:
      - A wheel on the controller, whose dependencies the host takes from its package index.
      - Or a folder on the controller with that wheel and all its dependencies, for a host with no index.
      - Or a requirement for pip, such as C(git+https://git.example.com/nemoclaw.git@v0.1.0). It is installed again
        only when its text changes, so name a version.
    type: str
    required: true
  python:
    description: The host's Python to use. By default, the first on the PATH that is new enough.
    type: str
  path:
    description: The program that users call.
    type: path
    default: /usr/local/bin/nemoclaw
  host:
    description: The variables of the role C(nemoclaw.fleet.openshell), less their prefix.
    type: dict
    required: true
  proxy_credentials:
    description: The login for the host's proxy, as C(USER:PASSWORD).
    type: str
    default: ""
  identity:
    description: Set by the action plugin.
    type: str
  wheels:
    description: Set by the action plugin.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Give a host's users the command, with no package index
  ansible.builtin.import_role:
    name: nemoclaw.fleet.nemoclaw
    tasks_from: command
  vars:
    nemoclaw_command: wheels/
"""

RETURN = ""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.command import Command
from ..module_utils.module import Result, converge, report, run_module


def install(module: AnsibleModule) -> Result:
    params = module.params
    command = Command(**{**params, "path": Path(params["path"])})
    # The action plugin sends the wheels only once it has heard that they are needed.
    return report(command.plan()) if params["wheels"] is None else converge(module, command)


def main() -> None:
    options = {
        "source": {"type": "str", "required": True},
        "python": {"type": "str"},
        "path": {"type": "path", "default": "/usr/local/bin/nemoclaw"},
        "host": {"type": "dict", "required": True},
        "proxy_credentials": {"type": "str", "default": "", "no_log": True},
        "identity": {"type": "str"},
        "wheels": {"type": "list", "elements": "str"},
    }
    run_module(options, install)


if __name__ == "__main__":
    main()
