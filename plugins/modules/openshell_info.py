# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_info
short_description: Read an OpenShell gateway's state
description:
  - Reads the gateway's version and workspaces, and one workspace's providers, route and sandboxes. It changes nothing
    and returns no secret.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
  - nemoclaw.fleet.common.workspace
options:
  sandbox:
    description: Also return this sandbox's live policy.
    type: str
"""

EXAMPLES = r"""
- name: Read the default workspace
  nemoclaw.fleet.openshell_info:
  register: openshell

- name: Name the sandboxes that are not running
  ansible.builtin.debug:
    msg: "{{ openshell.sandboxes | rejectattr('phase', 'eq', 'Ready') | map(attribute='name') }}"
"""

RETURN = r"""
version:
  description: The gateway's version.
  returned: success
  type: str
workspaces:
  description: Every workspace.
  returned: success
  type: list
  elements: dict
providers:
  description: The workspace's providers, with the names of their values.
  returned: success
  type: list
  elements: dict
route:
  description: The workspace's inference route, or none.
  returned: success
  type: dict
sandboxes:
  description: All of the workspace's sandboxes, however many.
  returned: success
  type: list
  elements: dict
policy:
  description: The sandbox's policy, approvals included.
  returned: with O(sandbox)
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.module import WORKSPACE_OPTIONS, Result, cli_from, run_module
from ..module_utils.resource import concurrently
from ..module_utils.resources.route import read_route
from ..module_utils.resources.sandbox import list_sandboxes
from ..module_utils.versions import check_supported


def gather(module: AnsibleModule) -> Result:
    cli = cli_from(module.params)
    version = cli.version()
    check_supported(version)
    found = concurrently(
        workspaces=lambda: cli.list("workspace"),
        providers=lambda: cli.list("provider"),
        route=lambda: read_route(cli),
        sandboxes=lambda: list_sandboxes(cli),
    )
    if name := module.params["sandbox"]:
        found["policy"] = cli.document("policy", "get", name, "--base", "-o", "json", fields=["policy"])["policy"]
    return {"changed": False, "version": version, **found}


def main() -> None:
    run_module({**WORKSPACE_OPTIONS, "sandbox": {"type": "str"}}, gather)


if __name__ == "__main__":
    main()
