# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_provider
short_description: Manage the credentials that an OpenShell gateway holds
description:
  - OpenShell never shows a provider's values again. The module keeps a salted fingerprint of each credential in
    C(~/.local/state/nemoclaw), tied to the provider's id and version, so it notices both a new value and an edit made
    elsewhere.
  - Credentials reach the CLI in its environment, never in its arguments.
  - A provider that the inference route uses is not removed.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.cli
  - nemoclaw.fleet.common.workspace
options:
  name:
    description: The provider's name.
    type: str
    required: true
  type:
    description: Such as V(nvidia), V(openai) or V(anthropic). Needed to create a provider, and fixed from then on.
    type: str
  credentials:
    description: The exact set of secrets, by variable name. White space around a value is dropped. Leave it out to keep
      the stored ones.
    type: dict
  config:
    description: The exact set of settings, which are not secret. Leave it out to keep the stored ones.
    type: dict
  state:
    description: Whether the provider is to exist.
    type: str
    choices: [present, absent]
    default: present
"""

EXAMPLES = r"""
- name: Store a key for an OpenAI-compatible server
  nemoclaw.fleet.openshell_provider:
    name: lab
    type: openai
    credentials:
      OPENAI_API_KEY: "{{ api_key }}"
    config:
      OPENAI_BASE_URL: https://models.example.com/v1

- name: Remove it
  nemoclaw.fleet.openshell_provider:
    name: lab
    state: absent
"""

RETURN = ""

import re

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import STATE_OPTION, WORKSPACE_OPTIONS, Result, connect, converge, run_module
from ..module_utils.resources.provider import Provider, checked_credentials


def manage(module: AnsibleModule) -> Result:
    params = module.params
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,200}", params["name"], re.ASCII):
        raise FleetError(f"{params['name']!r} cannot name a provider. Use letters, digits, dots and hyphens.")
    credentials = None if params["credentials"] is None else checked_credentials(params["credentials"])
    module.no_log_values.update(secret.value for secret in (credentials or {}).values())
    config = params["config"] and {
        name: str(value) for name, value in params["config"].items() if value not in ("", None)
    }
    cli = connect(params)
    provider = Provider(cli, params["name"], params["type"], credentials, config, params["state"] == "present")
    return converge(module, provider, cli.lock())


def main() -> None:
    options = {
        "name": {"type": "str", "required": True},
        "type": {"type": "str"},
        "credentials": {"type": "dict", "no_log": True},
        "config": {"type": "dict"},
    }
    run_module({**WORKSPACE_OPTIONS, **STATE_OPTION, **options}, manage)


if __name__ == "__main__":
    main()
