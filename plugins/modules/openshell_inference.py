# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_inference
short_description: Manage a workspace's inference route
description:
  - The route decides which provider and model answer at C(https://inference.local), for every sandbox of the workspace.
    Running sandboxes follow a change within about five seconds.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
  - nemoclaw.fleet.common.workspace
options:
  provider:
    description: The provider to use. Required when O(state=present).
    type: str
  model:
    description: The model, which replaces whatever model a request names. Required when O(state=present).
    type: str
  timeout:
    description: Seconds that a request may take. Leave it out to keep the route's own, which starts at 60.
    type: int
  probe:
    description: Have the gateway call the endpoint before it accepts a change. It calls from the host, whereas
      sandboxes call from their containers.
    type: bool
    default: true
  state:
    description: Whether the route is to exist.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Store a key
  nemoclaw.fleet.openshell_provider:
    name: nvidia-prod
    type: nvidia
    credentials:
      NVIDIA_API_KEY: "{{ api_key }}"

- name: Route inference to Nemotron 3 Super, without calling it yet
  nemoclaw.fleet.openshell_inference:
    provider: nvidia-prod
    model: nvidia/nemotron-3-super-120b-a12b
    probe: false

- name: End inference for the workspace
  nemoclaw.fleet.openshell_inference:
    state: absent
"""

RETURN = r"""
route:
  description: The live route's C(provider), C(model), C(timeout) and C(version), or none.
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import STATE_OPTION, WORKSPACE_OPTIONS, Result, connect, converge, run_module
from ..module_utils.resources.route import Route


def manage(module: AnsibleModule) -> Result:
    params = module.params
    cli = connect(params)
    route = Route(cli, None)
    if params["state"] == "present":
        if not (params["provider"] and (params["model"] or "").strip()):
            raise FleetError("`provider` or `model` is empty. Give both; or, to remove the route, set `state: absent`.")
        route = Route(cli, params["provider"], params["model"], params["timeout"], params["probe"])
    return converge(module, route, cli.lock(), lambda live: {"route": live})


def main() -> None:
    options = {
        "provider": {"type": "str"},
        "model": {"type": "str"},
        "timeout": {"type": "int"},
        "probe": {"type": "bool", "default": True},
    }
    needs = [("state", "present", ("provider", "model"))]
    run_module({**WORKSPACE_OPTIONS, **STATE_OPTION, **options}, manage, required_if=needs)


if __name__ == "__main__":
    main()
