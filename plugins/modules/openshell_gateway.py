# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_gateway
short_description: Register a local OpenShell gateway with the CLI
description:
  - Registers a gateway that runs on this host for the current user, with the client certificate that
    C(openshell-gateway generate-certs) made for that user, and checks that it answers.
  - The role C(nemoclaw.fleet.openshell) installs and runs the gateway itself. Removing a registration leaves the
    gateway and its sandboxes alone.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
options:
  gateway:
    description: The name to register the gateway under.
    type: str
    default: openshell
    aliases: [name]
  endpoint:
    description: The gateway's URL.
    type: str
    default: https://127.0.0.1:17670
  state:
    description: Whether the registration is to exist.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Register the gateway of this host
  nemoclaw.fleet.openshell_gateway:
    name: local
    endpoint: https://127.0.0.1:17670

- name: Forget it again
  nemoclaw.fleet.openshell_gateway:
    name: local
    state: absent
"""

RETURN = r"""
version:
  description: The gateway's version.
  returned: when the gateway is registered
  type: str
  sample: 0.0.116
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import CLI_OPTIONS, STATE_OPTION, Result, cli_from, converge, run_module
from ..module_utils.resources.gateway import Gateway


def register(module: AnsibleModule) -> Result:
    cli = cli_from(module.params)
    present = module.params["state"] == "present"
    if present and not module.params["endpoint"]:
        raise FleetError("`endpoint` is empty. Give one; or, to remove the registration, set `state: absent`.")
    result = converge(module, Gateway(cli, module.params["endpoint"] if present else None), cli.lock())
    # `gateway add` succeeds whether or not anything answers.
    if present and not (module.check_mode and result["changed"]):
        result["version"] = cli.version()
    return result


def main() -> None:
    options = {
        "gateway": {**CLI_OPTIONS["gateway"], "aliases": ["name"]},
        "endpoint": {"type": "str", "default": "https://127.0.0.1:17670"},
    }
    run_module({**CLI_OPTIONS, **STATE_OPTION, **options}, register)


if __name__ == "__main__":
    main()
