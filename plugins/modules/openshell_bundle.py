"""Downloads the runtime's packages for a bundle."""

from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_bundle
short_description: Collect what a host with no network needs for its gateway
description:
  - Puts OpenShell's verified archives, and the container runtime's packages for this host's platform, in a folder
    on the controller. It installs nothing.
  - The entry point C(bundle) of the role C(nemoclaw.fleet.openshell) calls this. Needs C(become).
author: The nemoclaw.fleet maintainers
attributes:
  check_mode:
    description: Can run in check mode and predict whether it would change the host.
    support: none
  diff_mode:
    description: Returns what has changed, in diff mode.
    support: none
options:
  host:
    description: The host's spec. Set by the action plugin, from the role's variables.
    type: dict
  dest:
    description: The folder on the controller.
    type: path
    required: true
  mirror:
    description: Where the controller gets OpenShell's archives.
    type: str
  cache_dir:
    description: The controller's folder for downloads.
    type: str
  proxy_credentials:
    description: The proxy's C(user:password). Set by the action plugin.
    type: str
"""

EXAMPLES = r"""
- name: Collect the release and the packages
  ansible.builtin.import_role:
    name: nemoclaw.fleet.openshell
    tasks_from: bundle
  vars:
    openshell_bundle_dir: ~/nemoclaw-bundle
"""

RETURN = r"""
platform:
  description: The host's distribution, release and architecture, which name the packages' folder.
  returned: success
  type: str
  sample: debian-13-x86_64
packages:
  description: The packages' file names.
  returned: success
  type: list
  elements: str
"""

import shutil
import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.host.packages import PackageManager, needed_programs, packages_for
from ..module_utils.host.system import Platform
from ..module_utils.module import Result, run_module


def download(module: AnsibleModule) -> Result:
    spec, names = module.params["host"], []
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        folder = Path(scratch, "packages")
        (folder / "partial").mkdir(parents=True)
        if spec["install_packages"]:
            manager = PackageManager(spec, module.params["proxy_credentials"] or "", Path(scratch))
            manager.download(packages_for(needed_programs(spec)), folder)
        for file in sorted(folder.iterdir()):
            if file.suffix in (".deb", ".rpm"):
                names.append(file.name.replace("%3a", "_"))  # apt would read an epoch's escape as part of a URL.
                shutil.copyfile(file, Path(module.params["dest"], names[-1])).chmod(0o644)
    return {"changed": False, "platform": str(Platform.read()), "packages": names}


def main() -> None:
    run_module(
        {
            "host": {"type": "dict"},
            "dest": {"type": "path", "required": True},
            "mirror": {"type": "str"},
            "cache_dir": {"type": "str"},
            "proxy_credentials": {"type": "str", "no_log": True},
        },
        download,
    )


if __name__ == "__main__":
    main()
