# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_copy
short_description: Copy files into or out of an OpenShell sandbox
description:
  - Copies only the files whose SHA-256 or executable bit differs, and deletes nothing. A folder's contents go into
    O(dest). Empty folders are not copied.
  - Going in, a link in the source is refused. Coming out, only plain files are copied, so nothing that the agent
    planted can lead outside O(dest).
  - The sandbox's policy applies, and the sandbox needs C(sh), C(tar), GNU findutils and coreutils.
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
  direction:
    description: V(in) copies to the sandbox. V(out) copies from it to its host, from where M(ansible.builtin.fetch) can
      go on.
    type: str
    choices: [in, out]
    default: in
  src:
    description: A file or folder. Going in, it is on the controller, and at most 256 MiB of it may differ; see
      O(remote_src).
    type: str
    required: true
  dest:
    description: An absolute path. A file goes into it, under its own name, if it ends in C(/).
    type: str
    required: true
  remote_src:
    description: Going in, take O(src) from the host, at any size.
    type: bool
    default: false
  backup:
    description: Going in, keep a file that is overwritten as C(NAME.~1~), C(NAME.~2~) and so on.
    type: bool
    default: false
  checksums:
    description: Set by the action plugin.
    type: dict
  contents:
    description: Set by the action plugin.
    type: dict
"""

EXAMPLES = r"""
- name: Run a sandbox
  nemoclaw.fleet.openshell_sandbox:
    name: copier
    image: "{{ image }}"
    command: [sleep, infinity]

- name: Give it a file of the host
  nemoclaw.fleet.openshell_copy:
    sandbox: copier
    src: /etc/passwd
    remote_src: true
    dest: /sandbox/host/accounts

- name: Take a folder out
  nemoclaw.fleet.openshell_copy:
    sandbox: copier
    direction: out
    src: /sandbox/host
    dest: ~/from-copier
"""

RETURN = r"""
files:
  description: The files that were copied, or would be, by their names within the destination folder.
  returned: success
  type: list
  elements: str
"""

import base64
import os
import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import WORKSPACE_OPTIONS, Result, connect, run_module
from ..module_utils.resource import report
from ..module_utils.resources.copy import Download, Upload
from ..module_utils.resources.sandbox import find_sandbox


def copy(module: AnsibleModule) -> Result:
    params = module.params
    cli, name = connect(params), params["sandbox"]
    sandbox = find_sandbox(cli, name)
    if sandbox is None or sandbox["phase"] != "Ready":
        if module.check_mode:
            return {"changed": True, "files": list(params["checksums"] or ())}
        raise FleetError(f"The sandbox {name} is {sandbox['phase'] if sandbox else 'absent'}. Start it first.")
    with tempfile.TemporaryDirectory() as received:
        transfer: Upload | Download
        if params["direction"] == "out":
            transfer = Download.of(cli, name, params["src"], os.path.expanduser(params["dest"]))
        elif params["checksums"] is None:
            transfer = Upload.of(cli, name, Path(params["src"]).expanduser(), params["dest"], params["backup"])
        else:
            sources = {one: Path(received, str(number)) for number, one in enumerate(params["contents"] or ())}
            for one, path in sources.items():
                path.write_bytes(base64.b64decode(params["contents"][one]))
            transfer = Upload(cli, name, params["dest"], params["checksums"], sources, params["backup"])
        live = transfer.read()
        files = sorted(one for one, checksum in transfer.wanted.items() if live.get(one) != checksum)
        # The action plugin first asks which files differ, and then sends only those.
        asking = params["checksums"] is not None and params["contents"] is None
        if files and not (module.check_mode or asking):
            transfer.converge()
    return {**report(transfer.compare(live)), "files": files}


def main() -> None:
    options = {
        "sandbox": {"type": "str", "required": True},
        "direction": {"type": "str", "choices": ["in", "out"], "default": "in"},
        "src": {"type": "str", "required": True},
        "dest": {"type": "str", "required": True},
        "remote_src": {"type": "bool", "default": False},
        "backup": {"type": "bool", "default": False},
        "checksums": {"type": "dict"},
        "contents": {"type": "dict", "no_log": True},
    }
    run_module({**WORKSPACE_OPTIONS, **options}, copy)


if __name__ == "__main__":
    main()
