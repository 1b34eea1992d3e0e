"""One step of the role openshell."""

from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_host
short_description: Make one step of a host's plan
description:
  - The role C(nemoclaw.fleet.openshell) calls this once for each resource that M(nemoclaw.fleet.nemoclaw_plan) names.
    Use the role, which keeps the steps in order.
  - Needs C(become). Whatever lies in the owner's home is read and written as the owner.
author: The nemoclaw.fleet maintainers
attributes:
  check_mode:
    description: Can run in check mode and predict whether it would change the host.
    support: full
  diff_mode:
    description: Returns what has changed, in diff mode.
    support: full
options:
  step:
    description: The resource to converge. V(probe) changes nothing, and tries the path from a container to the host.
    type: str
    required: true
    choices: [account, packages, daemon, access, podman, network, probe, adoption,
              release, certificates, registration, gateway, ports]
  spec:
    description: The plan's C(host_spec).
    type: dict
    required: true
  host:
    description: The plan's C(host).
    type: dict
    required: true
  planned:
    description:
      - Whether a plan has named this resource. The step then reports a change even if an earlier step brought it
        about, as installing Docker also starts it. The gateway is restarted.
    type: bool
    default: false
  proxy_credentials:
    description: The proxy's C(user:password).
    type: str
  mirror:
    description: Where the controller gets the files for the steps V(release) and V(packages).
    type: str
  cache_dir:
    description: The controller's folder for downloads.
    type: str
  files:
    description: A folder on the host that holds those files. The controller sets it when O(mirror) is given.
    type: path
"""

EXAMPLES = r"""
- name: Install the release that the plan asks for
  nemoclaw.fleet.openshell_host:
    step: release
    spec: "{{ plan.host_spec }}"
    host: "{{ plan.host }}"
    mirror: https://github.com/NVIDIA/OpenShell/releases/download
    cache_dir: ~/.cache/nemoclaw/openshell
  become: true
"""

RETURN = r"""
state_copy:
  description: The copy of the gateway's state that was taken before an upgrade.
  returned: after an upgrade
  type: str
"""

from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.host.layout import Host
from ..module_utils.host.plan import resources
from ..module_utils.host.probe import probe_from_a_container
from ..module_utils.host.release import Release
from ..module_utils.module import Result, run_module
from ..module_utils.records import locked, make_folder
from ..module_utils.resource import Change, report

STEPS = """
    account packages daemon access podman network probe release adoption certificates registration gateway ports
"""


def make_step(module: AnsibleModule) -> Result:
    params, step = module.params, module.params["step"]
    host = Host(params["spec"], params["host"], (params["proxy_credentials"] or "").strip())
    if step == "probe":
        if not module.check_mode:
            probe_from_a_container(host)
        return report()
    resource = resources(host, params["files"] and Path(params["files"])).get(step)
    if resource is None:
        raise FleetError(f"This host has no step {step}. Run only the steps that its plan names.")
    planned = Change(step, "made by an earlier step", None, None) if params["planned"] else None
    if module.check_mode:
        return report(resource.plan() or planned)
    make_folder(Path(host.layout["state_dir"]), 0o755)
    with locked(Path(host.layout["state_dir"], "host.lock")):
        if step == "gateway" and planned:
            host.remember(started=None)
        change, _ = resource.converge()
    copy = resource.state_copy if isinstance(resource, Release) else None
    return {**report(change or planned), **({"state_copy": copy} if copy else {})}


def main() -> None:
    run_module(
        {
            "step": {"type": "str", "required": True, "choices": STEPS.split()},
            "spec": {"type": "dict", "required": True},
            "host": {"type": "dict", "required": True},
            "planned": {"type": "bool", "default": False},
            "proxy_credentials": {"type": "str", "no_log": True},
            "mirror": {"type": "str"},
            "cache_dir": {"type": "str"},
            "files": {"type": "path"},
        },
        make_step,
    )


if __name__ == "__main__":
    main()
