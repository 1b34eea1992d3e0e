# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_policy
short_description: Manage the policy of an OpenShell sandbox
description:
  - Makes the live policy the declared one plus the operators' approvals that still hold, and waits until the sandbox
    has loaded it. Any other edit is put back. The diff reads as access gained and lost.
  - Approvals are carried over by approving them again, because copying them into a document would let them reach
    private addresses.
  - Filesystem, Landlock and process sections that you leave out keep their live values. Changing them needs a new
    sandbox, and is refused.
  - Putting back a filesystem path that was added by hand restarts the sandbox.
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
  policy:
    description: The policy. This or O(src) is required when O(state=present).
    type: dict
  src:
    description: A policy file on the controller, in place of O(policy).
    type: path
  state:
    description: V(absent) takes away every network rule and approval.
    type: str
    choices: [present, absent]
    default: present
  approval_lifetime:
    description: V(stop) for until the sandbox next stops, V(sandbox) for its whole life, or a duration such as V(30m),
      V(8h) or V(7d). Older approvals are withdrawn.
    type: str
    default: sandbox
  never_allow:
    description: Hosts, or patterns such as V(**.example.com), whose approvals are withdrawn. A policy that allows one
      is refused.
    type: list
    elements: str
    default: []
  approval_mode:
    description: Whether OpenShell approves requests by itself. Leave it out to keep the setting.
    type: str
    choices: [manual, auto]
  runtime:
    description: The gateway's container runtime, which knows when the sandbox last started. Used for
      O(approval_lifetime=stop).
    type: str
    choices: [docker, podman]
    default: docker
"""

EXAMPLES = r"""
- name: Run a sandbox
  nemoclaw.fleet.openshell_sandbox:
    name: reader
    image: "{{ image }}"
    command: [sleep, infinity]

- name: Let curl read one site
  nemoclaw.fleet.openshell_policy:
    sandbox: reader
    policy:
      version: 1
      network_policies:
        docs:
          endpoints:
            - {host: docs.example.com, port: 443, protocol: rest, enforcement: enforce, access: read-only}
          binaries:
            - path: /usr/bin/curl

- name: Take all network access away
  nemoclaw.fleet.openshell_policy:
    sandbox: reader
    state: absent
"""

RETURN = r"""
policy:
  description: The live policy, approvals included.
  returned: success, if the sandbox exists
  type: dict
approvals:
  description: The approvals that are in force, in words.
  returned: success, if the sandbox exists
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import STATE_OPTION, WORKSPACE_OPTIONS, Result, connect, converge, run_module
from ..module_utils.options import lifetime_seconds
from ..module_utils.policy.hosts import check_never_allow
from ..module_utils.policy.validate import accept_policy
from ..module_utils.resources.approval_mode import ApprovalMode
from ..module_utils.resources.approvals import Terms
from ..module_utils.resources.policy import Policy
from ..module_utils.resources.sandbox import settled_sandbox
from ..module_utils.runtime import Runtime


def manage(module: AnsibleModule) -> Result:
    params = module.params
    present = params["state"] == "present"
    if present and not params["policy"]:
        raise FleetError("`policy` is empty. Give one; or, to take all network access away, set `state: absent`.")
    declared = accept_policy(params["policy"] if present else {"version": 1}, paths_settled=True)
    terms = Terms(never_allow=params["never_allow"], only=None if present else {})
    check_never_allow(params["never_allow"])
    if forbidden := terms.forbidden_hosts(declared):
        raise FleetError(f"The policy allows {', '.join(forbidden)}, against `never_allow`. Change one of the two.")
    lifetime_seconds(params["approval_lifetime"])
    cli = connect(params)
    sandbox = settled_sandbox(cli, params["sandbox"])
    if sandbox is None:
        if present and not module.check_mode:
            raise FleetError(f"The workspace {cli.workspace} has no sandbox {params['sandbox']}. Create it first.")
        return {"changed": present}
    mode: Result = {"changed": False, "diff": []}
    if params["approval_mode"]:
        mode = converge(module, ApprovalMode(cli, sandbox["name"], params["approval_mode"]), cli.lock())
    result = converge(
        module,
        Policy(cli, sandbox, declared, params["approval_lifetime"], terms, Runtime(params["runtime"])),
        cli.lock(),
        lambda live: {"policy": live.document, "approvals": [approval.line for approval in live.approvals]},
    )
    return {**result, "changed": result["changed"] or mode["changed"], "diff": result["diff"] + mode["diff"]}


def main() -> None:
    options = {
        "sandbox": {"type": "str", "required": True},
        "policy": {"type": "dict"},
        "src": {"type": "path"},  # The action plugin turns it into `policy`.
        "approval_lifetime": {"type": "str", "default": "sandbox"},
        "never_allow": {"type": "list", "elements": "str", "default": []},
        "approval_mode": {"type": "str", "choices": ["manual", "auto"]},
        "runtime": {"type": "str", "choices": ["docker", "podman"], "default": "docker"},
    }
    needs = [("state", "present", ("policy",))]
    run_module({**WORKSPACE_OPTIONS, **STATE_OPTION, **options}, manage, required_if=needs)


if __name__ == "__main__":
    main()
