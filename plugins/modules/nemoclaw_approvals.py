# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: nemoclaw_approvals
short_description: List and decide the requests of a host's agents
description:
  - The host's part of the playbook C(nemoclaw.fleet.approvals). A request is named by its id or its destination.
  - A never-allowed host is refused. Where approvals are managed, each is recorded before it is made.
author: The nemoclaw.fleet maintainers
extends_documentation_fragment:
  - nemoclaw.fleet.common
  - nemoclaw.fleet.selection
options:
  approve:
    description: Requests to approve, each as an id or as C(host:port).
    type: list
    elements: str
    default: []
  reject:
    description: Waiting requests to turn down. A host alone or a pattern will do.
    type: list
    elements: str
    default: []
  revoke:
    description: Approvals to withdraw. A host alone or a pattern will do.
    type: list
    elements: str
    default: []
  export:
    description: Approvals that the controller is to export. Each is marked in the result, under C(exported_by).
    type: list
    elements: str
    default: []
  program:
    description: Only the requests of the program with this path.
    type: str
  reason:
    description: What OpenShell records with a rejection.
    type: str
    default: Rejected by an administrator
"""

EXAMPLES = r"""
- name: Approve a destination for each agent that has asked for it
  become: true
  nemoclaw.fleet.nemoclaw_approvals:
    approve: [docs.example.com:443]
"""

RETURN = r"""
agents:
  description: For each agent, the C(decisions) that were made and its C(requests) afterwards, or an C(error).
  returned: always
  type: list
  elements: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.agent.agent import Agent
from ..module_utils.agent.requests import decide, list_requests
from ..module_utils.agent.selection import SELECTION_OPTIONS, for_each, selected_agents, verdict
from ..module_utils.errors import FleetError
from ..module_utils.module import Result, run_module
from ..module_utils.resource import Change, report
from ..module_utils.resources.decision import APPROVE, DONE, REJECT, REVOKE, Choice, Decision


def manage(module: AnsibleModule) -> Result:
    params = module.params
    choices = {
        verb: Choice([word.strip() for word in params[verb] if word.strip()], params["program"] or None)
        for verb in (REVOKE, REJECT, APPROVE, "export")
    }
    for verb, choice in choices.items():
        choice.check(verb)
    export = choices.pop("export")
    choices = {verb: choice for verb, choice in choices.items() if choice.words}
    if APPROVE in choices and len(choices) > 1:
        raise FleetError("One run cannot both open and close access. Approve in a run of its own.")

    def work(agent: Agent) -> Result:
        decisions = [
            {**one, "verb": verb}
            for verb, choice in choices.items()
            for one in decide(agent, verb, choice, params["reason"], module.check_mode)
        ]
        made = [
            f"{one['outcome']}: {one['program']} -> {one['access']}"
            for one in decisions
            if one["outcome"] in DONE.values()
        ]
        diff = report(Change(agent.name, "decide", [], made) if made else None)["diff"]
        return {"decisions": decisions, "requests": list_requests(agent, export), "diff": diff}

    entries = for_each(selected_agents(params), work)
    return verdict(entries) if choices else {"changed": False, "agents": entries}


def main() -> None:
    words = {"type": "list", "elements": "str", "default": []}
    options = {
        **dict.fromkeys([*DONE, "export"], words),
        "program": {"type": "str"},
        "reason": {"type": "str", "default": Decision.reason},
    }
    run_module({**SELECTION_OPTIONS, **options}, manage)


if __name__ == "__main__":
    main()
