# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_workspace
short_description: Manage an OpenShell workspace
description:
  - A workspace holds sandboxes, providers and one inference route. Sandboxes that need different models need different
    workspaces.
  - A workspace that still holds a sandbox or a provider is not removed.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
options:
  name:
    description: At most 19 lower-case letters, digits and single inner hyphens, starting with a letter.
    type: str
    required: true
  state:
    description: Whether the workspace is to exist.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Make a workspace
  nemoclaw.fleet.openshell_workspace:
    name: research

- name: Remove it
  nemoclaw.fleet.openshell_workspace:
    name: research
    state: absent
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.module import CLI_OPTIONS, STATE_OPTION, Result, connect, converge, run_module
from ..module_utils.resources.workspace import Workspace


def manage(module: AnsibleModule) -> Result:
    cli = connect({**module.params, "workspace": module.params["name"]})
    return converge(module, Workspace(cli, module.params["state"] == "present"), cli.lock())


def main() -> None:
    run_module({**CLI_OPTIONS, **STATE_OPTION, "name": {"type": "str", "required": True}}, manage)


if __name__ == "__main__":
    main()
