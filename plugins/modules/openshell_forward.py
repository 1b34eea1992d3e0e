# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_forward
short_description: Keep a port of a sandbox reachable on its host
description:
  - Runs C(openshell forward service) as a systemd system unit, so the forward returns after a crash, a restart of the
    sandbox or a reboot. Needs root, to write the unit.
  - A port that something else listens on is refused.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
  - nemoclaw.fleet.common.workspace
options:
  sandbox:
    description: The sandbox's name.
    type: str
    required: true
  target_port:
    description: The port on the sandbox's loopback. With the sandbox, it identifies the forward.
    type: int
    required: true
  port:
    description: The port on the host. Defaults to O(target_port).
    type: int
  bind:
    description: The IPv4 address to listen on. Anything but loopback lets other machines in.
    type: str
    default: 127.0.0.1
  user:
    description: The account that has the gateway registered. Defaults to the login user.
    type: str
  after:
    description: A unit to start after, such as the gateway's.
    type: str
    default: network.target
  unit_dir:
    description: Where systemd's units are.
    type: path
    default: /etc/systemd/system
  state:
    description: V(stopped) keeps the unit, disabled. V(restarted) always changes.
    type: str
    choices: [present, restarted, stopped, absent]
    default: present
"""

EXAMPLES = r"""
- name: Run a web server in a sandbox
  nemoclaw.fleet.openshell_sandbox:
    name: web
    image: "{{ image }}"
    command: [python3, -m, http.server, "8000"]

- name: Reach it at 127.0.0.1:18000
  become: true
  nemoclaw.fleet.openshell_forward:
    sandbox: web
    target_port: 8000
    port: 18000

- name: Remove the forward
  become: true
  nemoclaw.fleet.openshell_forward:
    sandbox: web
    target_port: 8000
    state: absent
"""

RETURN = r"""
unit:
  description: The unit's name.
  returned: success
  type: str
"""

import shutil
from contextlib import nullcontext

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.account import find_account, login_name
from ..module_utils.errors import FleetError
from ..module_utils.module import WORKSPACE_OPTIONS, Result, cli_from, converge, run_module
from ..module_utils.names import check_name
from ..module_utils.resource import Change, report
from ..module_utils.resources.forward import Forward
from ..module_utils.systemd import UNIT_DIR, units_lock


def manage(module: AnsibleModule) -> Result:
    params = module.params
    user = params["user"] or login_name()
    if params["state"] != "absent" and find_account(user) is None:
        raise FleetError(f"There is no account {user!r}. Give the user who has the gateway registered.")
    forward = Forward(
        cli_from({**params, "executable": shutil.which(params["executable"]) or params["executable"]}),
        sandbox=check_name(params["sandbox"], "a sandbox's name"),
        user=user,
        port=params["port"] or params["target_port"],
        target_port=params["target_port"],
        bind=params["bind"],
        after=params["after"],
        unit_dir=params["unit_dir"],
        state="present" if params["state"] == "restarted" else params["state"],
    )
    with nullcontext() if module.check_mode else units_lock(forward.unit_dir):
        result = converge(module, forward)
        if params["state"] == "restarted" and not result["changed"]:
            restart = Change("forward", "restart", ["running"], ["restarted"])
            if not module.check_mode:
                forward.apply(forward.read(), restart)
            result = report(restart)
    return {**result, "unit": forward.unit.name}


def main() -> None:
    options = {
        "sandbox": {"type": "str", "required": True},
        "target_port": {"type": "int", "required": True},
        "port": {"type": "int"},
        "bind": {"type": "str", "default": "127.0.0.1"},
        "user": {"type": "str"},
        "after": {"type": "str", "default": "network.target"},
        "unit_dir": {"type": "path", "default": UNIT_DIR},
        "state": {"type": "str", "choices": ["present", "restarted", "stopped", "absent"], "default": "present"},
    }
    run_module({**WORKSPACE_OPTIONS, **options}, manage)


if __name__ == "__main__":
    main()
