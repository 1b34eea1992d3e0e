# GNU General Public License v3.0+ (see COPYING)
from __future__ import annotations

DOCUMENTATION = r"""
module: openshell_rule
short_description: Approve, reject or revoke an OpenShell sandbox's requests for network access
description:
  - OpenShell proposes a rule each time that it denies a new program and destination. This module decides on such
    rules, waits until the sandbox has loaded the result, and lists them all.
  - It refuses to approve a request whose program or host is a pattern or holds control characters.
  - For an agent that the role C(nemoclaw.fleet.nemoclaw) manages, use the playbook C(nemoclaw.fleet.approvals), which
    also knows its never-allowed hosts and its approval mode.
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
  requests:
    description:
      - Each is a rule's id, or its first eight characters, or a destination such as V(example.com:443).
      - To reject or revoke, a host alone or a pattern such as V(**.example.com) will do.
      - Required with O(state). To approve one that matches nothing is an error.
    type: list
    elements: str
  program:
    description: Only the requests of the program with this path.
    type: str
  state:
    description:
      - V(rejected) turns down requests that wait. V(revoked) withdraws approvals, also one that OpenShell merged into
        another entry of the policy.
      - Leave it out to only list the rules.
    type: str
    choices: [approved, rejected, revoked]
  reason:
    description: What OpenShell records with a rejection.
    type: str
    default: Rejected by an administrator
  never_allow:
    description: Hosts, or patterns such as V(**.example.com), that may not be approved.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: List what the sandbox has asked for
  nemoclaw.fleet.openshell_rule:
    sandbox: reader
  register: asked

- name: Let curl reach a site, once it has asked for it
  nemoclaw.fleet.openshell_rule:
    sandbox: reader
    requests: [docs.example.com:443]
    program: /usr/bin/curl
    state: approved
  when: "'docs.example.com:443' in asked.rules | map(attribute='destination')"

- name: Take that back
  nemoclaw.fleet.openshell_rule:
    sandbox: reader
    requests: [docs.example.com]
    state: revoked
"""

RETURN = r"""
rules:
  description:
    - Every rule of the sandbox, with its C(id), C(destination), C(program), C(access), C(hits) and C(state). Anything
      but printable ASCII is escaped.
    - The state is V(pending), V(approved), V(rejected), or V(lapsed) for an approval that a later policy erased.
  returned: success
  type: list
  elements: dict
"""

from contextlib import nullcontext
from dataclasses import replace

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import FleetError
from ..module_utils.module import WORKSPACE_OPTIONS, Result, connect, run_module
from ..module_utils.policy.hosts import check_never_allow
from ..module_utils.resource import report
from ..module_utils.resources.approvals import Terms
from ..module_utils.resources.decision import (
    APPROVE,
    DONE,
    Choice,
    Decision,
    Requests,
    brief,
    in_words,
    presumed_declared,
)
from ..module_utils.resources.policy import Policy
from ..module_utils.resources.sandbox import settled_sandbox


def manage(module: AnsibleModule) -> Result:
    params = module.params
    check_never_allow(params["never_allow"])
    cli = connect(params)
    sandbox = settled_sandbox(cli, params["sandbox"])
    if sandbox is None:
        raise FleetError(f"The workspace {cli.workspace} has no sandbox {params['sandbox']}. Create it first.")
    policy = Policy(cli, sandbox, {"version": 1})
    if params["state"] is None:
        return {"changed": False, "rules": listed(Requests.read(policy))}
    verb = next(verb for verb, done in DONE.items() if done == params["state"])
    choice = Choice(params["requests"], params["program"])
    choice.check(verb)
    with nullcontext() if module.check_mode else cli.lock():
        live = Requests.read(policy)
        terms = Terms(never_allow=params["never_allow"] if verb == APPROVE else ())
        policy = replace(policy, declared=presumed_declared(live.policy, choice), terms=terms)
        decision = Decision(policy, verb, choice, params["reason"])
        refuse(decision, live)
        change, live = decision.converge(module.check_mode)
    return {**report(change), "rules": listed(live)}


def refuse(decision: Decision, live: Requests) -> None:
    for rule, why in decision.refused(live).items():
        raise FleetError(f"Cannot {decision.verb} {in_words(rule)}: {why}. Nothing was changed.")
    for word in decision.choice.words if decision.verb == APPROVE else ():
        if not any(word in decision.choice.naming(rule) for rule in decision.chosen(live)):
            raise FleetError(f"The sandbox has not asked for {word}. Leave out `state` to list its requests.")


def listed(live: Requests) -> list[Result]:
    return [{**brief(rule), "hits": rule.hits, "state": live.state(rule)} for rule in live.rules]


def main() -> None:
    options = {
        "sandbox": {"type": "str", "required": True},
        "requests": {"type": "list", "elements": "str"},
        "program": {"type": "str"},
        "state": {"type": "str", "choices": list(DONE.values())},
        "reason": {"type": "str", "default": Decision.reason},
        "never_allow": {"type": "list", "elements": "str", "default": []},
    }
    run_module({**WORKSPACE_OPTIONS, **options}, manage, required_together=[("state", "requests")])


if __name__ == "__main__":
    main()
