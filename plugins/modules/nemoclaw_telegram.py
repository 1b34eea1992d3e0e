# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_telegram
short_description: Hold an agent's Telegram token in the gateway
description:
  - Stores the bot's token as a provider that is bound to the Bot API's host, and attaches it to the sandbox, which sees
    only a placeholder. A running sandbox is restarted to take it up.
  - If the spec has no Telegram, the token is removed.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.common.agent
options:
  token:
    description: The bot's token. Leave it out to keep the stored one.
    type: str
"""

EXAMPLES = r"""
- name: Store the bot's token
  become: true
  become_user: "{{ plan.host.user }}"
  nemoclaw.fleet.nemoclaw_telegram:
    host: "{{ plan.host }}"
    spec: "{{ plan.spec }}"
    token: "{{ bot_token }}"
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.telegram import Telegram
from ..module_utils.module import Result, converge, run_module
from ..module_utils.options import AGENT_OPTIONS
from ..module_utils.resources.provider import Secret


def manage(module: AnsibleModule) -> Result:
    agent = Agent(module.params["host"], module.params["spec"])
    token = (module.params["token"] or "").strip()
    return converge(module, Telegram(agent, Secret.of(token) if token else None), agent.cli.lock())


def main() -> None:
    run_module({**AGENT_OPTIONS, "token": {"type": "str", "no_log": True}}, manage)


if __name__ == "__main__":
    main()
