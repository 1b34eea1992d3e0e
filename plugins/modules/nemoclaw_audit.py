# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_audit
short_description: Search the traffic record of a host's agents
description:
  - The host's part of the playbook C(nemoclaw.fleet.audit). It first copies the newest lines of each agent's log into
    the record, as upkeep does, which is not reported as a change. In check mode it searches the record as it stands.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.selection
options:
  destination:
    description: A host or a pattern such as V(**.example.com), with a port if you like.
    type: str
    default: "**"
  verdict:
    description: Only this kind of traffic.
    type: str
    choices: [allowed, denied]
  since:
    description: A time ago, such as V(30m), V(8h) or V(7d), or an ISO date or time. With no offset it is UTC.
    type: str
  until:
    description: The end of the period, written like O(since). A date alone includes that day.
    type: str
  latest:
    description: How many of the newest single events to return for each agent.
    type: int
    default: 20
"""

EXAMPLES = r"""
- name: Find who contacted a site this week
  become: true
  nemoclaw.fleet.nemoclaw_audit:
    destination: "**.example.com"
    since: 7d
"""

RETURN = r"""
agents:
  description: For each agent, its C(contacts), its C(latest) events and the period that the answer C(covers), or an
    C(error). Times are seconds since 1970.
  returned: success
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.audit_query import Question, query_traffic
from ..module_utils.agent.selection import SELECTION_OPTIONS, narrowing
from ..module_utils.module import Result, run_module


def search(module: AnsibleModule) -> Result:
    params = module.params
    question = Question.asked(*(params[name] for name in ("destination", "verdict", "since", "until", "latest")))
    answers = query_traffic(params["state_dir"], narrowing(params), question, collect=not module.check_mode)
    return {"changed": False, "agents": answers}


def main() -> None:
    options = {
        "destination": {"type": "str", "default": "**"},
        "verdict": {"type": "str", "choices": ["allowed", "denied"]},
        "since": {"type": "str"},
        "until": {"type": "str"},
        "latest": {"type": "int", "default": Question.latest},
    }
    run_module({**SELECTION_OPTIONS, **options}, search)


if __name__ == "__main__":
    main()
