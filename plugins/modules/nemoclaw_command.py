# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_command
short_description: Install the nemoclaw command for all of a host's users
description:
  - Installs it in a virtual environment of its own, and switches to that only once the command runs.
  - >-
    C(nemoclaw_command) is a wheel on the controller, whose dependencies the host takes from its package index; a folder
    with that wheel and all its dependencies; or a requirement for pip. A requirement is installed again only when its
    text changes, so name a version.
  - The host needs Python 3.11 or newer. Run it with C(become).
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
options:
  source:
    description: What C(nemoclaw_command) names. Set by the action plugin, as are the rest.
    type: str
  identity:
    description: Differs whenever the source or its wheels do.
    type: str
  wheels:
    description: Where the wheels are on the host.
    type: list
    elements: str
  python:
    description: C(nemoclaw_command_python).
    type: str
  host:
    description: The checked variables of the role C(nemoclaw.fleet.openshell).
    type: dict
  proxy_credentials:
    description: The login for the host's proxy.
    type: str
    default: ""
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

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.command import Command
from ..module_utils.module import Result, converge, run_module
from ..module_utils.resource import report


def install(module: AnsibleModule) -> Result:
    params = module.params
    command = Command(**params)
    # The action plugin sends the wheels only once it has heard that they are needed.
    return report(command.plan()) if params["wheels"] is None else converge(module, command)


def main() -> None:
    options = {
        "source": {"type": "str"},
        "python": {"type": "str"},
        "host": {"type": "dict"},
        "proxy_credentials": {"type": "str", "default": "", "no_log": True},
        "identity": {"type": "str"},
        "wheels": {"type": "list", "elements": "str"},
    }
    run_module(options, install)


if __name__ == "__main__":
    main()
