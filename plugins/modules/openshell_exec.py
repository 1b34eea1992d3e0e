# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_exec
short_description: Run a command in an OpenShell sandbox
description:
  - Runs a command under the sandbox's policy, with no terminal and with a deadline. Its words reach it as they are; for
    shell syntax, run C(sh -c).
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common.cli
  - nemoclaw.fleet.common.workspace
attributes:
  check_mode:
    description: Can predict its changes without making them.
    support: partial
    details: The command is not run. It counts as a change unless O(creates) exists.
  diff_mode:
    description: Shows what changed, or would change.
    support: none
  idempotent:
    description: A second run with the same options changes nothing.
    support: partial
    details: Only with O(creates).
options:
  sandbox:
    description: The sandbox's name.
    type: str
    required: true
  argv:
    description: The command and its arguments.
    type: list
    elements: str
    required: true
  stdin:
    description: Text for the command's input, at most 1 MB.
    type: str
    default: ""
  chdir:
    description: The folder to run in.
    type: str
  env:
    description: Environment variables. They show in the host's process list, so send secrets through O(stdin).
    type: dict
    default: {}
  timeout:
    description: Seconds after which the command is ended.
    type: int
    default: 60
  creates:
    description: A path in the sandbox. If it exists, the command is not run.
    type: str
"""

EXAMPLES = r"""
- name: Run a sandbox
  nemoclaw.fleet.openshell_sandbox:
    name: worker
    image: "{{ image }}"
    command: [sleep, infinity]

- name: Make a folder in it, once
  nemoclaw.fleet.openshell_exec:
    sandbox: worker
    argv: [mkdir, /sandbox/notes]
    creates: /sandbox/notes
"""

RETURN = r"""
rc:
  description: The command's exit code; 124 if it ran out of time.
  returned: when the command ran
  type: int
stdout:
  description: Its output.
  returned: when the command ran
  type: str
stderr:
  description: Its error output.
  returned: when the command ran
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import WORKSPACE_OPTIONS, Result, connect, run_module
from ..module_utils.resources.sandbox import find_sandbox

TIMED_OUT = 124


def execute(module: AnsibleModule) -> Result:
    params = module.params
    cli, name = connect(params), params["sandbox"]
    # The CLI's own failures exit with 1 too, so they are ruled out first.
    sandbox = find_sandbox(cli, name)
    if sandbox is None or sandbox["phase"] != "Ready":
        if module.check_mode:
            return {"changed": True}
        raise FleetError(f"The sandbox {name} is {sandbox['phase'] if sandbox else 'absent'}. Start it first.")
    options = [f"--env={variable}={value}" for variable, value in params["env"].items()]
    options += [f"--workdir={params['chdir']}"] if params["chdir"] else []
    if params["creates"] and cli.execute(name, ["test", "-e", params["creates"]], *options).rc == 0:
        return {"changed": False}
    if module.check_mode:
        return {"changed": True}
    outcome = cli.execute(name, params["argv"], *options, timeout=params["timeout"], stdin=params["stdin"].encode())
    result: Result = {
        "changed": True,
        "rc": outcome.rc,
        "stdout": outcome.stdout.decode(errors="replace").rstrip("\n"),
        "stderr": outcome.stderr.decode(errors="replace").rstrip("\n"),
    }
    if outcome.rc:
        cause = f"ran past its {params['timeout']} s" if outcome.rc == TIMED_OUT else f"exited with {outcome.rc}"
        module.fail_json(msg=f"The command {cause}.", **result)
    return result


def main() -> None:
    options = {
        "sandbox": {"type": "str", "required": True},
        "argv": {"type": "list", "elements": "str", "required": True},
        "stdin": {"type": "str", "default": ""},
        "chdir": {"type": "str"},
        "env": {"type": "dict", "default": {}},
        "timeout": {"type": "int", "default": 60},
        "creates": {"type": "str"},
    }
    run_module({**WORKSPACE_OPTIONS, **options}, execute)


if __name__ == "__main__":
    main()
