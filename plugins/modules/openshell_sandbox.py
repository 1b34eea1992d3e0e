# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_sandbox
short_description: Manage an OpenShell sandbox
description:
  - OpenShell fixes a sandbox's settings when it is created, and does not show them. The module keeps a hash of each in
    a label, and compares the ones that you give.
  - A different setting, the phase Error and O(state=absent) all need the sandbox deleted. That is refused without
    O(discard_files).
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
  - nemoclaw.fleet.common.workspace
options:
  name:
    description: At most 19 lower-case letters, digits and single inner hyphens, starting with a letter.
    type: str
    required: true
  state:
    description: Stopping keeps the sandbox's files.
    type: str
    choices: [started, stopped, absent]
    default: started
  image:
    description: The image reference. Needed to create a sandbox.
    type: str
  command:
    description: The main process. If it exits, the sandbox is in Error for good. OpenShell's default is a login shell.
    type: list
    elements: str
  env:
    description: Environment variables. They show in the host's process list, so keep secrets in a provider.
    type: dict
  cpu:
    description: The CPU limit, such as V(2) or V(500m).
    type: str
  memory:
    description: The memory limit, such as V(4Gi).
    type: str
  providers:
    description: Providers whose credentials the sandbox may use through placeholders. Inference needs none.
    type: list
    elements: str
  labels:
    description: Labels.
    type: dict
  driver_config:
    description: Settings for OpenShell's compute driver, such as volume mounts.
    type: dict
  policy:
    description: The policy to create the sandbox with. M(nemoclaw.fleet.openshell_policy) manages it from then on.
    type: dict
  discard_files:
    description: Allow the sandbox to be deleted, and with it every file that is not on a volume.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Run a sandbox that has no network
  nemoclaw.fleet.openshell_sandbox:
    name: scratch
    image: "{{ image }}"
    command: [sleep, infinity]
    policy:
      version: 1
      filesystem_policy:
        read_only: [/usr, /lib, /etc, /proc, /dev/urandom, /var/log]
        read_write: [/sandbox, /tmp, /dev/null]
      landlock:
        compatibility: hard_requirement

- name: Stop it, and keep its files
  nemoclaw.fleet.openshell_sandbox:
    name: scratch
    state: stopped

- name: Delete it and its files
  nemoclaw.fleet.openshell_sandbox:
    name: scratch
    state: absent
    discard_files: true
"""

RETURN = r"""
sandbox:
  description: The sandbox as C(openshell sandbox list) gives it, or none.
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.module import WORKSPACE_OPTIONS, Result, connect, converge, run_module
from ..module_utils.names import check_name
from ..module_utils.options import check_limits
from ..module_utils.policy.validate import accept_policy
from ..module_utils.resources.sandbox import SETTINGS, Sandbox


def manage(module: AnsibleModule) -> Result:
    params = module.params
    if params["state"] != "absent":
        check_name(params["name"], "a sandbox's name")
    check_limits(params["cpu"], params["memory"])
    policy = None if params["policy"] is None else accept_policy(params["policy"])
    settings = {name: params[name] for name in SETTINGS if params[name] is not None}
    if "providers" in settings:
        settings["providers"] = sorted(settings["providers"])
    cli = connect(params)
    sandbox = Sandbox(cli, params["name"], params["state"], settings, policy, params["discard_files"])
    return converge(module, sandbox, cli.lock(), lambda live: {"sandbox": live})


def main() -> None:
    options = {
        "name": {"type": "str", "required": True},
        "state": {"type": "str", "choices": ["started", "stopped", "absent"], "default": "started"},
        "image": {"type": "str"},
        "command": {"type": "list", "elements": "str"},
        "env": {"type": "dict"},
        "cpu": {"type": "str"},
        "memory": {"type": "str"},
        "providers": {"type": "list", "elements": "str"},
        "labels": {"type": "dict"},
        "driver_config": {"type": "dict"},
        "policy": {"type": "dict"},
        "discard_files": {"type": "bool", "default": False},
    }
    run_module({**WORKSPACE_OPTIONS, **options}, manage)


if __name__ == "__main__":
    main()
