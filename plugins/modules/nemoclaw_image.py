# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_image
short_description: Get an agent's image onto a host, building it once for the fleet
description:
  - A built image is named after a hash of its inputs, so the same inputs are no change. The first host to ask builds
    it. The others load a verified archive that the controller keeps, or pull it from a registry by digest.
  - Needs C(become). Podman runs as the owner.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
attributes:
  check_mode:
    description: The plan predicts this step.
    support: none
options:
  purpose:
    description:
      - V(use) gets the image onto this host.
      - V(supply), delegated to the builder, builds and shares it unless that has been done.
      - V(publish) builds and shares it as a job of its own, and V(bundle) puts it in an offline bundle.
    type: str
    choices: [use, supply, publish, bundle]
    default: use
  architecture:
    description: That of the host which needs the image. By default, that of the host on which the module runs.
    type: str
  job:
    description: What the host is to do. Set by the action plugin.
    type: dict
  proxy_credentials:
    description: The proxy's C(user:password). Set by the action plugin.
    type: str
  registry_credentials:
    description: The registry's C(user:password). Set by the action plugin.
    type: str
notes:
  - This is a step of the role C(nemoclaw.fleet.nemoclaw), which is the supported way to use it.
"""

EXAMPLES = r"""
- name: Get the image
  become: true
  nemoclaw.fleet.nemoclaw_image:
"""

RETURN = r"""
how:
  description: V(built), V(pulled), V(loaded), or V(present) if the host had the image.
  returned: when the host was asked
  type: str
shared:
  description: The image's pinned name in the registry, or its archive on the controller.
  returned: when the image is shared
  type: str
"""

import base64
import os
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.account import find_account, login_name, run_as
from ..module_utils.agent.image import Image
from ..module_utils.agent.image_transfer import Transfer
from ..module_utils.agent.registry_access import registry_access, registry_of
from ..module_utils.errors import FleetError
from ..module_utils.host.company import proxy_environment
from ..module_utils.host.system import find_program
from ..module_utils.module import Result, run_module
from ..module_utils.records import sha256
from ..module_utils.resource import report
from ..module_utils.runtime import Runtime


def manage(module: AnsibleModule) -> Result:
    job = module.params["job"]
    runtime, user = job["host"]["runtime"], job["host"]["user"] or login_name()
    owner = find_account(user) if runtime == "podman" else None
    if not find_program(runtime) or (runtime == "podman" and not owner):
        raise FleetError(
            f"This host has no {runtime} for {user} to build with. Apply the role nemoclaw.fleet.openshell to it "
            "first, or choose another builder."
        )
    if "load" in job and sha256(Path(job["load"])) != job["sha256"]:
        raise FleetError("The image's archive was damaged on its way to the host. Run again.")
    with ExitStack() as stack:
        # Opened by root, since the owner cannot enter the folder through which Ansible moves files.
        modes = {"load": "rb", "save": "xb"}
        archives = {use: stack.enter_context(Path(job[use]).open(mode)) for use, mode in modes.items() if use in job}
        result: Result = (
            run_as(owner, lambda: work(module.params, archives)) if owner else work(module.params, archives)
        )
        if "save" in job:
            os.fchmod(archives["save"].fileno(), 0o644)
            result["sha256"] = sha256(Path(job["save"]))
    return result


def work(params: dict[str, Any], archives: dict[str, IO[Any]]) -> Result:
    job, login = params["job"], params["registry_credentials"]
    runtime = Runtime(job["host"]["runtime"])
    transfer = Transfer(runtime, job["image"]["reference"])
    # A build argument with no value is read from here, which keeps the password out of every command line.
    proxy = proxy_environment(job["host"], params["proxy_credentials"] or "", "http", "https")
    proxy = {spelling: value for name, value in proxy.items() for spelling in (name, name.upper())}
    os.environ.update(proxy)

    def fetch() -> None:
        if "load" in job:
            transfer.load(archives["load"])
        elif "pull" in job:
            transfer.pull(job["pull"], job.get("advice", ""))
        else:
            given = {name.lower() for name in job["build_args"]}
            arguments = [f"{name}={value}" for name, value in job["build_args"].items()]
            files = {name: base64.b64decode(content) for name, content in job["files"].items()}
            transfer.build(files, arguments + [name for name in proxy if name.lower() not in given])

    references = [job.get("pull"), job.get("push"), job.get("build_args", {}).get("BASE_IMAGE")]
    registries = {registry_of(reference) for reference in references if reference}
    logins = {registry_of(job["login_for"]): login} if login and job["login_for"] else {}
    with registry_access(runtime.name, registries, job["host"]["ca"], logins):
        change, _ = Image(runtime, job["image"], fetch).converge()
        how = "loaded" if "load" in job else "pulled" if "pull" in job else "built"
        result = {**report(change), "how": how if change else "present"}
        if "push" in job:
            result["digest"] = transfer.push(job["push"])
    if "save" in job:
        transfer.save(archives["save"])
    return result


def main() -> None:
    run_module(
        {
            "purpose": {"type": "str", "choices": ["use", "supply", "publish", "bundle"], "default": "use"},
            "architecture": {"type": "str"},
            "job": {"type": "dict"},
            "proxy_credentials": {"type": "str", "no_log": True},
            "registry_credentials": {"type": "str", "no_log": True},
        },
        manage,
    )


if __name__ == "__main__":
    main()
